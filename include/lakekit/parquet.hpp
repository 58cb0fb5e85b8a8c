// Parquet files, read and written without any table.
#pragma once

#include "lakekit/expr.hpp"
#include "lakekit/storage.hpp"

#include "lakekit/parquet/read/api.hpp"
#include "lakekit/parquet/write/api.hpp"

#if LAKEKIT_BODIES
#include "lakekit/parquet/read/bodies.inl"
#include "lakekit/parquet/write/bodies.inl"
#endif
