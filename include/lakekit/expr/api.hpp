// The public headers of expr/.
#pragma once

#include "lakekit/expr/expr.hpp"
