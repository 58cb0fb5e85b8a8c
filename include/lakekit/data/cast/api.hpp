// The public headers of data/cast/.
#pragma once

#include "lakekit/core/config.hpp"
