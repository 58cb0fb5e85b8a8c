// The bodies of parquet/write/.
#pragma once

#include "lakekit/parquet/write/boolean_encoder.inl"
#include "lakekit/parquet/write/bounds.inl"
#include "lakekit/parquet/write/bytes_encoder.inl"
#include "lakekit/parquet/write/column_writer.inl"
#include "lakekit/parquet/write/dictionaries.inl"
#include "lakekit/parquet/write/file_output.inl"
#include "lakekit/parquet/write/file_writer.inl"
#include "lakekit/parquet/write/leaves.inl"
#include "lakekit/parquet/write/levels.inl"
#include "lakekit/parquet/write/number_encoder.inl"
#include "lakekit/parquet/write/values.inl"
#include "lakekit/parquet/write/writer.inl"
