// Finding the pairs of a stored row and an input row that match, among more rows than memory holds.
#pragma once

#include <functional>

#include "lakekit/detail/ops/rows/editor.hpp"
#include "lakekit/detail/ops/rows/merge/plan.hpp"

namespace lakekit::detail::merging {

/// A batch of the input as joint rows.
Batch joint_input(const Plan& plan, const Batch& input);

/// The input rows that can match, as the join holds them: keys, `Plan::source`'s columns, and the row's number in the
/// input. `first` is the number of the batch's first row.
Result<Batch> keyed_input(Plan& plan, const Batch& input, uint64_t first);

/// The input row's number in each of the pairs that a join gives.
inline const uint64_t* input_numbers(const Batch& pairs) {
  return pairs.columns[pairs.columns.size() - 3].values.as<uint64_t>();
}

struct JoinInput {
  writing::Spool& spool;
  uint64_t rows = 0;   ///< Of `keyed_input`, for all of the spool.
  uint64_t bytes = 0;  ///< Likewise.
  Expr where = {};     ///< True at least of the stored rows that match.
};

/// Gives `take` each pair once, in no order: a joint row, then the input row's number and the stored row's `Positions`.
Status join_rows(Plan& plan, const delta::TableLocation& table, rows::Editor& editor, const JoinInput& input,
                 const TakeBatch& take);

}  // namespace lakekit::detail::merging
