// Writing Parquet files, without the reader or expressions.
#pragma once

#include "lakekit/detail/platform/hide_macros.h"

#include "lakekit/data.hpp"
#include "lakekit/storage.hpp"

#include "lakekit/api/parquet/writer.hpp"

#if LAKEKIT_BODIES
#include "lakekit/detail/parquet/format/bloom.inl"
#include "lakekit/detail/parquet/format/integrity.inl"
#include "lakekit/detail/parquet/format/metadata_decode.inl"
#include "lakekit/detail/parquet/format/metadata_encode.inl"

#include "lakekit/detail/parquet/write/boolean_encoder.inl"
#include "lakekit/detail/parquet/write/bounds.inl"
#include "lakekit/detail/parquet/write/bytes_encoder.inl"
#include "lakekit/detail/parquet/write/column_writer.inl"
#include "lakekit/detail/parquet/write/file_output.inl"
#include "lakekit/detail/parquet/write/file_writer.inl"
#include "lakekit/detail/parquet/write/leaves.inl"
#include "lakekit/detail/parquet/write/levels.inl"
#include "lakekit/detail/parquet/write/number_encoder.inl"
#include "lakekit/detail/parquet/write/page_compressor.inl"
#include "lakekit/detail/parquet/write/values.inl"
#include "lakekit/detail/parquet/write/writer.inl"
#endif

#include "lakekit/detail/platform/restore_macros.h"
