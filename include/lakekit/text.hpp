// CSV, JSON Lines and changelogs.
#pragma once

#include "lakekit/detail/platform/hide_macros.h"

#include "lakekit/parquet.hpp"

#include "lakekit/api/text/input.hpp"
#include "lakekit/api/text/output.hpp"

#if LAKEKIT_BODIES
#include "lakekit/detail/input/text/evidence.inl"
#include "lakekit/detail/input/text/input_file.inl"
#include "lakekit/detail/input/text/lookahead.inl"
#include "lakekit/detail/input/text/raw_file.inl"
#include "lakekit/detail/input/text/source.inl"
#include "lakekit/detail/input/text/spelling.inl"
#include "lakekit/detail/input/text/window.inl"

#include "lakekit/detail/input/variant/variant_encode.inl"
#include "lakekit/detail/input/variant/variant_json.inl"

#include "lakekit/detail/input/jsonl/append.inl"
#include "lakekit/detail/input/jsonl/infer.inl"
#include "lakekit/detail/input/jsonl/source.inl"

#include "lakekit/detail/input/csv/column_reader.inl"
#include "lakekit/detail/input/csv/layout.inl"
#include "lakekit/detail/input/csv/rows.inl"
#include "lakekit/detail/input/csv/source.inl"
#include "lakekit/detail/input/csv/splitter.inl"

#include "lakekit/detail/input/files/hive.inl"
#include "lakekit/detail/input/files/listing.inl"

#include "lakekit/detail/input/concatenation.inl"
#include "lakekit/detail/input/input.inl"

#include "lakekit/detail/input/changelog/connect.inl"
#include "lakekit/detail/input/changelog/debezium.inl"
#include "lakekit/detail/input/changelog/event.inl"
#include "lakekit/detail/input/changelog/sent_as.inl"

#include "lakekit/detail/output/output.inl"
#include "lakekit/detail/output/printer.inl"
#include "lakekit/detail/output/write_text.inl"
#endif

#include "lakekit/detail/platform/restore_macros.h"
