// The public headers of data/format/.
#pragma once

#include "lakekit/core/config.hpp"
