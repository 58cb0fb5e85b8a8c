// `upsert`: the table it needs, its place in the history, and its commits.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/schema/column_mapping.hpp"
#include "lakekit/detail/input/changelog/sent_as.hpp"
#include "lakekit/detail/ops/rows/edits.hpp"
#include "lakekit/detail/ops/rows/spooled.hpp"
#include "lakekit/detail/ops/rows/upsert/events.hpp"
#include "lakekit/detail/ops/rows/upsert/key_changes.hpp"
#include "lakekit/detail/ops/rows/upsert/passes.hpp"
#include "lakekit/detail/txn/evolution.hpp"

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

/// Stores with the table's columns what a changelog has found out about how they are sent.
inline Status remember_sent_as(Staging& staging, const Schema& input) {
  const delta::Definition& table = staging.definition();
  std::vector<Field> fields(table.schema.fields().begin(), table.schema.fields().end());
  bool changed = false;
  for (const Field& given : input.fields()) {
    for (const auto& [key, way] : given.metadata) {
      const auto column = key.starts_with(debezium::sent_as_key) ? table.schema.find(given.name) : std::nullopt;
      if (column) changed |= std::exchange(fields[*column].metadata[key], way) != way;
    }
  }
  if (!changed) return {};
  delta::Metadata metadata = table.metadata;
  LAKEKIT_CHECK(delta::set_schema(metadata, std::move(fields)));
  return txn::stage_metadata(staging, std::move(metadata));
}

inline SpooledEdit upsert_edit(const BatchSource& rows, const UpsertOptions& options) {
  return [&rows, &options](Staging& staging, BatchSource* source, writing::Spool& spool) -> Result<RowCounts> {
    LAKEKIT_CHECK(prepare_table(staging, stored_columns(spool.schema(), options), options));
    LAKEKIT_TRY(const RowCounts counts, upsert_rows(staging, source, spool, options));
    if (!options.op_column.empty()) LAKEKIT_CHECK(remember_sent_as(staging, rows.schema()));
    txn::Change change = merge_step(counts);
    change.parameters["key"] = join(staging.definition().settings.key, ",");
    LAKEKIT_CHECK(staging.stage(std::move(change)));
    return counts;
  };
}

LAKEKIT_INLINE Result<RowCounts> write_keyed(Transaction& transaction, BatchSource& input,
                                             std::optional<Compression> compression, bool only_new_keys) {
  Staging& staging = Staging::of(transaction);
  writing::Spool spool(input.schema(), staging.location());
  return upsert_rows(staging, &input, spool, {}, compression, only_new_keys);
}

}  // namespace detail::rows

LAKEKIT_INLINE Result<RowCounts> upsert(Transaction& transaction, BatchSource& rows, const UpsertOptions& options) {
  return detail::rows::stage_spooled(transaction, rows, detail::rows::upsert_edit(rows, options));
}

LAKEKIT_INLINE Result<RowReport> upsert(Table& table, BatchSource& rows, const UpsertOptions& options,
                                        const CommitOptions& commits) {
  return detail::rows::commit_spooled(table, rows, commits, detail::rows::upsert_edit(rows, options),
                                      detail::rows::key_change_halves(rows.schema(), options));
}

}  // namespace lakekit
