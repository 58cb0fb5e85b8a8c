// Checking a new rule against the rows that a table holds.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/expr/syntax/quoted_names.hpp"
#include "lakekit/detail/txn/stored_rows.hpp"
#include "lakekit/detail/write/row_checks.hpp"
#include "lakekit/detail/write/row_hashes.hpp"

namespace lakekit::detail::txn {

LAKEKIT_INLINE Status check_stored_rows(Staging& staging, std::string_view name, const std::string& sql) {
  LAKEKIT_TRY(const Expr test, Expr::parse(with_backticks(sql, staging.definition().schema)));
  const Expr broken = !test || test.is_null();
  LAKEKIT_TRY(const Snapshot table, staging.view());
  staging.reads().filters.push_back(broken);
  LAKEKIT_TRY(Scan scan, table.scan({.where = broken, .limit = 1}));
  LAKEKIT_TRY(const Batch* rows, scan.next());
  if (!rows) return {};
  LAKEKIT_TRY(BoundExpr bound, BoundExpr::bind_filter(test, table.schema()));
  return writing::require_rows(std::move(bound), *rows, &scan,
                               concat("breaks the constraint ", quote(name), " (", sql, ")"));
}

/// The values of a scan's row, for a message.
inline Result<std::string> describe_row(Scan scan, uint64_t row) {
  while (true) {
    LAKEKIT_TRY(const Batch* rows, scan.next());
    if (!rows) return fail(Errc::corrupt, "a file changed while it was read");
    if (row >= rows->rows) {
      row -= rows->rows;
      continue;
    }
    std::vector<std::string> values;
    for (const Column& column : rows->columns)
      values.push_back(quote(to_text(column.value_at(static_cast<size_t>(row)))));
    return join(values, ", ");
  }
}

LAKEKIT_INLINE Result<KeyFaults> find_key_faults(Staging& staging, const Expr& where) {
  LAKEKIT_TRY(const Snapshot table, staging.view());
  staging.reads().filters.push_back(where);
  const ScanOptions keys = {.columns = staging.definition().settings.key, .where = where};
  writing::RowHashes hashes(staging.location(), Sameness::equal);
  LAKEKIT_TRY(Scan scan, table.scan(keys));
  KeyFaults faults;
  while (true) {
    LAKEKIT_TRY(const Batch* rows, scan.next());
    if (!rows) break;
    for (size_t column = 0; column < keys.columns.size(); ++column) {
      if (rows->columns[column].null_count != 0) return KeyFaults{.null_column = keys.columns[column]};
    }
    LAKEKIT_CHECK(hashes.add(*rows, keys.columns.size()));
  }
  uint64_t first_row = UINT64_MAX;
  LAKEKIT_CHECK(hashes.for_each_repeat(0, [&](const writing::RowHashes::Repeat& equal) {
    faults.repeated += equal.rank == 0;
    first_row = std::min(first_row, equal.row);
  }));
  if (faults.repeated == 0) return faults;
  LAKEKIT_TRY(scan, table.scan(keys));
  LAKEKIT_TRY(faults.example, describe_row(std::move(scan), first_row));
  return faults;
}

LAKEKIT_INLINE Status check_stored_keys(Staging& staging) {
  const std::vector<std::string>& key = staging.definition().settings.key;
  const std::string refusal = concat(staging.location().path, ": ", quote(join(key, ",")), " cannot be the key: ");
  LAKEKIT_TRY(const KeyFaults faults, find_key_faults(staging, {}));
  if (faults.null_column) {
    return fail(Errc::invalid_data, refusal, "some rows have a null ", quote(*faults.null_column),
                "; update or delete them");
  }
  if (faults.repeated == 0) return {};
  return fail(Errc::invalid_data, refusal, "several rows have ", faults.example,
              " (repeated keys in all: ", faults.repeated,
              "); overwrite the table with its own rows and this key, which keeps one of each");
}

}  // namespace lakekit::detail::txn
