// The public headers of table/rows/.
#pragma once

#include "lakekit/core/config.hpp"
