// Parquet files, read and written without any table.
#pragma once

#include "lakekit/detail/platform/hide_macros.h"

#include "lakekit/expr.hpp"
#include "lakekit/parquet_writer.hpp"

#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/api/query/scan.hpp"

#if LAKEKIT_BODIES
#include "lakekit/detail/parquet/read/file/arrow_schema.inl"
#include "lakekit/detail/parquet/read/file/convert.inl"
#include "lakekit/detail/parquet/read/file/file.inl"
#include "lakekit/detail/parquet/read/file/pages.inl"
#include "lakekit/detail/parquet/read/file/spark_calendar.inl"
#include "lakekit/detail/parquet/read/file/statistics.inl"
#include "lakekit/detail/parquet/read/file/tree.inl"
#include "lakekit/detail/parquet/read/file/writers.inl"

#include "lakekit/detail/parquet/read/decode/leaf_reader.inl"
#include "lakekit/detail/parquet/read/decode/levels.inl"
#include "lakekit/detail/parquet/read/decode/strings.inl"
#include "lakekit/detail/parquet/read/decode/values.inl"
#include "lakekit/detail/parquet/read/decode/variant.inl"

#include "lakekit/detail/parquet/read/plan/binding.inl"
#include "lakekit/detail/parquet/read/plan/plan.inl"
#include "lakekit/detail/parquet/read/plan/planner.inl"
#include "lakekit/detail/parquet/read/plan/skipping.inl"

#include "lakekit/detail/parquet/read/run/column_reader.inl"
#include "lakekit/detail/parquet/read/run/group_reader.inl"
#include "lakekit/detail/parquet/read/run/lanes.inl"
#include "lakekit/detail/parquet/read/run/pipeline.inl"

#include "lakekit/detail/parquet/read/audit.inl"
#include "lakekit/detail/parquet/read/reader.inl"

#include "lakekit/detail/parquet/layout/inspect.inl"
#include "lakekit/detail/parquet/layout/outline.inl"
#include "lakekit/detail/parquet/layout/thrift_tree.inl"
#endif

#include "lakekit/detail/platform/restore_macros.h"
