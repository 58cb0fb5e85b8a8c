// The public headers of table/.
#pragma once

#include "lakekit/core/config.hpp"
