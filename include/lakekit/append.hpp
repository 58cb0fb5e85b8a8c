// Appending to a Delta table, without the engine.
#pragma once

#include "lakekit/detail/platform/hide_macros.h"

#include "lakekit/parquet_writer.hpp"

#include "lakekit/api/table/appender.hpp"
#include "lakekit/api/table/definition.hpp"
#include "lakekit/api/table/health.hpp"

#if LAKEKIT_BODIES
#include "lakekit/detail/delta/actions/action_reader.inl"
#include "lakekit/detail/delta/actions/action_writer.inl"
#include "lakekit/detail/delta/actions/actions.inl"

#include "lakekit/detail/delta/schema/column_mapping.inl"
#include "lakekit/detail/delta/schema/definition.inl"
#include "lakekit/detail/delta/schema/features.inl"
#include "lakekit/detail/delta/schema/metadata.inl"
#include "lakekit/detail/delta/schema/partition.inl"
#include "lakekit/detail/delta/schema/properties.inl"
#include "lakekit/detail/delta/schema/schema_json.inl"
#include "lakekit/detail/delta/schema/statistics.inl"

#include "lakekit/detail/delta/log/anchors.inl"
#include "lakekit/detail/delta/log/clustering.inl"
#include "lakekit/detail/delta/log/commit_file.inl"
#include "lakekit/detail/delta/log/head.inl"
#include "lakekit/detail/delta/log/health.inl"
#include "lakekit/detail/delta/log/listing.inl"
#include "lakekit/detail/delta/log/location.inl"
#include "lakekit/detail/delta/log/publish.inl"
#include "lakekit/detail/delta/log/restoration.inl"
#include "lakekit/detail/delta/log/row_tracking.inl"
#include "lakekit/detail/delta/log/version_checksum.inl"

#include "lakekit/detail/delta/files/file_maker.inl"
#include "lakekit/detail/delta/files/row_rules.inl"

#include "lakekit/detail/delta/journal/blocks.inl"
#include "lakekit/detail/delta/journal/payload_reader.inl"
#include "lakekit/detail/delta/journal/payload_writer.inl"

#include "lakekit/detail/delta/append/appender.inl"
#include "lakekit/detail/delta/append/blind_writer.inl"
#include "lakekit/detail/delta/append/followed_log.inl"
#include "lakekit/detail/delta/append/preparation.inl"
#endif

#include "lakekit/detail/platform/restore_macros.h"
