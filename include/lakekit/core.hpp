// Errors, buffers, memory budgets and threads.
#pragma once

#include "lakekit/core/api.hpp"

#if LAKEKIT_BODIES
#include "lakekit/core/bodies.inl"
#endif
