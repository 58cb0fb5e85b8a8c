// A list of files, a filter and a projection become batches.
#pragma once

#include "lakekit/detail/platform/hide_macros.h"

#include "lakekit/parquet.hpp"

#include "lakekit/api/query/dataset.hpp"

#if LAKEKIT_BODIES
#include "lakekit/detail/parquet/read/scan/dataset.inl"
#include "lakekit/detail/parquet/read/scan/file_scan.inl"
#endif

#include "lakekit/detail/platform/restore_macros.h"
