// A merge's join.
//
// A block of input rows is held in a hash table, and stored rows that pass a Bloom filter of the input's keys are
// looked up in it. An input of more than one block is first sorted into buckets by the hash of its keys, and so are the
// stored rows. No number of buckets splits the rows of one key, so a bucket may take several blocks too.
#pragma once

#include <algorithm>
#include <numeric>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/data/distinct.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/ops/rows/merge/join.hpp"

namespace lakekit::detail::merging {

LAKEKIT_INLINE Batch joint_input(const Plan& plan, const Batch& input) {
  Batch joint = {plan.joint, std::vector<Column>(plan.table.size()), input.rows};
  joint.columns.insert(joint.columns.end(), input.columns.begin(), input.columns.end());
  return joint;
}

/// The keys of joint rows, then `columns`, then `tail`.
inline Result<Batch> led_by_keys(Side& side, const Batch& joint, std::span<const size_t> columns,
                                 std::span<const Column> tail) {
  std::vector<Column> all;
  for (BoundExpr& key : side.keys) {
    LAKEKIT_TRY(all.emplace_back(), key.evaluate(joint));
  }
  for (const size_t column : columns) all.push_back(joint.columns[column]);
  all.insert(all.end(), tail.begin(), tail.end());
  return rows::unnamed_batch(std::move(all));
}

LAKEKIT_INLINE Result<Batch> keyed_input(Plan& plan, const Batch& input, uint64_t first) {
  LAKEKIT_TRY(Column numbers, zeros_like({.length = input.rows}, TypeId::int64));
  std::iota(numbers.values.as<uint64_t>(), numbers.values.as<uint64_t>() + input.rows, first);
  LAKEKIT_TRY(Batch keyed, led_by_keys(plan.source, joint_input(plan, input), plan.source.columns, {&numbers, 1}));
  for (size_t key = 0; key < plan.null_matches.size(); ++key) {
    if (plan.null_matches[key] || keyed.columns[key].null_count == 0) continue;
    LAKEKIT_TRY(keyed, filter(keyed, keyed.columns[key].validity.data()));
  }
  return keyed;
}

/// Some rows of `keyed_input`, by key.
class Block {
 public:
  Block(Plan& plan, const Batch& input, const TakeBatch& take)
      : plan_(plan),
        width_(plan.source.keys.size()),
        input_(input),
        given_(plan.spread(std::span(input.columns).subspan(width_), input.rows, plan.source.columns)),
        take_(take) {}

  Status index() {
    LAKEKIT_TRY(const auto keys, keys_.number(std::span(input_.columns).first(width_)));
    LAKEKIT_CHECK(first_.grow_to(keys_.size(), none));
    LAKEKIT_CHECK(next_.grow_to(input_.rows));
    for (auto row = static_cast<uint32_t>(input_.rows); row-- > 0;) next_[row] = std::exchange(first_[keys[row]], row);
    return {};
  }

  /// `stored` has keys, `Plan::target`'s columns, and `Positions`.
  Status probe(const Batch& stored) {
    const size_t room = memory_share(1 << 20, 128);
    const size_t most_pairs = std::min({default_batch_rows, rows_within(stored, room), rows_within(input_, room)});
    LAKEKIT_TRY(const auto keys, keys_.find(std::span(stored.columns).first(width_)));
    for (uint32_t row = 0; row < stored.rows; ++row) {
      for (uint32_t given = keys[row] == none ? none : first_[keys[row]]; given != none; given = next_[given]) {
        stored_rows_.push_back(row);
        given_rows_.push_back(given);
        if (stored_rows_.size() == most_pairs) LAKEKIT_CHECK(hand_over(stored));
      }
    }
    return hand_over(stored);
  }

 private:
  static constexpr uint32_t none = DistinctRows::none;

  /// Fills in `columns` for the waiting pairs.
  Status gather(const Batch& stored, std::span<const size_t> columns, Batch& pairs) const {
    for (const size_t column : columns) {
      const bool is_stored = column < plan_.table.size();
      LAKEKIT_TRY(pairs.columns[column],
                  take((is_stored ? stored : given_).columns[column], is_stored ? stored_rows_ : given_rows_));
    }
    return {};
  }

  Status drop_mismatches(const Batch& stored) {
    Batch pairs = plan_.spread({}, stored_rows_.size(), {});
    LAKEKIT_CHECK(gather(stored, plan_.rest.columns(), pairs));
    LAKEKIT_TRY(const Buffer matching, plan_.rest.select(pairs));
    size_t kept = 0;
    for_each_set_bit(matching.data(), pairs.rows, [&](size_t pair) {
      stored_rows_[kept] = stored_rows_[pair];
      given_rows_[kept++] = given_rows_[pair];
    });
    stored_rows_.resize(kept);
    given_rows_.resize(kept);
    return {};
  }

  Status hand_over(const Batch& keyed) {
    if (stored_rows_.empty()) return {};
    const Batch stored = plan_.spread(std::span(keyed.columns).subspan(width_), keyed.rows, plan_.target.columns);
    if (!plan_.rest.always_true()) LAKEKIT_CHECK(drop_mismatches(stored));
    if (stored_rows_.empty()) return {};
    Batch pairs = plan_.spread({}, stored_rows_.size(), {});
    LAKEKIT_CHECK(gather(stored, plan_.target.columns, pairs));
    LAKEKIT_CHECK(gather(stored, plan_.source.columns, pairs));
    LAKEKIT_TRY(pairs.columns.emplace_back(), take(input_.columns.back(), given_rows_));
    for (const Column& position : std::span(keyed.columns).last(2)) {
      LAKEKIT_TRY(pairs.columns.emplace_back(), take(position, stored_rows_));
    }
    stored_rows_.clear();
    given_rows_.clear();
    return take_(pairs);
  }

  Plan& plan_;
  const size_t width_;
  const Batch& input_;
  const Batch given_;  // `input_` as joint rows
  const TakeBatch& take_;
  DistinctRows keys_;
  PlainArray<uint32_t> first_;  // by key: its first row
  PlainArray<uint32_t> next_;   // by row: the next with its key
  std::vector<uint32_t> stored_rows_;
  std::vector<uint32_t> given_rows_;
};

class Joiner {
 public:
  Joiner(Plan& plan, const delta::TableLocation& table, rows::Editor& editor, const JoinInput& input,
         const TakeBatch& take)
      : plan_(plan),
        editor_(editor),
        input_(input),
        take_(take),
        given_(table.storage, table.path, memory_share(256 << 20, 16)),
        stored_(table.storage, table.path, memory_share(256 << 20, 16)) {
    const uint64_t bytes = input.bytes + index_bytes * input.rows;
    if (bytes >= block_bytes_) buckets_ = static_cast<uint32_t>(std::min<uint64_t>(bytes / (block_bytes_ / 2), 4096));
  }

  Status run() {
    LAKEKIT_TRY(filter_, rows::KeyFilter::make(input_.rows));
    uint64_t number = 0;
    LAKEKIT_CHECK(input_.spool.for_each([&](const Batch& input) -> Status {
      LAKEKIT_TRY(const Batch keyed, keyed_input(plan_, input, std::exchange(number, number + input.rows)));
      LAKEKIT_CHECK(rows::hash_keys(keyed, plan_.source.keys.size(), hashes_));
      for (const uint64_t hash : hashes_) filter_.add(hash);
      return given_.add(keyed, rows::buckets_of(hashes_, buckets_));
    }));
    if (buckets_ > 1) {
      LAKEKIT_CHECK(for_each_candidate(
          [&](const Batch& candidates) { return stored_.add(candidates, rows::buckets_of(hashes_, buckets_)); }));
    }
    for (uint32_t bucket = 0; bucket < buckets_; ++bucket) {
      if (buckets_ == 1 || stored_.rows_in(bucket) != 0) LAKEKIT_CHECK(join_bucket(bucket));
    }
    return {};
  }

 private:
  /// About what a block needs for each row, besides the row.
  static constexpr size_t index_bytes = 64;

  /// The rows of a scan of `columns` that pass the filter, led by their keys. Their hashes are left in `hashes_`.
  Result<Batch> candidates_in(const Batch& scanned, std::span<const size_t> columns) {
    const Batch joint = plan_.spread(scanned.columns, scanned.rows, columns);
    LAKEKIT_TRY(const Batch keyed, led_by_keys(plan_.target, joint, columns, std::span(scanned.columns).last(2)));
    LAKEKIT_CHECK(rows::hash_keys(keyed, plan_.target.keys.size(), hashes_));
    return take(keyed, filter_.sift(hashes_));
  }

  /// Reads the keys first, and the other columns only where a key passes.
  Status for_each_candidate(const TakeBatch& take) {
    const Side& side = plan_.target;
    const auto take_candidates = [&](const Batch& scanned) -> Status {
      LAKEKIT_TRY(const Batch candidates, candidates_in(scanned, side.columns));
      return candidates.rows == 0 ? Status() : take(candidates);
    };
    if (side.key_columns.empty() || side.key_columns == side.columns) {
      return editor_.scan(plan_.names(side.columns), input_.where, take_candidates);
    }
    std::vector<RoaringBitmap> wanted(editor_.file_count());
    LAKEKIT_CHECK(editor_.scan(plan_.names(side.key_columns), input_.where, [&](const Batch& scanned) -> Status {
      LAKEKIT_TRY(const Batch candidates, candidates_in(scanned, side.key_columns));
      const rows::Positions at(candidates);
      for (size_t row = 0; row < candidates.rows; ++row) wanted[at.file(row)].add(at.position(row));
      return {};
    }));
    return editor_.fetch(plan_.names(side.columns), wanted, take_candidates);
  }

  Status join_block(BatchBuilder& loaded, uint32_t bucket) {
    LAKEKIT_TRY(const Batch input, loaded.finish());
    Block block(plan_, input, take_);
    LAKEKIT_CHECK(block.index());
    const auto probe = [&](const Batch& stored) { return block.probe(stored); };
    return buckets_ == 1 ? for_each_candidate(probe) : stored_.read(bucket, probe);
  }

  Status join_bucket(uint32_t bucket) {
    std::optional<BatchBuilder> loaded;
    LAKEKIT_CHECK(given_.read(bucket, [&](const Batch& input) {
      if (!loaded) loaded.emplace(input.schema);
      loaded->append_rows(input, 0, input.rows);
      const bool full = loaded->byte_size() + index_bytes * loaded->size() >= block_bytes_;
      return full ? join_block(*loaded, bucket) : Status();
    }));
    return loaded && loaded->size() != 0 ? join_block(*loaded, bucket) : Status();
  }

  Plan& plan_;
  rows::Editor& editor_;
  const JoinInput& input_;
  const TakeBatch& take_;
  const size_t block_bytes_ = std::max<size_t>(memory_share(32 << 20, 24), 2);
  uint32_t buckets_ = 1;
  writing::Buckets given_;
  writing::Buckets stored_;
  rows::KeyFilter filter_;
  std::vector<uint64_t> hashes_;
};

LAKEKIT_INLINE Status join_rows(Plan& plan, const delta::TableLocation& table, rows::Editor& editor,
                                const JoinInput& input, const TakeBatch& take) {
  if (input.rows == 0 || editor.file_count() == 0) return {};
  return Joiner(plan, table, editor, input, take).run();
}

}  // namespace lakekit::detail::merging
