// The public headers of core/.
#pragma once

#include "lakekit/core/config.hpp"
