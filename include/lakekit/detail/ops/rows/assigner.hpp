// Giving rows of a table new values.
#pragma once

#include <string>
#include <vector>

#include "lakekit/api/ops/rows.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/ops/rows/keys.hpp"
#include "lakekit/detail/write/row_checks.hpp"

namespace lakekit::detail::rows {

/// Applies assignments to rows of one table.
class Assigner {
 public:
  /// The values may name any column of `context`, which starts with the table's.
  static Result<Assigner> make(const Snapshot& table, const std::vector<Assignment>& set, const Schema& context,
                               CastMode mode = CastMode::sql);

  /// The columns of the context that `apply` looks at, in no order. Some may come twice.
  std::vector<size_t> columns() const;
  /// The columns that can get new values, ascending.
  std::vector<size_t> targets() const;
  /// The columns that `apply` needs to get those right, ascending. The others may be empty.
  std::vector<size_t> sources() const;
  /// The new rows, checked against the table's rules. `places` names a bad one; if it is null, its key does.
  Result<Batch> apply(const Batch& context, const BatchSource* places = nullptr);

 private:
  struct Rule {
    std::string target;
    FieldPath path;
    Type type;
    BoundExpr value;
  };

  Status add(const Assignment& assignment, const Schema& context, CastMode mode);
  Status check_identity(const Batch& old_rows, const Batch& rows) const;

  Schema schema_;
  writing::RowChecks checks_;
  Identity identity_;
  std::vector<Rule> rules_;
  std::vector<bool> assigned_;  // by column
};

}  // namespace lakekit::detail::rows
