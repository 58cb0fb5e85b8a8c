// Repetition and definition levels.
#pragma once

#include <algorithm>
#include <bit>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/integers/rle.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/parquet/write/levels.hpp"

namespace lakekit::detail::pq_write {

/// One future level pair. Shredding takes all of them down the path together, a column at a time.
struct Slot {
  static constexpr uint32_t ended = UINT32_MAX;
  uint32_t row;  // in the column reached, or `ended` at a null or an empty list
  uint8_t repetition;
  uint8_t definition;
};

inline std::span<Slot> slots_in(Buffer& buffer) {
  return {buffer.as<Slot>(), buffer.size() / sizeof(Slot)};
}

inline Error forbidden_null(const Leaf& leaf, size_t depth) {
  return fail(Errc::invalid_data, "column ", quote(join(std::span(leaf.names).first(depth + 1), ".")),
              " holds a null, but is declared not null");
}

inline bool null_at(const Column& column, size_t row) {
  return column.null_count == column.length || column.is_null(row);
}

/// Ends the slots that reach a null. False if there is one and `nullable` is not set.
inline bool pass_nulls(const Column& column, bool nullable, std::span<Slot> slots) {
  if (!nullable && column.null_count == 0) return true;
  for (Slot& slot : slots) {
    if (slot.row == Slot::ended) continue;
    if (!null_at(column, slot.row)) {
      slot.definition += nullable;
    } else if (nullable) {
      slot.row = Slot::ended;
    } else {
      return false;
    }
  }
  return true;
}

/// Gives each element of a list its own slot.
inline Status enter_lists(const Column& column, uint8_t repetition, std::span<const Slot> slots, Buffer& expanded) {
  const auto* offsets = column.offsets.as<uint32_t>();
  uint64_t count = 0;
  for (const Slot& slot : slots) {
    count += slot.row == Slot::ended ? 1 : std::max<uint32_t>(offsets[slot.row + 1] - offsets[slot.row], 1);
  }
  LAKEKIT_CHECK(expanded.reset(count * sizeof(Slot)));
  Slot* out = expanded.as<Slot>();
  for (const Slot& slot : slots) {
    if (slot.row == Slot::ended || offsets[slot.row] == offsets[slot.row + 1]) {
      *out++ = {Slot::ended, slot.repetition, slot.definition};
      continue;
    }
    const auto definition = static_cast<uint8_t>(slot.definition + 1);
    *out++ = {offsets[slot.row], slot.repetition, definition};
    for (uint32_t row = offsets[slot.row] + 1; row < offsets[slot.row + 1]; ++row)
      *out++ = {row, repetition, definition};
  }
  return {};
}

/// The rows that the slots reached, which are in order.
inline Result<Values> values_reached(const Column& column, std::span<const Slot> slots, Buffer& present) {
  Values values{.column = &column};
  for (const Slot& slot : slots) {
    if (slot.row == Slot::ended) continue;
    if (values.count++ == 0) values.start = slot.row;
    values.rows = slot.row + 1 - values.start;
  }
  if (values.count == values.rows) return values;
  LAKEKIT_CHECK(present.reset(bytes_for_bits(values.rows)));
  std::memset(present.data(), 0, present.size());
  for (const Slot& slot : slots) {
    if (slot.row != Slot::ended) set_bit(present.data(), slot.row - values.start);
  }
  values.present = present.data();
  return values;
}

inline uint64_t bytes_between(const Column& column, size_t start, size_t end) {
  return static_cast<uint64_t>(column.offsets.as<int32_t>()[end] - column.offsets.as<int32_t>()[start]);
}

LAKEKIT_INLINE uint64_t leaf_bytes(const Leaf& leaf, const Column& top, size_t start, size_t rows) {
  const Column* column = &top;
  size_t end = start + rows;
  for (size_t depth = 0; depth + 1 < leaf.steps.size() && start != end; ++depth) {
    if (leaf.steps[depth].list) {
      start = column->offsets.as<uint32_t>()[start];
      end = column->offsets.as<uint32_t>()[end];
    }
    column = &column->children[leaf.steps[depth + 1].child];
  }
  const uint64_t count = end - start;
  if (count == 0 || leaf.physical != pq::Physical::byte_array) return count * std::max<size_t>(leaf.width, 1);
  const Column* dictionary = column->dictionary.get();
  if (!dictionary) return count * sizeof(uint32_t) + bytes_between(*column, start, end);
  const size_t entries = dictionary->length;
  return count * (sizeof(uint32_t) + (entries == 0 ? 0 : bytes_between(*dictionary, 0, entries) / entries));
}

LAKEKIT_INLINE Result<Values> PageLevels::add(const Column& top, size_t start, size_t rows, Scratch& scratch) {
  return leaf_.steps.size() == 1 ? add_flat(top, start, rows, scratch) : add_nested(top, start, rows, scratch);
}

inline Result<Values> PageLevels::add_flat(const Column& column, size_t start, size_t rows, Scratch& scratch) {
  Values values{.column = &column, .start = start, .rows = rows, .count = rows};
  if (column.null_count == column.length) {
    values.count = 0;
  } else if (column.null_count != 0) {
    LAKEKIT_CHECK(scratch.present.reset(bytes_for_bits(rows)));
    scratch.present.data()[(rows - 1) / 8] = 0;
    copy_bits(column.validity.data(), start, scratch.present.data(), 0, rows);
    values.count = count_bits(scratch.present.data(), rows);
    if (values.count != rows) values.present = scratch.present.data();
  }
  if (leaf_.max_definition == 0) {
    if (values.count != rows) return forbidden_null(leaf_, 0);
  } else {
    const size_t used = definition_.size();
    LAKEKIT_CHECK(definition_.resize(bytes_for_bits(count_ + rows)));
    std::memset(definition_.data() + used, 0, definition_.size() - used);
    if (values.present) {
      copy_bits(values.present, 0, definition_.data(), count_, rows);
    } else {
      fill_bits(definition_.data(), count_, values.count, true);
    }
  }
  count_ += rows;
  values_ += values.count;
  return values;
}

inline Result<Values> PageLevels::add_nested(const Column& top, size_t start, size_t rows, Scratch& scratch) {
  Buffer& current = scratch.slots[0];
  LAKEKIT_CHECK(current.reset(uint64_t{rows} * sizeof(Slot)));
  for (size_t row = 0; row < rows; ++row) current.as<Slot>()[row] = {static_cast<uint32_t>(start + row), 0, 0};
  const Column* column = &top;
  uint8_t repetition = 0;
  for (size_t depth = 0; depth < leaf_.steps.size(); ++depth) {
    const PathStep step = leaf_.steps[depth];
    if (depth > 0) column = &column->children[step.child];
    if (!pass_nulls(*column, step.nullable, slots_in(current))) return forbidden_null(leaf_, depth);
    if (step.list) {
      LAKEKIT_CHECK(enter_lists(*column, ++repetition, slots_in(current), scratch.slots[1]));
      std::swap(current, scratch.slots[1]);
    }
  }

  const std::span<const Slot> slots = slots_in(current);
  LAKEKIT_TRY(uint8_t * definitions, extend(definition_, slots.size()));
  for (const Slot& slot : slots) *definitions++ = slot.definition;
  if (repetition > 0) {
    LAKEKIT_TRY(uint8_t * repetitions, extend(repetition_, slots.size()));
    for (const Slot& slot : slots) *repetitions++ = slot.repetition;
  }
  LAKEKIT_TRY(const Values values, values_reached(*column, slots, scratch.present));
  count_ += slots.size();
  values_ += values.count;
  return values;
}

inline Status PageLevels::encode(const Buffer& levels, uint8_t max_level, Buffer& out) const {
  const auto width = static_cast<unsigned>(std::bit_width(max_level));
  if (&levels == &definition_ && values_ == count_) return rle_encode_run(max_level, count_, width, out);
  if (leaf_.steps.size() == 1) return rle_encode_bits(levels.data(), count_, out);
  return rle_encode(levels.bytes(), width, out);
}

LAKEKIT_INLINE Status PageLevels::finish(pq::PageHeader& header, Buffer& out) {
  const size_t prefix = header.type == pq::PageType::data ? sizeof(uint32_t) : 0;
  const auto write = [&](const Buffer& levels, uint8_t max_level) -> Result<int32_t> {
    if (max_level == 0) return 0;
    const size_t start = out.size();
    LAKEKIT_CHECK(extend(out, prefix));
    LAKEKIT_CHECK(encode(levels, max_level, out));
    const auto size = static_cast<int32_t>(out.size() - start - prefix);
    if (prefix != 0) store(out.data() + start, size);
    return size;
  };
  LAKEKIT_TRY(header.repetition_bytes, write(repetition_, leaf_.max_repetition));
  LAKEKIT_TRY(header.definition_bytes, write(definition_, leaf_.max_definition));
  header.num_values = static_cast<int32_t>(count_);
  header.num_nulls = static_cast<int32_t>(nulls());
  repetition_.truncate(0);
  definition_.truncate(0);
  count_ = values_ = 0;
  return {};
}

}  // namespace lakekit::detail::pq_write
