// The public headers of log/.
#pragma once

#include "lakekit/core/config.hpp"
