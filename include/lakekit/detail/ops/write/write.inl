// Appending, overwriting and replacing rows.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/ops/rows/edits.hpp"
#include "lakekit/detail/ops/write/write.hpp"
#include "lakekit/detail/txn/evolution.hpp"
#include "lakekit/detail/txn/ingest.hpp"
#include "lakekit/detail/txn/staging.hpp"
#include "lakekit/detail/txn/table_state.hpp"
#include "lakekit/detail/write/row_checks.hpp"

namespace lakekit {
namespace detail::writing {

LAKEKIT_INLINE txn::Change write_step(const txn::Staging& staging, std::string_view mode) {
  txn::Change change = {.operation = "WRITE"};
  change.parameters["mode"] = mode;
  json::Writer partition_by(change.parameters["partitionBy"]);
  partition_by.begin_array();
  for (const std::string& name : staging.definition().metadata.partition_columns) partition_by.string(name);
  partition_by.end_array();
  return change;
}

/// Stages `source` as new files.
inline Status add_rows(txn::Staging& staging, BatchSource& source, std::optional<Compression> compression) {
  LAKEKIT_TRY(const Snapshot table, staging.view());
  LAKEKIT_TRY(const RowChecks checks, RowChecks::make(table));
  LAKEKIT_CHECK(checks.check_columns(source.schema()));
  LAKEKIT_TRY(DataWriter writer, staging.open_writer({.compression = compression}));
  uint64_t count = 0;
  while (true) {
    LAKEKIT_TRY(const Batch* input, source.next());
    if (!input) break;
    if (input->rows == 0) continue;
    LAKEKIT_TRY(const Batch rows, checks.conform(*input, &source));
    LAKEKIT_CHECK(checks.check(rows, &source));
    LAKEKIT_CHECK(writer.write(rows));
    count += rows.rows;
  }
  txn::Change change;
  LAKEKIT_TRY(change.actions.adds, staging.finish_writer(writer));
  uint64_t bytes = 0;
  for (const delta::AddFile& add : change.actions.adds) bytes += static_cast<uint64_t>(add.size);
  change.metrics = {{"numFiles", change.actions.adds.size()}, {"numOutputRows", count}, {"numOutputBytes", bytes}};
  return staging.stage(std::move(change));
}

LAKEKIT_INLINE Status append(Transaction& transaction, BatchSource& rows, const std::optional<TxnId>& txn) {
  txn::Staging& staging = txn::Staging::of(transaction);
  if (txn) {
    LAKEKIT_TRY(const bool claimed, transaction.claim(*txn));
    if (!claimed) return {};
  }
  if (!staging.table_exists()) LAKEKIT_CHECK(txn::create_table(staging, rows.schema(), {}));
  if (!staging.definition().settings.key.empty()) {
    return fail(Errc::invalid_argument, staging.location().path,
                ": the table has a key, which an append could double; use upsert or write");
  }
  LAKEKIT_CHECK(add_rows(staging, rows, std::nullopt));
  return staging.stage(write_step(staging, "Append"));
}

/// Passes on a source's rows, in the table's schema, if they all match a filter.
class MatchingRows final : public BatchSource {
 public:
  MatchingRows(BatchSource& source, RowChecks checks, Schema schema, BoundExpr test, const Expr& text)
      : source_(source),
        checks_(std::move(checks)),
        schema_(std::move(schema)),
        test_(std::move(test)),
        complaint_(concat("lies outside the rows to replace (", text.to_string(), ")")) {}

  const Schema& schema() const override { return schema_; }
  std::string place_of(size_t row) const override { return source_.place_of(row); }
  Result<const Batch*> next() override {
    LAKEKIT_TRY(const Batch* input, source_.next());
    if (!input || input->rows == 0) return input;
    LAKEKIT_TRY(rows_, checks_.conform(*input, &source_));
    LAKEKIT_CHECK(require_rows(test_, rows_, &source_, complaint_));
    return &rows_;
  }

 private:
  BatchSource& source_;
  RowChecks checks_;
  Schema schema_;
  BoundExpr test_;
  std::string complaint_;
  Batch rows_;
};

inline Status remove_all_files(txn::Staging& staging) {
  LAKEKIT_TRY(const auto files, staging.read_files({}));
  txn::Change change = {.metrics = {{"numRemovedFiles", files.size()}}};
  const int64_t now = staging.now_millis();
  for (const snapshot::MatchedFile& file : files) change.actions.removes.push_back(delta::removal_of(file.add, now));
  // Keys that were deleted from the old content must not keep rows out of the new.
  staging.reads().app_prefixes.emplace_back(delta::deleted_keys_anchor);
  LAKEKIT_TRY(const Snapshot table, staging.view());
  for (const delta::Anchor& anchor : delta::anchors_of(table.state(), delta::deleted_keys_anchor)) {
    change.actions.transactions.push_back(delta::drop_anchor(delta::deleted_keys_anchor, anchor.name));
  }
  return staging.stage(std::move(change));
}

inline Status check_agrees(const txn::Staging& staging, const Schema& given) {
  const Schema& stored = staging.definition().schema;
  const Schema wanted = delta::storable_schema(given);
  for (const Field& field : wanted.fields()) {
    const auto index = stored.find(field.name);
    if (index && stored[*index].type == field.type) continue;
    return fail(Errc::invalid_argument, staging.location().path, ": the given schema has ", quote(field.name), " as ",
                field.type.to_string(), ", but the table has (", stored.to_string(),
                "); merge or overwrite the schema");
  }
  return {};
}

LAKEKIT_INLINE Status prepare_table(Transaction& transaction, const Schema& input, const WriteOptions& options) {
  txn::Staging& staging = txn::Staging::of(transaction);
  const Schema& schema = options.schema ? *options.schema : input;
  const bool replaces_all = options.mode == WriteMode::overwrite && options.replace_where.empty();
  if (options.overwrite_schema && !replaces_all) {
    return fail(Errc::invalid_argument, "the schema can be overwritten only with all of the rows");
  }
  if (!staging.table_exists()) {
    staging.reads().joins_twin = options.mode == WriteMode::append && options.replace_where.empty();
    return txn::create_table(staging, schema, options.definition);
  }
  if (options.mode == WriteMode::error) {
    return fail(Errc::already_exists, staging.location().path, ": there is a table here already; append or overwrite");
  }
  if (replaces_all) LAKEKIT_CHECK(remove_all_files(staging));
  if (options.overwrite_schema) return txn::replace_schema(staging, schema, options.definition);
  if (options.merge_schema) LAKEKIT_CHECK(txn::merge_schema(staging, schema));
  if (options.schema) LAKEKIT_CHECK(check_agrees(staging, schema));
  LAKEKIT_CHECK(txn::ensure_table(staging, schema, options.definition));
  if (!options.replace_where.empty()) LAKEKIT_CHECK(rows::delete_matching(transaction, options.replace_where));
  return {};
}

LAKEKIT_INLINE Status store_rows(Transaction& transaction, BatchSource& source, const WriteOptions& options,
                                 bool only_new_keys) {
  txn::Staging& staging = txn::Staging::of(transaction);
  if (staging.definition().settings.key.empty()) return add_rows(staging, source, options.compression);
  LAKEKIT_CHECK(rows::write_keyed(transaction, source, options.compression, only_new_keys));
  return {};
}

inline Status store_matching_rows(Transaction& transaction, BatchSource& source, const WriteOptions& options) {
  LAKEKIT_TRY(const Snapshot table, txn::Staging::of(transaction).view());
  const Schema& schema = table.state().definition->schema;
  LAKEKIT_TRY(RowChecks checks, RowChecks::make(table));
  LAKEKIT_CHECK(checks.check_columns(source.schema()));
  LAKEKIT_TRY(BoundExpr test, BoundExpr::bind_filter(options.replace_where, schema));
  MatchingRows matching(source, std::move(checks), schema, std::move(test), options.replace_where);
  return store_rows(transaction, matching, options, true);
}

/// `later` rows follow others of the same write, which has dealt with the old rows.
inline Status write_rows(Transaction& transaction, BatchSource& source, const WriteOptions& options, bool later) {
  txn::Staging& staging = txn::Staging::of(transaction);
  if (!later) LAKEKIT_CHECK(prepare_table(transaction, source.schema(), options));
  if (!staging.table_exists()) return txn::no_table(staging.location());
  if (options.merge_schema) LAKEKIT_CHECK(txn::merge_schema(staging, source.schema()));
  const bool filtered = !options.replace_where.empty();
  LAKEKIT_CHECK(filtered ? store_matching_rows(transaction, source, options)
                         : store_rows(transaction, source, options, false));
  const bool overwrites = !later && (filtered || options.mode == WriteMode::overwrite);
  txn::Change change = write_step(staging, overwrites ? "Overwrite" : "Append");
  if (filtered) change.parameters["predicate"] = options.replace_where.to_string();
  return staging.stage(std::move(change));
}

}  // namespace detail::writing

LAKEKIT_INLINE Status Transaction::write(BatchSource& rows, const WriteOptions& options) {
  while (true) {
    Status outcome = staging_->atomically([&] { return detail::writing::write_rows(*this, rows, options, false); });
    if (outcome || outcome.error().code() != Errc::widened) return outcome;
  }
}

LAKEKIT_INLINE Result<WriteReport> Table::write(BatchSource& rows, const WriteOptions& options,
                                                const CommitOptions& commits) {
  const auto stage = [&options](bool later) {
    return [&options, later](Transaction& transaction, BatchSource& chunk) {
      return detail::writing::write_rows(transaction, chunk, options, later);
    };
  };
  return detail::txn::ingest(*this, rows, commits, {.run = stage(false), .run_later = stage(true)});
}

}  // namespace lakekit
