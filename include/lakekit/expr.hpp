// SQL expressions, on batches and on statistics.
#pragma once

#include "lakekit/data.hpp"

#include "lakekit/expr/api.hpp"

#if LAKEKIT_BODIES
#include "lakekit/expr/bodies.inl"
#endif
