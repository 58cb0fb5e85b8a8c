// The public headers of table/optimize/.
#pragma once

#include "lakekit/core/config.hpp"
