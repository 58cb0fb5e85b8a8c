// Repetition and definition levels. The work follows the lists and the nulls, not the values.
#pragma once

#include <algorithm>
#include <bit>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/integers/rle.hpp"
#include "lakekit/detail/codec/simd/portable.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/parquet/write/levels.hpp"

namespace lakekit::detail::pq_write {

/// Turns a range of a list column's rows into that of their elements.
inline void enter_lists(const Column& column, size_t& start, size_t& end) {
  if (start == end) return;
  start = column.offsets.as<uint32_t>()[start];
  end = column.offsets.as<uint32_t>()[end];
}

inline bool null_at(const Column& column, size_t row) {
  return column.null_count == column.length || column.is_null(row);
}

/// Bit `i` says that row `start + i` is null. Only the lowest 56 bits count.
inline uint64_t nulls_from(const Column& column, size_t start) {
  if (column.null_count == column.length) return UINT64_MAX;
  return ~bits_from(column.validity.data(), column.length, start);
}

inline uint64_t bytes_between(const Column& column, size_t start, size_t end) {
  return static_cast<uint64_t>(column.offsets.as<int32_t>()[end] - column.offsets.as<int32_t>()[start]);
}

LAKEKIT_INLINE uint64_t leaf_bytes(const Leaf& leaf, const Column& top, size_t start, size_t rows, bool expanded) {
  const Column* column = &top;
  size_t end = start + rows;
  for (size_t depth = 0; depth + 1 < leaf.steps.size(); ++depth) {
    if (leaf.steps[depth].list) enter_lists(*column, start, end);
    if (start == end) return 0;
    column = &column->children[leaf.steps[depth + 1].child];
  }
  const uint64_t count = end - start;
  if (count == 0 || leaf.physical != pq::Physical::byte_array) return count * std::max<size_t>(leaf.width, 1);
  uint64_t bytes = count * sizeof(uint32_t);
  const Column* dictionary = column->dictionary.get();
  if (!dictionary) return bytes + bytes_between(*column, start, end);
  const size_t entries = dictionary->length;
  if (entries == 0) return bytes;
  if (!expanded) return bytes + count * (bytes_between(*dictionary, 0, entries) / entries);
  for (size_t row = start; row < end; ++row) {
    const size_t entry = std::min<size_t>(column->values.as<uint32_t>()[row], entries - 1);  // a null's may be anything
    bytes += bytes_between(*dictionary, entry, entry + 1);
  }
  return bytes;
}

LAKEKIT_INLINE PackedLevels::PackedLevels(unsigned greatest)
    : greatest_(greatest), width_(static_cast<unsigned>(std::bit_width(greatest))) {}

inline Status PackedLevels::reserve(uint64_t count) {
  const size_t held = differences_.size();
  const uint64_t needed = (count * width_ / 64 + 2) * sizeof(uint64_t);
  if (needed <= held || width_ == 0) return {};
  LAKEKIT_CHECK(differences_.resize(needed * 2));
  std::memset(differences_.data() + held, 0, differences_.size() - held);
  return {};
}

inline void PackedLevels::set_each(size_t slot, uint64_t which, unsigned level) {
  if (width_ == 1) return flip(slot, which);
  for (; which != 0; which &= which - 1) set(slot + static_cast<size_t>(std::countr_zero(which)), level);
}

inline Status PackedLevels::finish(size_t count, Buffer& out) {
  // The greatest level, over and over, repeats itself every `width_` words.
  uint64_t greatest[8];
  simd::BitAppender pattern(reinterpret_cast<uint8_t*>(greatest));
  for (unsigned level = 0; level < 64; ++level) pattern.put(greatest_, width_);
  uint64_t* const words = differences_.as<uint64_t>();
  const auto used = static_cast<size_t>(uint64_t{count} * width_ / 64 + 1);
  for (size_t phase = 0; phase < width_; ++phase) {
    for (size_t word = phase; word < used; word += width_) words[word] ^= greatest[phase];
  }
  Status encoded = rle_encode_packed(differences_.data(), count, width_, out);
  std::memset(words, 0, used * sizeof(uint64_t));
  return encoded;
}

/// The columns of one batch from the top down to the leaf.
struct PageLevels::Path {
  struct Node {
    const Column* column;
    unsigned definition;  // of a null here
    PathStep step;
  };

  Node nodes[max_type_depth + 1];
  size_t size = 0;
  size_t elements = 0;  // the first node below the last list
  bool null_elements = false;
  size_t refused = 0;          // the node that holds a null and may not
  size_t first_row = 0;        // of the leaf
  uint8_t* present = nullptr;  // a bit for each row of the leaf, with a word to spare
  bool all_present = true;

  /// A null list may still span rows of the leaf, which are not values.
  void hide(size_t depth, size_t start, size_t end) {
    for (; depth < elements; ++depth) {
      if (nodes[depth].step.list) enter_lists(*nodes[depth].column, start, end);
    }
    if (start == end) return;
    fill_bits(present, start - first_row, end - start, false);
    all_present = false;
  }
};

LAKEKIT_INLINE Result<Values> PageLevels::add(const Column& top, size_t start, size_t rows, Scratch& scratch) {
  Path path;
  const Column* column = &top;
  size_t first = start;
  size_t end = start + rows;
  uint64_t most_levels = uint64_t{count_} + rows;
  unsigned definition = 0;
  for (const PathStep step : leaf_.steps) {
    if (path.size > 0) column = &column->children[step.child];
    path.nodes[path.size++] = {column, definition, step};
    path.null_elements = !step.list && (path.null_elements || column->null_count != 0);
    definition += unsigned{step.nullable} + step.list;
    if (!step.list) continue;
    path.elements = path.size;
    enter_lists(*column, first, end);
    most_levels += end - first;
    if (first == end) break;  // the columns below may be bare
  }
  Values values{.column = column, .start = first, .rows = end - first, .count = end - first};
  LAKEKIT_CHECK(repetition_.reserve(most_levels));
  LAKEKIT_CHECK(definition_.reserve(most_levels));
  LAKEKIT_CHECK(scratch.present.reset(bytes_for_bits(values.rows)));
  path.first_row = first;
  path.present = scratch.present.data();
  std::memset(path.present, 0xff, scratch.present.size());

  if (!(path.elements == 0 ? add_elements(path, first, end) : add_lists(path, 0, 0, start, start + rows))) {
    return fail(Errc::invalid_data, "column ", quote(join(std::span(leaf_.names).first(path.refused + 1), ".")),
                " holds a null, but is declared not null");
  }
  if (!path.all_present) {
    values.present = path.present;
    values.count = count_bits(path.present, values.rows);
  }
  values_ += values.count;
  return values;
}

/// Adds rows of the columns from `depth` to the next list, which `repetition` lists lie above. The level that starts
/// the first row is the caller's to set. False at a null where none may be.
inline bool PageLevels::add_lists(Path& path, size_t depth, unsigned repetition, size_t start, size_t end) {
  size_t list = depth;
  while (!path.nodes[list].step.list) ++list;
  const Path::Node& node = path.nodes[list];
  const uint32_t* const offsets = node.column->offsets.as<uint32_t>();
  for (size_t row = start; row < end; ++row) {
    if (row != start || depth == 0) repetition_.set(count_, repetition);
    size_t reached = depth;
    while (reached <= list && !null_at(*path.nodes[reached].column, row)) ++reached;
    const size_t first = offsets[row];
    const size_t last = offsets[row + 1];
    if (reached <= list) {
      path.refused = reached;
      if (!path.nodes[reached].step.nullable) return false;
      definition_.set(count_++, path.nodes[reached].definition);
      if (first != last) path.hide(list + 1, first, last);
    } else if (first == last) {
      definition_.set(count_++, node.definition + node.step.nullable);
    } else if (list + 1 < path.elements) {
      if (!add_lists(path, list + 1, repetition + 1, first, last)) return false;
    } else if (!path.null_elements) {
      count_ += last - first;
    } else if (!add_elements(path, first, last)) {
      return false;
    }
  }
  return true;
}

/// Adds rows of the columns below the last list, a word of their bitmaps at a time.
inline bool PageLevels::add_elements(Path& path, size_t start, size_t end) {
  constexpr size_t step = 56;  // what one load yields at any bit offset
  for (size_t row = start; row < end && path.null_elements; row += step) {
    const uint64_t rows = (uint64_t{1} << std::min(step, end - row)) - 1;
    uint64_t ended = 0;
    for (size_t depth = path.elements; depth < path.size; ++depth) {
      const Path::Node& node = path.nodes[depth];
      const uint64_t nulls = node.column->null_count == 0 ? 0 : nulls_from(*node.column, row) & rows & ~ended;
      if (nulls == 0) continue;
      path.refused = depth;
      if (!node.step.nullable) return false;
      definition_.set_each(count_ + (row - start), nulls, node.definition);
      ended |= nulls;
      path.all_present = false;
    }
    const size_t bit = row - path.first_row;
    store(path.present + bit / 8, load<uint64_t>(path.present + bit / 8) & ~(ended << bit % 8));
  }
  count_ += end - start;
  return true;
}

LAKEKIT_INLINE Status PageLevels::finish(pq::PageHeader& header, Buffer& out) {
  const size_t prefix = header.type == pq::PageType::data ? sizeof(uint32_t) : 0;
  for (PackedLevels* levels : {&repetition_, &definition_}) {
    if (levels->width() == 0) continue;
    const size_t start = out.size();
    LAKEKIT_CHECK(extend(out, prefix));
    const bool one_run = levels == &definition_ && values_ == count_;
    LAKEKIT_CHECK(one_run ? rle_encode_run(leaf_.max_definition, count_, levels->width(), out)
                          : levels->finish(count_, out));
    const auto size = static_cast<int32_t>(out.size() - start - prefix);
    if (prefix != 0) store(out.data() + start, size);
    (levels == &definition_ ? header.definition_bytes : header.repetition_bytes) = size;
  }
  header.num_values = static_cast<int32_t>(count_);
  header.num_nulls = static_cast<int32_t>(nulls());
  count_ = values_ = 0;
  return {};
}

}  // namespace lakekit::detail::pq_write
