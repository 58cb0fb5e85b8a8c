// `upsert`: the table it needs, its place in the history, and its commits.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/ops/rows/edits.hpp"
#include "lakekit/detail/ops/rows/upsert/events.hpp"
#include "lakekit/detail/ops/rows/upsert/merge.hpp"
#include "lakekit/detail/txn/evolution.hpp"
#include "lakekit/detail/txn/ingest.hpp"

namespace lakekit {
namespace detail::rows {

inline Status prepare_table(Staging& staging, const Schema& input, const UpsertOptions& options) {
  if (staging.table_exists()) {
    // A changelog's position, such as `source.lsn`, is no column of the rows that the table was first loaded with.
    const auto ordering = options.op_column.empty() ? std::nullopt : input.find(options.definition.ordering);
    if (options.merge_schema) {
      LAKEKIT_CHECK(txn::merge_schema(staging, input));
    } else if (ordering) {
      LAKEKIT_CHECK(txn::merge_schema(staging, {input[*ordering]}));
    }
  }
  return txn::ensure_table(staging, input, options.definition);
}

inline Result<RowCounts> stage_upsert(Transaction& transaction, BatchSource* source, writing::Spool& spool,
                                      const UpsertOptions& options) {
  Staging& staging = Staging::of(transaction);
  RowCounts counts;
  LAKEKIT_CHECK(staging.atomically([&]() -> Status {
    LAKEKIT_CHECK(prepare_table(staging, stored_columns(spool.schema(), options), options));
    LAKEKIT_TRY(counts, merge(staging, source, spool, options));
    txn::Change change = {.operation = "MERGE"};
    change.parameters["key"] = join(staging.definition().settings.key, ",");
    change.metrics = {{"numTargetRowsInserted", counts.inserted},
                      {"numTargetRowsUpdated", counts.updated},
                      {"numTargetRowsDeleted", counts.deleted},
                      {"numSourceRowsIgnored", counts.ignored}};
    return staging.stage(std::move(change));
  }));
  return counts;
}

LAKEKIT_INLINE Result<RowCounts> write_keyed(Transaction& transaction, BatchSource& input,
                                             std::optional<Compression> compression, bool only_new_keys) {
  Staging& staging = Staging::of(transaction);
  writing::Spool spool(input.schema(), staging.location());
  return merge(staging, &input, spool, {}, compression, only_new_keys);
}

inline void add_counts(RowCounts& total, const RowCounts& more) {
  total.inserted += more.inserted;
  total.updated += more.updated;
  total.deleted += more.deleted;
  total.ignored += more.ignored;
  total.copied += more.copied;
  total.files_opened += more.files_opened;
}

}  // namespace detail::rows

LAKEKIT_INLINE Result<RowCounts> upsert(Transaction& transaction, BatchSource& rows, const UpsertOptions& options) {
  const detail::txn::Staging& staging = detail::txn::Staging::of(transaction);
  const detail::BudgetScope budget(staging.options().resources.memory);
  while (true) {
    detail::writing::Spool spool(rows.schema(), staging.location());
    Result<RowCounts> counts = detail::rows::stage_upsert(transaction, &rows, spool, options);
    if (counts || counts.error().code() != Errc::widened) return counts;
  }
}

LAKEKIT_INLINE Result<RowReport> upsert(Table& table, BatchSource& rows, const UpsertOptions& options,
                                        const CommitOptions& commits) {
  using namespace detail::rows;
  RowReport changed;
  RowCounts latest;
  std::optional<detail::writing::Spool> spool;
  const auto stage = [&](Transaction& transaction, BatchSource* source) -> Status {
    if (source) {
      add_counts(changed, std::exchange(latest, {}));
      spool.emplace(source->schema(), Staging::of(transaction).location());
    }
    LAKEKIT_TRY(latest, stage_upsert(transaction, source, *spool, options));
    return {};
  };
  const detail::txn::IngestOperation operation = {
      .run = [&](Transaction& transaction, BatchSource& chunk) { return stage(transaction, &chunk); },
      .redo = [&](Transaction& transaction) { return stage(transaction, nullptr); }};
  LAKEKIT_TRY(const WriteReport written, detail::txn::ingest(table, rows, commits, operation));
  if (written.rows != 0) add_counts(changed, latest);
  changed.version = written.version;
  changed.commits = written.commits;
  changed.stopped = written.stopped;
  return changed;
}

}  // namespace lakekit
