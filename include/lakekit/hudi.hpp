// Reading Apache Hudi tables.
#pragma once

#include "lakekit/detail/platform/hide_macros.h"

#include "lakekit/scan.hpp"

#include "lakekit/api/query/hudi_snapshot.hpp"

#if LAKEKIT_BODIES
#include "lakekit/detail/hudi/avro/container.inl"
#include "lakekit/detail/hudi/avro/decoder.inl"
#include "lakekit/detail/hudi/avro/schema.inl"

#include "lakekit/detail/hudi/format/avro_rows.inl"
#include "lakekit/detail/hudi/format/file_groups.inl"
#include "lakekit/detail/hudi/format/log_file.inl"
#include "lakekit/detail/hudi/format/settings.inl"
#include "lakekit/detail/hudi/format/timeline.inl"

#include "lakekit/detail/hudi/changes.inl"
#include "lakekit/detail/hudi/merge.inl"
#include "lakekit/detail/hudi/plan.inl"
#include "lakekit/detail/hudi/snapshot.inl"
#include "lakekit/detail/hudi/verify.inl"
#include "lakekit/detail/hudi/view.inl"
#endif

#include "lakekit/detail/platform/restore_macros.h"
