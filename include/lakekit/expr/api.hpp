// The public headers of expr/.
#pragma once

#include "lakekit/core/config.hpp"
