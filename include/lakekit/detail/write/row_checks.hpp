// Making input rows fit a table: names, types, NOT NULL, constraints, invariants and generated columns.
#pragma once

#include <memory>

#include "lakekit/api/data/batch.hpp"
#include "lakekit/api/query/snapshot.hpp"
#include "lakekit/detail/delta/files/row_rules.hpp"
#include "lakekit/detail/expr/bound.hpp"

namespace lakekit::detail::writing {

/// Every new or changed row passes through one of these on its way to a file. Rows that are only copied need not.
class RowChecks {
 public:
  /// Refuses, by name, a rule of the table that it cannot evaluate.
  static Result<RowChecks> make(const Snapshot& table);

  /// Refuses an input that has a column the table lacks, or lacks one that the table needs.
  Status check_columns(const Schema& input) const;
  /// `input` in the table's column order and types. A missing column is generated, takes its default, or is null.
  /// `source`, if not null, names the place of a bad row.
  Result<Batch> conform(const Batch& input, const BatchSource* source) const;
  /// Recomputes the generated columns of rows in the table's schema, after an update.
  Status regenerate(Batch& rows) const;
  /// True if `regenerate` and `check` pass over a column that was left empty.
  bool takes_partial_rows() const;
  /// Refuses rows, in the table's schema, that break one of its rules.
  Status check(const Batch& rows, const BatchSource* source) const;

 private:
  struct Rules;
  std::shared_ptr<const Rules> rules_;
};

/// Fails on the first row for which `test` is not true, with its values: "place: the row (x = 1) <complaint>".
Status require_rows(BoundExpr test, const Batch& rows, const BatchSource* source, std::string_view complaint);

}  // namespace lakekit::detail::writing
