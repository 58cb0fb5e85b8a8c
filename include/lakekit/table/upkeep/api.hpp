// The public headers of table/upkeep/.
#pragma once

#include "lakekit/core/config.hpp"
