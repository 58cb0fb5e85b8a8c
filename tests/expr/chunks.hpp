// Statistics worked out from rows, and the check that pruning by them is sound.
#pragma once

#include <cmath>
#include <vector>

#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/expr/pruning.hpp"

namespace testing {

/// Each batch is a container. A column named `part` must have one value in each.
class Chunks : public lakekit::detail::StatisticsSource {
 public:
  explicit Chunks(std::vector<lakekit::Batch> batches) : batches_(std::move(batches)) {}

  size_t size() const override { return batches_.size(); }

  lakekit::Result<lakekit::Column> row_counts() override {
    lakekit::ColumnBuilder counts(lakekit::TypeId::int64);
    for (const lakekit::Batch& batch : batches_) counts.append_value(static_cast<int64_t>(batch.rows));
    return counts.finish();
  }

  lakekit::Result<lakekit::detail::ColumnStatistics> statistics(std::span<const size_t> path,
                                                                const lakekit::Type& type) override {
    lakekit::BatchBuilder known({{"min", type}, {"max", type}, {"nulls", lakekit::TypeId::int64}});
    for (const lakekit::Batch& batch : batches_) {
      lakekit::Column column = batch.columns[path[0]];
      for (const size_t field : path.subspan(1)) column = *lakekit::detail::field_of(column, field);
      lakekit::Value row[] = {{}, {}, static_cast<int64_t>(column.null_count)};
      for (size_t index = 0; index < column.length; ++index) {
        const lakekit::Value value = column.value_at(index);
        if (value.is_null() || std::isnan(value.real())) continue;
        if (row[0].is_null() || compare(value, row[0]) < 0) row[0] = value;
        if (row[1].is_null() || compare(value, row[1]) > 0) row[1] = value;
      }
      known.append_row(row);
    }
    LAKEKIT_TRY(const lakekit::Batch columns, known.finish());
    return lakekit::detail::ColumnStatistics{.min = columns.columns[0],
                                             .max = columns.columns[1],
                                             .null_count = columns.columns[2],
                                             .constant = batches_[0].schema[path[0]].name == "part"};
  }

  /// False if the verdicts drop a row that matches, or vouch for one that does not.
  bool agrees_with(lakekit::detail::BoundExpr test, const lakekit::detail::Verdicts& verdicts) const {
    using namespace lakekit::detail;
    for (size_t index = 0; index < batches_.size(); ++index) {
      const auto selected = test.select(batches_[index]);
      if (!selected) continue;
      const size_t matches = count_bits(selected->data(), batches_[index].rows);
      if (matches != 0 && !get_bit(verdicts.may_match.data(), index)) return false;
      if (matches != batches_[index].rows && get_bit(verdicts.all_match.data(), index)) return false;
    }
    return true;
  }

 private:
  std::vector<lakekit::Batch> batches_;
};

}  // namespace testing
