// Summarizing groups of rows, however many there are.
#pragma once

#include <memory>
#include <vector>

#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/ops/summarize/accumulators.hpp"
#include "lakekit/detail/ops/summarize/group_numbers.hpp"
#include "lakekit/detail/write/buckets.hpp"

namespace lakekit::detail::summary {

/// Takes groups until they fill its share of the memory. The rows of any further group are set aside in buckets, by the
/// hash of their keys, and each bucket is then summarized in the same way.
class Summary final : public BatchSource {
 public:
  explicit Summary(Question question);

  Question& question() { return question_; }
  /// Adds rows of the question's values.
  Status add(const Batch& values);
  /// Adds rows that each stand for many: the keys, then each aggregate's answer. Call it before `add`.
  Status add_answers(const Batch& answers);
  /// Call it once, after the last rows.
  Status finish();

  const Schema& schema() const override { return question_.answer; }
  LAKEKIT_INLINE Result<const Batch*> next() override;

 private:
  struct SetAside {
    writing::Buckets rows;
    uint32_t next_bucket = 0;
  };

  void start_groups();
  size_t byte_size() const;
  Result<Members> join_groups(const Batch& rows, bool adds);
  Status accumulate(const Batch& values, const Members& members);
  Status set_aside(const Batch& values);

  std::shared_ptr<MemoryBudget> memory_;
  size_t room_;
  Question question_;
  Schema values_;

  GroupNumbers numbers_;
  std::vector<ColumnBuilder> keys_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  std::unique_ptr<SetAside> overflow_;  // once the groups are full

  std::vector<std::unique_ptr<SetAside>> waiting_;
  Batch finished_;
  size_t given_ = 0;  // of `finished_`
  Batch batch_;
};

}  // namespace lakekit::detail::summary
