// The public headers of table/optimize/.
#pragma once

#include "lakekit/table/optimize/optimize.hpp"
