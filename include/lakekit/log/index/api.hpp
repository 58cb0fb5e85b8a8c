// The public headers of log/index/.
#pragma once

#include "lakekit/core/config.hpp"
#include "lakekit/log/index/index.hpp"
