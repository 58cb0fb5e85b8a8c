// Delta's log: checkpoints and snapshots.
#pragma once

#include "lakekit/detail/platform/hide_macros.h"

#include "lakekit/append.hpp"
#include "lakekit/scan.hpp"

#include "lakekit/api/query/commit.hpp"
#include "lakekit/api/query/snapshot.hpp"

#if LAKEKIT_BODIES
#include "lakekit/detail/snapshot/codes/columns.inl"
#include "lakekit/detail/snapshot/codes/dictionary.inl"
#include "lakekit/detail/snapshot/codes/documents.inl"
#include "lakekit/detail/snapshot/codes/integers.inl"
#include "lakekit/detail/snapshot/codes/texts.inl"
#include "lakekit/detail/snapshot/codes/tokens.inl"
#include "lakekit/detail/snapshot/codes/wire.inl"

#include "lakekit/detail/snapshot/files/add_columns.inl"
#include "lakekit/detail/snapshot/files/borrowed.inl"
#include "lakekit/detail/snapshot/files/commit_record.inl"
#include "lakekit/detail/snapshot/files/deletion_vector.inl"
#include "lakekit/detail/snapshot/files/file_block.inl"
#include "lakekit/detail/snapshot/files/file_list.inl"
#include "lakekit/detail/snapshot/files/matching.inl"
#include "lakekit/detail/snapshot/files/statistics_reader.inl"

#include "lakekit/detail/snapshot/checkpoint/checkpoint.inl"
#include "lakekit/detail/snapshot/checkpoint/checkpoint_reader.inl"
#include "lakekit/detail/snapshot/checkpoint/column_json.inl"
#include "lakekit/detail/snapshot/checkpoint/tombstones.inl"

#include "lakekit/detail/snapshot/index/container.inl"
#include "lakekit/detail/snapshot/index/describe.inl"
#include "lakekit/detail/snapshot/index/history_pack.inl"
#include "lakekit/detail/snapshot/index/index.inl"
#include "lakekit/detail/snapshot/index/statistics_index.inl"

#include "lakekit/detail/snapshot/history.inl"
#include "lakekit/detail/snapshot/replay.inl"
#include "lakekit/detail/snapshot/snapshot.inl"
#endif

#include "lakekit/detail/platform/restore_macros.h"
