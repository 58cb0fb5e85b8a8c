// Running an operation that keeps its input.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/ops/rows/spooled.hpp"
#include "lakekit/detail/txn/ingest.hpp"

namespace lakekit::detail::rows {

LAKEKIT_INLINE Status look_through(BatchSource* source, writing::Spool& spool, const TakeBatch& look) {
  if (!source) return spool.for_each(look);
  uint64_t rows = 0;
  return for_each_batch(*source, [&](const Batch& input) -> Status {
    if (input.rows == 0) return {};
    if (!(input.schema == spool.schema()) || input.columns.size() != input.schema.size()) {
      return fail(Errc::invalid_argument, "a batch needs the schema of its source, and a column for each field");
    }
    rows += input.rows;
    if (rows > SIZE_MAX / 2) return fail(Errc::out_of_memory, "too many rows for one commit; commit more often");
    LAKEKIT_CHECK(look(input));
    return spool.add(input);
  });
}

inline Result<RowCounts> run_atomically(txn::Staging& staging, BatchSource* source, writing::Spool& spool,
                                        const SpooledEdit& edit) {
  RowCounts counts;
  LAKEKIT_CHECK(staging.atomically([&]() -> Status {
    LAKEKIT_TRY(counts, edit(staging, source, spool));
    return {};
  }));
  return counts;
}

LAKEKIT_INLINE Result<RowCounts> stage_spooled(Transaction& transaction, BatchSource& rows, const SpooledEdit& edit) {
  txn::Staging& staging = txn::Staging::of(transaction);
  const BudgetScope budget(staging.options().resources.memory);
  while (true) {
    writing::Spool spool(rows.schema(), staging.location());
    Result<RowCounts> counts = run_atomically(staging, &rows, spool, edit);
    if (counts || counts.error().code() != Errc::widened) return counts;
  }
}

inline void add_counts(RowCounts& total, const RowCounts& more) {
  total.inserted += more.inserted;
  total.updated += more.updated;
  total.deleted += more.deleted;
  total.ignored += more.ignored;
  total.copied += more.copied;
  total.files_opened += more.files_opened;
}

LAKEKIT_INLINE Result<RowReport> commit_spooled(Table& table, BatchSource& rows, const CommitOptions& commits,
                                                const SpooledEdit& edit, txn::FindHalf find_half) {
  RowReport changed;
  RowCounts latest;
  std::optional<writing::Spool> spool;
  const auto stage = [&](Transaction& transaction, BatchSource* source) -> Status {
    txn::Staging& staging = txn::Staging::of(transaction);
    if (source) {
      add_counts(changed, std::exchange(latest, {}));
      spool.emplace(source->schema(), staging.location());
    }
    LAKEKIT_TRY(latest, run_atomically(staging, source, *spool, edit));
    return {};
  };
  const txn::IngestOperation operation = {
      .run = [&](Transaction& transaction, BatchSource& chunk) { return stage(transaction, &chunk); },
      .redo = [&](Transaction& transaction) { return stage(transaction, nullptr); },
      .find_half = std::move(find_half)};
  LAKEKIT_TRY(const WriteReport written, txn::ingest(table, rows, commits, operation));
  if (written.rows != 0 || written.commits != 0) add_counts(changed, latest);
  changed.version = written.version;
  changed.commits = written.commits;
  changed.stopped = written.stopped;
  return changed;
}

LAKEKIT_INLINE txn::Change merge_step(const RowCounts& counts) {
  return {.operation = "MERGE",
          .metrics = {{"numTargetRowsInserted", counts.inserted},
                      {"numTargetRowsUpdated", counts.updated},
                      {"numTargetRowsDeleted", counts.deleted},
                      {"numSourceRowsIgnored", counts.ignored}}};
}

}  // namespace lakekit::detail::rows
