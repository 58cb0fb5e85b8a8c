// The public headers of scan/.
#pragma once

#include "lakekit/core/config.hpp"
