// Replacing the partitions that an input has rows for.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/api/ops/rows.hpp"
#include "lakekit/detail/data/distinct.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"
#include "lakekit/detail/ops/rows/key_bounds.hpp"
#include "lakekit/detail/ops/rows/keys.hpp"
#include "lakekit/detail/ops/write/write.hpp"
#include "lakekit/detail/txn/evolution.hpp"
#include "lakekit/detail/txn/ingest.hpp"
#include "lakekit/detail/write/row_checks.hpp"

namespace lakekit {
namespace detail::writing {

/// Passes on a source's rows, in the table's schema. At their end, and so before any new file is staged, it takes the
/// old files of their partitions out.
class PartitionClearer final : public BatchSource {
 public:
  PartitionClearer(BatchSource& source, txn::Staging& staging, const Snapshot& table, RowChecks checks)
      : source_(source),
        staging_(staging),
        table_(table),
        checks_(std::move(checks)),
        bounds_(rows::columns_at(table.schema(), definition().partition_fields)) {}

  const Schema& schema() const override { return table_.schema(); }
  std::string place_of(size_t row) const override { return source_.place_of(row); }

  Result<const Batch*> next() override {
    LAKEKIT_TRY(const Batch* input, source_.next());
    if (!input && !std::exchange(cleared_, true)) LAKEKIT_CHECK(clear());
    if (!input || input->rows == 0) return input;
    LAKEKIT_TRY(rows_, checks_.conform(*input, &source_));
    LAKEKIT_CHECK(note(project(rows_, definition().partition_fields)));
    return &rows_;
  }

 private:
  const delta::Definition& definition() const { return *table_.state().definition; }

  Status note(const Batch& places) {
    size_t known = partitions_.size();
    LAKEKIT_TRY(const auto numbers, partitions_.number(places.columns));
    BatchBuilder fresh(places.schema);
    for (size_t row = 0; row < places.rows; ++row) {
      if (numbers[row] != known) continue;
      ++known;
      for (size_t level = 0; level < places.columns.size(); ++level) {
        const Value value = places.columns[level].value_at(row);
        fresh.column(level).append_value(delta::partition_text(value) ? value : Value());
      }
    }
    if (fresh.size() == 0) return {};
    LAKEKIT_TRY(const Batch stored, fresh.finish());
    bounds_.add(stored);
    return {};
  }

  Status clear() {
    if (partitions_.size() == 0) return {};
    LAKEKIT_TRY(const Expr where, bounds_.file_filter(table_));
    LAKEKIT_TRY(const auto files, staging_.read_files(where));
    txn::Change change;
    BatchBuilder builder(project(rows_, definition().partition_fields).schema);
    for (const snapshot::MatchedFile& file : files) {
      LAKEKIT_TRY(const auto values, delta::partition_values_of(definition(), file.add.partition_values));
      builder.append_row(values);
    }
    LAKEKIT_TRY(const Batch places, builder.finish());
    LAKEKIT_TRY(const auto numbers, partitions_.find(places.columns));
    for (size_t file = 0; file < files.size(); ++file) {
      if (numbers[file] == DistinctRows::none) continue;
      change.actions.removes.push_back(delta::removal_of(files[file].add, staging_.now_millis()));
    }
    change.metrics = {{"numRemovedFiles", change.actions.removes.size()}};
    return staging_.stage(std::move(change));
  }

  BatchSource& source_;
  txn::Staging& staging_;
  const Snapshot& table_;
  RowChecks checks_;
  DistinctRows partitions_{Sameness::partition};
  rows::KeyBounds bounds_;
  Batch rows_;
  bool cleared_ = false;
};

inline Status replace_partitions(Transaction& transaction, BatchSource& source, const WriteOptions& options) {
  txn::Staging& staging = txn::Staging::of(transaction);
  LAKEKIT_CHECK(prepare_table(transaction, source.schema(), options));
  staging.reads().joins_twin = false;
  if (options.merge_schema) LAKEKIT_CHECK(txn::merge_schema(staging, source.schema()));
  if (staging.definition().partition_fields.empty()) {
    return fail(Errc::invalid_argument, staging.location().path,
                ": the table has no partitions; to replace all of its rows, use --mode overwrite");
  }
  LAKEKIT_TRY(const Snapshot table, staging.view());
  LAKEKIT_TRY(RowChecks checks, RowChecks::make(table));
  LAKEKIT_CHECK(checks.check_columns(source.schema()));
  PartitionClearer rows(source, staging, table, std::move(checks));
  LAKEKIT_CHECK(store_rows(transaction, rows, options, true));
  txn::Change change = write_step(staging, "Overwrite");
  change.parameters["partitionOverwriteMode"] = "dynamic";
  return staging.stage(std::move(change));
}

}  // namespace detail::writing

LAKEKIT_INLINE Result<WriteReport> overwrite_partitions(Table& table, BatchSource& rows, const WriteOptions& options,
                                                        const std::optional<TxnId>& txn) {
  if (options.mode != WriteMode::append || !options.replace_where.empty()) {
    return detail::fail(Errc::invalid_argument, "overwriting partitions takes no other mode, and no rows to replace");
  }
  const auto stage = [&](Transaction& transaction, BatchSource& all) {
    return detail::writing::replace_partitions(transaction, all, options);
  };
  return detail::txn::ingest(table, rows, {.txn = txn}, {.run = stage});
}

}  // namespace lakekit
