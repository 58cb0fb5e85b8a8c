// `upsert`: the table it needs, its place in the history, and its commits.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/ops/rows/edits.hpp"
#include "lakekit/detail/ops/rows/spooled.hpp"
#include "lakekit/detail/ops/rows/upsert/events.hpp"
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

inline SpooledEdit upsert_edit(const UpsertOptions& options) {
  return [&options](Staging& staging, BatchSource* source, writing::Spool& spool) -> Result<RowCounts> {
    LAKEKIT_CHECK(prepare_table(staging, stored_columns(spool.schema(), options), options));
    LAKEKIT_TRY(const RowCounts counts, upsert_rows(staging, source, spool, options));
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
  return detail::rows::stage_spooled(transaction, rows, detail::rows::upsert_edit(options));
}

LAKEKIT_INLINE Result<RowReport> upsert(Table& table, BatchSource& rows, const UpsertOptions& options,
                                        const CommitOptions& commits) {
  return detail::rows::commit_spooled(table, rows, commits, detail::rows::upsert_edit(options));
}

}  // namespace lakekit
