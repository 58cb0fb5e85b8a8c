// The bodies of hudi/.
#pragma once

#include "lakekit/hudi/avro_rows.inl"
#include "lakekit/hudi/changes.inl"
#include "lakekit/hudi/file_groups.inl"
#include "lakekit/hudi/log_file.inl"
#include "lakekit/hudi/merge.inl"
#include "lakekit/hudi/plan.inl"
#include "lakekit/hudi/settings.inl"
#include "lakekit/hudi/snapshot.inl"
#include "lakekit/hudi/timeline.inl"
#include "lakekit/hudi/verify.inl"
#include "lakekit/hudi/view.inl"
