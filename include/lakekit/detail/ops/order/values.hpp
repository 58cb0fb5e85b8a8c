// The values that a question asks of each row, and reading them from a dataset or a stream.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/query/dataset.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/expr/bound.hpp"

namespace lakekit::detail::ordering {

/// A column by its very name, so that an odd one needs no backticks, or else SQL.
Result<Expr> column_or_sql(std::string_view text, const Schema& schema);

/// `options` with the resources of a table, where they set none.
ScanOptions settled(ScanOptions options, const Dataset& dataset);

class RowValues {
 public:
  explicit RowValues(Schema source) : source_(std::move(source)) {}

  /// Adds a value as the next column, and returns its type.
  Result<Type> add(const Expr& value);

  const Schema& source() const { return source_; }
  std::span<BoundExpr> values() { return values_; }
  /// A nameless field for each value.
  Schema schema() const;
  /// The source's columns that the values need, for `ScanOptions::columns`. At least one.
  std::vector<std::string> needed() const;

  /// Gives `take` the values of the rows of a scan of `needed()`.
  Status read(Scan& scan, const TakeBatch& take);
  /// The same for the rows of a stream of all columns where `where` is true.
  Status read(BatchSource& rows, const Expr& where, const TakeBatch& take);

 private:
  Status evaluate(const Batch& rows, const Schema& schema, const TakeBatch& take);

  Schema source_;
  std::vector<BoundExpr> values_;
  std::vector<size_t> columns_;  // ascending
};

}  // namespace lakekit::detail::ordering
