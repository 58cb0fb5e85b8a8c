// Delta tables, transactions, and the operations on them.
#pragma once

#include "lakekit/hudi.hpp"
#include "lakekit/log.hpp"
#include "lakekit/text.hpp"

#include "lakekit/api/ops/alter.hpp"
#include "lakekit/api/ops/changes.hpp"
#include "lakekit/api/ops/convert.hpp"
#include "lakekit/api/ops/journal.hpp"
#include "lakekit/api/ops/manifest.hpp"
#include "lakekit/api/ops/merge.hpp"
#include "lakekit/api/ops/optimize.hpp"
#include "lakekit/api/ops/restore.hpp"
#include "lakekit/api/ops/rows.hpp"
#include "lakekit/api/ops/sources.hpp"
#include "lakekit/api/ops/summarize.hpp"
#include "lakekit/api/ops/sync.hpp"
#include "lakekit/api/ops/upkeep.hpp"
#include "lakekit/api/ops/verify.hpp"
#include "lakekit/api/table/options.hpp"
#include "lakekit/api/table/table.hpp"
#include "lakekit/api/table/transaction.hpp"

#if LAKEKIT_BODIES
#include "lakekit/detail/write/buckets.inl"
#include "lakekit/detail/write/data_writer.inl"
#include "lakekit/detail/write/length_limits.inl"
#include "lakekit/detail/write/row_checks.inl"
#include "lakekit/detail/write/row_hashes.inl"

#include "lakekit/detail/txn/chunker.inl"
#include "lakekit/detail/txn/conflicts.inl"
#include "lakekit/detail/txn/evolution.inl"
#include "lakekit/detail/txn/ingest.inl"
#include "lakekit/detail/txn/schema_merge.inl"
#include "lakekit/detail/txn/staging.inl"
#include "lakekit/detail/txn/steps.inl"
#include "lakekit/detail/txn/stored_rows.inl"
#include "lakekit/detail/txn/table_state.inl"
#include "lakekit/detail/txn/transaction.inl"

#include "lakekit/detail/ops/dataset/open_dataset.inl"
#include "lakekit/detail/ops/dataset/sources.inl"

#include "lakekit/detail/ops/order/cutoff.inl"
#include "lakekit/detail/ops/order/order.inl"
#include "lakekit/detail/ops/order/ranks.inl"
#include "lakekit/detail/ops/order/sorter.inl"
#include "lakekit/detail/ops/order/values.inl"

#include "lakekit/detail/ops/summarize/accumulators.inl"
#include "lakekit/detail/ops/summarize/group_numbers.inl"
#include "lakekit/detail/ops/summarize/groups.inl"
#include "lakekit/detail/ops/summarize/question.inl"
#include "lakekit/detail/ops/summarize/shortcuts.inl"
#include "lakekit/detail/ops/summarize/summarize.inl"

#include "lakekit/detail/ops/journal/journal.inl"

#include "lakekit/detail/ops/changes/changed_files.inl"
#include "lakekit/detail/ops/changes/changes.inl"
#include "lakekit/detail/ops/changes/delta_feed.inl"
#include "lakekit/detail/ops/changes/hudi_feed.inl"

#include "lakekit/detail/ops/rows/assigner.inl"
#include "lakekit/detail/ops/rows/editor.inl"
#include "lakekit/detail/ops/rows/key_bounds.inl"
#include "lakekit/detail/ops/rows/keys.inl"
#include "lakekit/detail/ops/rows/modify.inl"
#include "lakekit/detail/ops/rows/spooled.inl"

#include "lakekit/detail/ops/rows/upsert/deleted_keys.inl"
#include "lakekit/detail/ops/rows/upsert/events.inl"
#include "lakekit/detail/ops/rows/upsert/join.inl"
#include "lakekit/detail/ops/rows/upsert/passes.inl"
#include "lakekit/detail/ops/rows/upsert/upsert.inl"

#include "lakekit/detail/ops/rows/merge/clause.inl"
#include "lakekit/detail/ops/rows/merge/join.inl"
#include "lakekit/detail/ops/rows/merge/merge.inl"
#include "lakekit/detail/ops/rows/merge/plan.inl"

#include "lakekit/detail/ops/write/overwrite_partitions.inl"
#include "lakekit/detail/ops/write/write.inl"

#include "lakekit/detail/ops/alter/alter.inl"
#include "lakekit/detail/ops/alter/column_types.inl"

#include "lakekit/detail/ops/optimize/cluster.inl"
#include "lakekit/detail/ops/optimize/curve.inl"
#include "lakekit/detail/ops/optimize/optimize.inl"
#include "lakekit/detail/ops/optimize/pack.inl"
#include "lakekit/detail/ops/optimize/plan.inl"
#include "lakekit/detail/ops/optimize/ranks.inl"
#include "lakekit/detail/ops/optimize/steps.inl"

#include "lakekit/detail/ops/upkeep/clock.inl"
#include "lakekit/detail/ops/upkeep/needed_files.inl"
#include "lakekit/detail/ops/upkeep/policy.inl"
#include "lakekit/detail/ops/upkeep/policy_commits.inl"
#include "lakekit/detail/ops/upkeep/schedule.inl"
#include "lakekit/detail/ops/upkeep/sweep_data.inl"
#include "lakekit/detail/ops/upkeep/sweep_log.inl"

#include "lakekit/detail/ops/verify/diagnosis.inl"
#include "lakekit/detail/ops/verify/file_check.inl"
#include "lakekit/detail/ops/verify/repair.inl"
#include "lakekit/detail/ops/verify/verify.inl"

#include "lakekit/detail/ops/restore/restore.inl"

#include "lakekit/detail/ops/manifest/manifest.inl"

#include "lakekit/detail/ops/sync/copier.inl"
#include "lakekit/detail/ops/sync/positions.inl"
#include "lakekit/detail/ops/sync/shipment.inl"
#include "lakekit/detail/ops/sync/sync.inl"
#include "lakekit/detail/ops/sync/sync_append.inl"
#include "lakekit/detail/ops/sync/sync_mirror.inl"

#include "lakekit/detail/ops/convert/adoption.inl"
#include "lakekit/detail/ops/convert/convert.inl"
#include "lakekit/detail/ops/convert/convert_hudi.inl"
#include "lakekit/detail/ops/convert/convert_parquet.inl"

#include "lakekit/detail/table/table.inl"
#endif
