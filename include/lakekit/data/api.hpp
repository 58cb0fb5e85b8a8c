// The public headers of data/.
#pragma once

#include "lakekit/core/config.hpp"
