// The public headers of storage/.
#pragma once

#include "lakekit/core/config.hpp"
