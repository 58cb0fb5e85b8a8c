// The Z-order curve through some columns, and where to cut it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lakekit/api/data/batch.hpp"
#include "lakekit/detail/ops/optimize/ranks.hpp"

namespace lakekit::detail::optimizing {

inline constexpr size_t max_curve_columns = 8;

/// A flat column, or a flat field inside structs.
struct CurveColumn {
  std::vector<size_t> path = {};  ///< Field positions, from the top of the schema down.
  Type type = {};
};

/// Finds `name` or `a.b`, in any letter case, and refuses a type that has no order.
Result<CurveColumn> find_curve_column(const Schema& schema, std::string_view name);

/// The values of `column` in `top`, the top-level column that holds it.
Result<Column> values_in(const Column& top, const CurveColumn& column);

/// Gives each row a key: the interleaved ranks of its values, the first column's bits in front.
class Curve {
 public:
  /// `sample` has a column for each of `columns`, and at least one row.
  static Result<Curve> fit(std::vector<CurveColumn> columns, const Batch& sample);

  /// The sample's keys, in order.
  std::span<const uint64_t> sample_keys() const { return sample_keys_; }
  /// The keys of rows in the table's schema, valid until the next call.
  Result<std::span<const uint64_t>> keys(const Batch& rows);

 private:
  Result<std::span<const uint64_t>> interleave(std::span<const Column> values);

  std::vector<CurveColumn> columns_;
  std::vector<Ranks> ranks_;
  std::vector<uint64_t> sample_keys_;
  Buffer rank_buffer_;
  Buffer keys_;
};

/// Appends, in order, the first keys of all but the first of about `parts` pieces of `sorted_keys`. Cuts lie on the
/// borders of the curve's largest cells: a piece that crossed one would span much more space than it fills.
void cut_at_cells(std::span<const uint64_t> sorted_keys, uint64_t parts, std::vector<uint64_t>& cuts);

}  // namespace lakekit::detail::optimizing
