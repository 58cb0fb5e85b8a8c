// The public headers of log/index/.
#pragma once

#include "lakekit/core/config.hpp"
