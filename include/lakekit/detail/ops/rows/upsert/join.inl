// The rules of an upsert.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/ops/rows/upsert/join.hpp"

namespace lakekit::detail::rows {

LAKEKIT_INLINE Join::Join(const JoinLayout& layout, const Batch& events) : layout_(layout), events_(&events) {}

LAKEKIT_INLINE Result<Join> Join::make(const JoinLayout& layout, const Batch& events) {
  Join join(layout, events);
  LAKEKIT_TRY(const auto numbers, join.index_.number(std::span(events.columns).first(layout.key_width)));
  const size_t keys = join.index_.size();
  LAKEKIT_CHECK(join.memory_.grow(uint64_t{16} * keys + uint64_t{4} * events.rows));
  join.newest_.assign(keys, DistinctRows::none);
  join.last_.assign(keys, DistinctRows::none);
  join.earlier_.resize(events.rows);
  for (uint32_t event = 0; event < events.rows; ++event) {
    const uint32_t key = numbers[event];
    join.earlier_[event] = std::exchange(join.last_[key], event);
    uint32_t& newest = join.newest_[key];
    if (newest == DistinctRows::none || join.compare_ordering(events, event, events, newest) >= 0) newest = event;
  }
  return join;
}

LAKEKIT_INLINE int Join::compare_ordering(const Batch& a, uint32_t a_row, const Batch& b, uint32_t b_row) const {
  return layout_.ordered ? compare_rows(a.columns[layout_.key_width], a_row, b.columns[layout_.key_width], b_row) : 0;
}

LAKEKIT_INLINE bool Join::is_delete(uint32_t event) const {
  return get_bit(events_->columns[layout_.deletes()].values.data(), event);
}

/// True also for a delete: neither leaves anything of an older row.
LAKEKIT_INLINE bool Join::is_whole(uint32_t event) const {
  return events_->columns[layout_.unchanged()].is_null(event);
}

LAKEKIT_INLINE bool Join::keeps(uint32_t event, size_t column) const {
  return !is_whole(event) && get_bit(as_bytes(events_->columns[layout_.unchanged()].bytes_at(event)).data(), column);
}

/// The events of a key that give its row some value, newest first. It ends at a whole row or a delete, if there is one.
LAKEKIT_INLINE const std::vector<uint32_t>& Join::history_of(uint32_t key) {
  history_ = {newest_[key]};
  if (is_whole(newest_[key])) return history_;
  history_.clear();
  for (uint32_t event = last_[key]; event != DistinctRows::none; event = earlier_[event]) history_.push_back(event);
  std::sort(history_.begin(), history_.end(), [&](uint32_t a, uint32_t b) {
    const int order = compare_ordering(*events_, a, *events_, b);
    return order != 0 ? order > 0 : a > b;
  });
  const Column& masks = events_->columns[layout_.unchanged()];
  std::string open(masks.bytes_at(history_[0]));
  size_t kept = 1;
  for (size_t index = 1; index < history_.size() && !is_whole(history_[kept - 1]); ++index) {
    const uint32_t event = history_[index];
    bool gives = false;
    for (size_t byte = 0; byte < open.size(); ++byte) {
      const char still_open = is_whole(event) ? '\0' : static_cast<char>(open[byte] & masks.bytes_at(event)[byte]);
      gives |= std::exchange(open[byte], still_open) != still_open;
    }
    if (gives) history_[kept++] = event;
  }
  history_.resize(kept);
  return history_;
}

LAKEKIT_INLINE Result<Batch> Join::effective_events() {
  std::vector<uint8_t> effective(bytes_for_bits(events_->rows));
  for (uint32_t key = 0; key < index_.size(); ++key) {
    for (const uint32_t event : history_of(key)) set_bit(effective.data(), event);
  }
  return filter(*events_, effective.data());
}

/// Gives each key the one of `rows` with the greatest ordering value, and returns the key of each row.
LAKEKIT_INLINE Result<std::vector<uint32_t>> Join::find_incumbents(const Batch& rows, uint32_t Incumbent::*role) {
  if (rows.rows == 0) return std::vector<uint32_t>();
  LAKEKIT_TRY(const auto keys, index_.find(std::span(rows.columns).first(layout_.key_width)));
  for (uint32_t row = 0; row < rows.rows; ++row) {
    if (keys[row] == DistinctRows::none) continue;
    uint32_t& held = incumbents_[keys[row]].*role;
    if (held == DistinctRows::none || compare_ordering(rows, row, rows, held) > 0) held = row;
  }
  return std::vector(keys.begin(), keys.end());
}

/// False for a late event. A tie goes to the newcomer.
LAKEKIT_INLINE bool Join::applies(uint32_t event, uint32_t key) const {
  const Incumbent& held = incumbents_[key];
  if (held.stored != DistinctRows::none) return compare_ordering(*events_, event, *stored_, held.stored) >= 0;
  if (held.deleted == DistinctRows::none) return true;
  return compare_ordering(*events_, event, *deleted_, held.deleted) >= (is_delete(event) ? 1 : 0);
}

/// Takes each column from the newest event that has it, else from the stored row. Returns how many events gave some.
LAKEKIT_INLINE size_t Join::merge_row(uint32_t key, BatchBuilder& merged) {
  std::span<const uint32_t> history = history_of(key);
  while (!applies(history.back(), key)) history = history.first(history.size() - 1);
  const bool afresh = is_delete(history.back());
  if (afresh) history = history.first(history.size() - 1);
  const uint32_t stored = afresh ? DistinctRows::none : incumbents_[key].stored;
  for (size_t column = 0; column < merged.schema().size(); ++column) {
    const auto giver =
        std::find_if(history.begin(), history.end(), [&](uint32_t event) { return !keeps(event, column); });
    if (giver == history.end() && stored != DistinctRows::none) {
      merged.column(column).append_rows(stored_->columns[layout_.stored_row() + column], stored, 1);
    } else {  // an event holds the default in a column that it leaves out
      const uint32_t event = giver == history.end() ? history[0] : *giver;
      merged.column(column).append_rows(events_->columns[layout_.event_row() + column], event, 1);
    }
  }
  return history.size() + afresh;
}

LAKEKIT_INLINE Status Join::write_merged(std::span<const uint32_t> keys, bool replacing, JoinOutput& output) {
  if (keys.empty()) return {};
  const Schema& schema = output.editor.definition().schema;
  std::vector<uint32_t> events;
  std::vector<Origin> origins;
  for (const uint32_t key : keys) {
    events.push_back(newest_[key]);
    if (replacing) origins.push_back(Positions(*stored_).origin(incumbents_[key].stored));
  }
  Batch rows;
  if (std::all_of(events.begin(), events.end(), [&](uint32_t event) { return is_whole(event); })) {
    LAKEKIT_TRY(rows, take(columns_from(*events_, layout_.event_row(), schema), events));
  } else {
    BatchBuilder merged(schema);
    for (const uint32_t key : keys) output.effective += merge_row(key, merged) - 1;
    LAKEKIT_TRY(rows, merged.finish());
    LAKEKIT_CHECK(output.reader.checks().regenerate(rows));
    const KeyPlaces places(output.reader.identity().key, rows);
    LAKEKIT_CHECK(output.reader.checks().check(rows, &places));
  }
  return replacing ? output.editor.replace(rows, origins) : output.editor.insert(rows);
}

/// Another engine may have stored a key twice. Then one row is replaced, and the others are deleted.
LAKEKIT_INLINE void Join::remove_stored(std::span<const uint32_t> stored_keys, Editor& editor) const {
  for (uint32_t row = 0; row < stored_keys.size(); ++row) {
    const uint32_t key = stored_keys[row];
    if (key == DistinctRows::none || !applies(newest_[key], key)) continue;
    const Positions at(*stored_);
    const bool replaced = incumbents_[key].stored == row && !is_delete(newest_[key]);
    editor.remove(at.file(row), at.position(row), replaced);
  }
}

LAKEKIT_INLINE Error Join::key_taken(uint32_t event) const {
  std::vector<std::string> values;
  for (size_t column = 0; column < layout_.key_width; ++column) {
    values.push_back(quote(to_text(events_->columns[column].value_at(event))));
  }
  return fail(Errc::invalid_data, "the key ", join(values, ", "), " is stored outside the rows to replace, or was ",
              "deleted by a later event; replace more rows, or use upsert");
}

LAKEKIT_INLINE Status Join::decide(const Batch& stored, const Batch& deleted, JoinOutput& output) {
  stored_ = &stored;
  deleted_ = &deleted;
  incumbents_.assign(index_.size(), {});
  LAKEKIT_TRY(const auto stored_keys, find_incumbents(stored, &Incumbent::stored));
  LAKEKIT_CHECK(find_incumbents(deleted, &Incumbent::deleted));
  remove_stored(stored_keys, output.editor);

  std::vector<uint32_t> deletes;
  std::vector<uint32_t> replacing;
  std::vector<uint32_t> inserting;
  const uint64_t* const numbers = events_->columns[layout_.number()].values.as<uint64_t>();
  for (uint32_t key = 0; key < index_.size(); ++key) {
    const uint32_t event = newest_[key];
    const bool exists = incumbents_[key].stored != DistinctRows::none;
    if (output.only_new_keys && (exists || !applies(event, key))) return key_taken(event);
    if (!applies(event, key)) continue;
    output.effective += exists || !is_delete(event);
    if (is_delete(event)) {
      deletes.push_back(event);
    } else if (!is_whole(event) || (exists && output.editor.rewrites())) {
      (exists ? replacing : inserting).push_back(key);
    } else {
      set_bit((exists ? output.updates : output.inserts).data(), static_cast<size_t>(numbers[event]));
    }
  }
  LAKEKIT_CHECK(write_merged(replacing, true, output));
  LAKEKIT_CHECK(write_merged(inserting, false, output));
  const auto identity = std::span(events_->columns).first(layout_.identity_width());
  LAKEKIT_TRY(const Batch keys, take(unnamed_batch({identity.begin(), identity.end()}), deletes));
  return output.deleted_keys.add(keys);
}

}  // namespace lakekit::detail::rows
