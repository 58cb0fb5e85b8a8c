// A list of files, a filter and a projection become batches.
#pragma once

#include "lakekit/parquet.hpp"

#include "lakekit/scan/api.hpp"

#if LAKEKIT_BODIES
#include "lakekit/scan/bodies.inl"
#endif
