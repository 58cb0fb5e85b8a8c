// Summarizing groups of rows.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/ops/order/sorter.hpp"
#include "lakekit/detail/ops/summarize/groups.hpp"

namespace lakekit::detail::summary {

inline constexpr uint32_t bucket_count = 64;

LAKEKIT_INLINE Summary::Summary(Question question)
    : memory_(BudgetScope::current()),
      room_(memory_share(1 << 30, 6)),
      question_(std::move(question)),
      values_(question_.values.schema()) {
  start_groups();
}

LAKEKIT_INLINE void Summary::start_groups() {
  numbers_ = {};
  keys_.clear();
  accumulators_.clear();
  for (const Field& key : values_.fields().first(question_.keys)) keys_.emplace_back(key.type);
  for (const auto& [call, first] : question_.aggregates) {
    const Field& result = schema()[keys_.size() + accumulators_.size()];
    accumulators_.push_back(
        Accumulator::make(call.function, values_.fields().subspan(first, call.arguments.size()), result));
  }
}

LAKEKIT_INLINE size_t Summary::byte_size() const {
  size_t bytes = numbers_.byte_size();
  for (const ColumnBuilder& key : keys_) bytes += key.byte_size();
  for (const auto& accumulator : accumulators_) bytes += accumulator->byte_size();
  return bytes;
}

/// `rows` start with their keys.
LAKEKIT_INLINE Result<Members> Summary::join_groups(const Batch& rows, bool adds) {
  Members members = {rows.rows};
  size_t groups = keys_.empty() ? 1 : numbers_.size();
  if (!keys_.empty()) {
    LAKEKIT_TRY(members.groups, numbers_.number(std::span(rows.columns).first(keys_.size()), adds));
  }
  for (size_t row = 0; groups < numbers_.size(); ++row) {
    const size_t first = row;
    for (; row < rows.rows && members.groups[row] == groups; ++row) ++groups;
    for (size_t key = 0; row != first && key < keys_.size(); ++key) {
      keys_[key].append_rows(rows.columns[key], first, row - first);
    }
  }
  for (const auto& accumulator : accumulators_) LAKEKIT_CHECK(accumulator->grow_to(groups));
  return members;
}

LAKEKIT_INLINE Status Summary::accumulate(const Batch& values, const Members& members) {
  for (size_t at = 0; at < accumulators_.size(); ++at) {
    const auto& [call, first] = question_.aggregates[at];
    LAKEKIT_CHECK(accumulators_[at]->add(members, std::span(values.columns).subspan(first, call.arguments.size())));
  }
  return {};
}

LAKEKIT_INLINE Status Summary::set_aside(const Batch& values) {
  RowSpeller speller(Sameness::equal);
  std::vector<uint32_t> buckets;
  while (buckets.size() < values.rows) {
    LAKEKIT_TRY(const auto keys, speller.spell(std::span(values.columns).first(keys_.size()), buckets.size()));
    // Another seed at each depth splits the groups of one bucket.
    for (const std::string_view key : keys) {
      buckets.push_back(static_cast<uint32_t>(xxh3(as_bytes(key), waiting_.size()) % bucket_count));
    }
  }
  return overflow_->rows.add(values, buckets);
}

LAKEKIT_INLINE Status Summary::add(const Batch& values) {
  if (!overflow_ && numbers_.size() != 0 && byte_size() > room_) {
    overflow_ = std::make_unique<SetAside>(SetAside{ordering::temporary_buckets(room_ / (2 + 2 * waiting_.size()))});
  }
  LAKEKIT_TRY(const Members members, join_groups(values, !overflow_));
  if (!overflow_) return accumulate(values, members);
  std::vector<uint32_t> known;
  std::vector<uint32_t> groups;
  std::vector<uint32_t> others;
  for (uint32_t row = 0; row < values.rows; ++row) {
    const bool is_known = members.groups[row] != DistinctRows::none;
    (is_known ? known : others).push_back(row);
    if (is_known) groups.push_back(members.groups[row]);
  }
  LAKEKIT_TRY(const Batch kept, take(values, known));
  LAKEKIT_CHECK(accumulate(kept, {kept.rows, groups}));
  LAKEKIT_TRY(const Batch rest, take(values, others));
  return set_aside(rest);
}

LAKEKIT_INLINE Status Summary::add_answers(const Batch& answers) {
  if (answers.rows == 0) return {};
  LAKEKIT_TRY(const Members members, join_groups(answers, true));
  for (size_t at = 0; at < accumulators_.size(); ++at) {
    LAKEKIT_CHECK(accumulators_[at]->add_answers(members, answers.columns[keys_.size() + at]));
  }
  return {};
}

LAKEKIT_INLINE Status Summary::finish() {
  finished_ = {schema(), {}, keys_.empty() ? 1 : numbers_.size()};
  given_ = 0;
  numbers_ = {};
  for (ColumnBuilder& key : keys_) {
    LAKEKIT_TRY(finished_.columns.emplace_back(), key.finish());
  }
  for (auto& accumulator : accumulators_) {
    LAKEKIT_CHECK(accumulator->grow_to(finished_.rows));
    LAKEKIT_TRY(finished_.columns.emplace_back(), accumulator->finish());
    accumulator.reset();
  }
  if (overflow_) waiting_.push_back(std::move(overflow_));
  start_groups();
  return {};
}

LAKEKIT_INLINE Result<const Batch*> Summary::next() {
  const BudgetScope budget(memory_);
  batch_ = {};
  while (given_ == finished_.rows) {
    while (!waiting_.empty() && waiting_.back()->next_bucket == bucket_count) waiting_.pop_back();
    if (waiting_.empty()) return nullptr;
    finished_ = {};
    given_ = 0;
    SetAside& rest = *waiting_.back();
    LAKEKIT_CHECK(rest.rows.read(rest.next_bucket++, [&](const Batch& values) { return add(values); }));
    LAKEKIT_CHECK(finish());
  }
  LAKEKIT_TRY(batch_, slice(finished_, given_, std::min(default_batch_rows, finished_.rows - given_)));
  given_ += batch_.rows;
  return &batch_;
}

}  // namespace lakekit::detail::summary
