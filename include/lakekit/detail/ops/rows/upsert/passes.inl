// The passes of an upsert: a partitioned hash join, whose partitions spill.
//
// 1. Check the input and keep it. Its keys choose the files.
// 2. Sort the events into buckets by the hash of their key.
// 3. Do the same with the stored rows and the deleted keys that pass a Bloom filter of those hashes.
// 4. Join a few buckets at a time.
// 5. Write the events that won, in the order they came.
#pragma once

#include <algorithm>
#include <numeric>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/ops/rows/key_bounds.hpp"
#include "lakekit/detail/ops/rows/spooled.hpp"
#include "lakekit/detail/ops/rows/upsert/join.hpp"
#include "lakekit/detail/ops/rows/upsert/key_changes.hpp"
#include "lakekit/detail/ops/rows/upsert/passes.hpp"

namespace lakekit::detail::rows {

using writing::Spool;

/// What the first pass learns.
struct Survey {
  Survey(const Schema& table, const Identity& identity) : key(identity.key), bounds(columns_at(table, key)) {}

  void add(const Events& events) {
    const Batch keys = project(events.rows, key);
    partial |= events.unchanged.null_count != keys.rows;
    ascending &= !partial && count_bits(events.deletes.values.data(), keys.rows) == 0 &&
                 (rows == 0 || compare_keys(latest_keys, latest_keys.rows - 1, keys, 0, key.size()) < 0);
    for (size_t row = 1; ascending && row < keys.rows; ++row) {
      ascending = compare_keys(keys, row - 1, keys, row, key.size()) < 0;
    }
    bounds.add(keys, ascending);
    latest_keys = keys;
    rows += keys.rows;
    bytes += plain_size(events.rows);
  }

  std::vector<size_t> key;
  KeyBounds bounds;
  uint64_t rows = 0;
  uint64_t bytes = 0;
  bool partial = false;   ///< Some event needs values of the row that it replaces.
  bool ascending = true;  ///< Every event is a whole row, with a greater key than the one before.
  Batch latest_keys;
};

/// One input of the join: rows by bucket, and those of the buckets that are being joined.
class JoinSide {
 public:
  JoinSide(const delta::TableLocation& table, uint32_t bucket_count)
      : buckets_(table.storage, table.path, memory_share(256 << 20, 16)), bucket_count_(bucket_count) {}

  Status add(const Batch& rows, std::span<const uint64_t> hashes) {
    if (rows.rows == 0) return {};
    if (!loaded_) loaded_.emplace(rows.schema);
    return buckets_.add(rows, buckets_of(hashes, bucket_count_));
  }

  /// `after_each` is called as the rows come.
  Status load(uint32_t bucket, const std::function<Status()>& after_each = nullptr) {
    return buckets_.read(bucket, [&](const Batch& rows) {
      put_back(rows);
      return after_each ? after_each() : Status();
    });
  }

  size_t loaded_bytes() const { return loaded_ ? loaded_->byte_size() : 0; }
  Result<Batch> unload() { return loaded_ ? loaded_->finish() : Batch{}; }
  void put_back(const Batch& rows) { loaded_->append_rows(rows, 0, rows.rows); }

 private:
  writing::Buckets buckets_;
  uint32_t bucket_count_;
  std::optional<BatchBuilder> loaded_;
};

class Upserter {
 public:
  Upserter(const delta::TableLocation& table, Spool& spool, const Survey& survey, JoinOutput& output)
      : spool_(spool),
        survey_(survey),
        output_(output),
        identity_(output.reader.identity()),
        layout_{.key_width = identity_.key.size(),
                .ordered = identity_.ordering.has_value(),
                .whole_events = survey.partial || (output.editor.rewrites() && output.editor.file_count() != 0)},
        round_bytes_(memory_share(1 << 20, 64)),
        bucket_count_(choose_bucket_count()),
        events_(table, bucket_count_),
        stored_(table, bucket_count_),
        deleted_(table, bucket_count_) {}

  Status run() {
    LAKEKIT_TRY(filter_, KeyFilter::make(survey_.rows));
    LAKEKIT_CHECK(spool_.for_each([&](const Batch& input) { return add_events(input); }));
    LAKEKIT_CHECK(add_stored_rows());
    LAKEKIT_CHECK(output_.deleted_keys.for_each([&](const Batch& keys) { return add_candidates(keys, deleted_); }));
    for (uint32_t bucket = 0; bucket < bucket_count_; ++bucket) {
      size_t crowded = 4 * round_bytes_;
      LAKEKIT_CHECK(events_.load(bucket, [&] { return thin_out(crowded); }));
      LAKEKIT_CHECK(stored_.load(bucket));
      LAKEKIT_CHECK(deleted_.load(bucket));
      const size_t loaded = events_.loaded_bytes() + stored_.loaded_bytes() + deleted_.loaded_bytes();
      if (loaded >= round_bytes_ / 2 || bucket + 1 == bucket_count_) LAKEKIT_CHECK(join_loaded());
    }
    return {};
  }

 private:
  /// The stored rows of a partial upsert may be far wider than its events.
  uint32_t choose_bucket_count() const {
    const uint64_t needed = (survey_.bytes + 32 * survey_.rows) / std::max<size_t>(round_bytes_, 1) + 1;
    const uint64_t for_stored_rows = survey_.partial ? std::min<uint64_t>(survey_.rows / 256, 1024) : 0;
    return static_cast<uint32_t>(std::min<uint64_t>(std::max(needed, for_stored_rows), 4096));
  }

  Status add_events(const Batch& input) {
    LAKEKIT_TRY(const Events events, output_.reader.read(input, nullptr));
    std::vector<Column> columns = project(events.rows, identity_.columns()).columns;
    LAKEKIT_TRY(Column numbers, zeros_like({.length = input.rows}, TypeId::int64));
    std::iota(numbers.values.as<uint64_t>(), numbers.values.as<uint64_t>() + input.rows, next_number_);
    next_number_ += input.rows;
    columns.insert(columns.end(), {numbers, events.deletes, events.unchanged});
    if (layout_.whole_events) columns.insert(columns.end(), events.rows.columns.begin(), events.rows.columns.end());
    const Batch rows = unnamed_batch(std::move(columns));
    LAKEKIT_CHECK(hash_keys(rows, layout_.key_width, hashes_));
    for (const uint64_t hash : hashes_) filter_.add(hash);
    return events_.add(rows, hashes_);
  }

  Status add_candidates(const Batch& rows, JoinSide& side) {
    LAKEKIT_CHECK(hash_keys(rows, layout_.key_width, hashes_));
    LAKEKIT_TRY(const Batch chosen, take(rows, filter_.sift(hashes_)));
    return side.add(chosen, hashes_);
  }

  /// `scanned` with the identity's columns in front; they are at `positions` in it.
  static Batch led_by(const Batch& scanned, std::span<const size_t> positions, size_t skipped) {
    std::vector<Column> columns = project(scanned, positions).columns;
    columns.insert(columns.end(), scanned.columns.begin() + static_cast<ptrdiff_t>(skipped), scanned.columns.end());
    return unnamed_batch(std::move(columns));
  }

  Status add_stored_rows() {
    LAKEKIT_TRY(const Expr where, survey_.bounds.row_filter());
    Editor& editor = output_.editor;
    std::vector<std::string> names;
    std::vector<size_t> positions;
    for (const size_t column : survey_.partial ? identity_.key : identity_.columns()) {
      const std::string& name = editor.definition().schema[column].name;
      positions.push_back(static_cast<size_t>(std::find(names.begin(), names.end(), name) - names.begin()));
      if (positions.back() == names.size()) names.push_back(name);
    }
    std::vector<RoaringBitmap> wanted(editor.file_count());
    LAKEKIT_CHECK(editor.scan(names, where, [&](const Batch& scanned) -> Status {
      const Batch rows = led_by(scanned, positions, names.size());
      if (!survey_.partial) return add_candidates(rows, stored_);
      LAKEKIT_CHECK(hash_keys(rows, layout_.key_width, hashes_));
      const Positions at(rows);
      for (const uint32_t row : filter_.sift(hashes_)) wanted[at.file(row)].add(at.position(row));
      return {};
    }));
    return editor.fetch(names_of(editor.definition().schema), wanted, [&](const Batch& scanned) {
      return add_candidates(led_by(scanned, identity_.columns(), 0), stored_);
    });
  }

  /// No number of buckets splits the events of one key, but few of those matter.
  Status thin_out(size_t& crowded) {
    if (events_.loaded_bytes() < crowded) return {};
    LAKEKIT_TRY(const Batch events, events_.unload());
    LAKEKIT_TRY(Join join, Join::make(layout_, events));
    LAKEKIT_TRY(const Batch effective, join.effective_events());
    events_.put_back(effective);
    crowded = std::max(crowded, 2 * events_.loaded_bytes());
    return {};
  }

  Status join_loaded() {
    LAKEKIT_TRY(const Batch events, events_.unload());
    LAKEKIT_TRY(const Batch stored, stored_.unload());
    LAKEKIT_TRY(const Batch deleted, deleted_.unload());
    LAKEKIT_TRY(Join join, Join::make(layout_, events));
    return join.decide(stored, deleted, output_);
  }

  Spool& spool_;
  const Survey& survey_;
  JoinOutput& output_;
  const Identity& identity_;
  const JoinLayout layout_;
  const size_t round_bytes_;
  const uint32_t bucket_count_;
  JoinSide events_;
  JoinSide stored_;
  JoinSide deleted_;
  KeyFilter filter_;
  uint64_t next_number_ = 0;
  std::vector<uint64_t> hashes_;
};

inline Status write_winners(Spool& spool, JoinOutput& output) {
  size_t first = 0;
  std::vector<uint8_t> chosen;
  return spool.for_each([&](const Batch& input) -> Status {
    chosen.assign(bytes_for_bits(input.rows), 0);
    for (const bool replacing : {false, true}) {
      copy_bits((replacing ? output.updates : output.inserts).data(), first, chosen.data(), 0, input.rows);
      if (count_bits(chosen.data(), input.rows) == 0) continue;
      LAKEKIT_TRY(const Events events, output.reader.read(input, nullptr));
      LAKEKIT_TRY(const Batch rows, filter(events.rows, chosen.data()));
      LAKEKIT_CHECK(replacing ? output.editor.replace(rows, {}) : output.editor.insert(rows));
    }
    first += input.rows;
    return {};
  });
}

LAKEKIT_INLINE Result<RowCounts> upsert_rows(Staging& staging, BatchSource* source, Spool& spool,
                                             const UpsertOptions& options, std::optional<Compression> compression,
                                             bool only_new_keys) {
  LAKEKIT_TRY(const Snapshot view, staging.view());
  LAKEKIT_TRY(const EventReader reader, EventReader::make(view, spool.schema(), options));
  Survey survey(view.state().definition->schema, reader.identity());
  bool changes_keys = false;
  LAKEKIT_CHECK(look_through(source, spool, [&](const Batch& input) -> Status {
    LAKEKIT_TRY(const Events events, reader.read(input, source));
    LAKEKIT_CHECK(reader.check(events, source));
    survey.add(events);
    changes_keys |= !events.key_changes.empty();
    return {};
  }));
  if (survey.rows == 0) return RowCounts{};
  Spool filled(spool.schema(), staging.location());
  if (changes_keys) LAKEKIT_CHECK(fill_key_changes(staging, reader, spool, filled));
  Spool& events = changes_keys ? filled : spool;

  // A rival that touches these keys then conflicts.
  LAKEKIT_TRY(const Expr where, survey.bounds.file_filter(view));
  LAKEKIT_TRY(auto files, staging.read_files(where));
  LAKEKIT_TRY(Editor editor, Editor::open(staging, std::move(files), compression));
  LAKEKIT_TRY(DeletedKeys deleted_keys, DeletedKeys::open(staging, reader.identity()));
  const bool all_new = survey.ascending && editor.file_count() == 0 && deleted_keys.empty();
  JoinOutput output = {editor, deleted_keys, reader, only_new_keys};
  LAKEKIT_TRY(output.inserts, make_bitmap(static_cast<size_t>(survey.rows), all_new));
  LAKEKIT_TRY(output.updates, make_bitmap(static_cast<size_t>(survey.rows), false));
  if (!all_new) LAKEKIT_CHECK(Upserter(staging.location(), events, survey, output).run());
  LAKEKIT_CHECK(deleted_keys.finish());
  LAKEKIT_CHECK(write_winners(events, output));
  LAKEKIT_TRY(RowCounts counts, editor.finish());
  counts.ignored = all_new ? 0 : survey.rows - output.effective;
  return counts;
}

}  // namespace lakekit::detail::rows
