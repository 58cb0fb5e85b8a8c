// The bodies of parquet/read/.
#pragma once

#include "lakekit/parquet/bloom.inl"
#include "lakekit/parquet/integrity.inl"
#include "lakekit/parquet/metadata_decode.inl"
#include "lakekit/parquet/metadata_encode.inl"
