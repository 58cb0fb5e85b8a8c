// The public headers of hudi/.
#pragma once

#include "lakekit/core/config.hpp"
