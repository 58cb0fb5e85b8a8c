// Keeping new values by the place of their rows, and putting them there.
#pragma once

#include <algorithm>
#include <bit>
#include <numeric>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/ops/rows/keys.hpp"
#include "lakekit/detail/ops/rows/patches.hpp"

namespace lakekit::detail::rows {

inline constexpr size_t bytes_to_keep_window = 128;

/// Unlike `compare_rows`, it tells zeros of either sign apart, and so every pair of values that is stored differently.
inline bool identical(const Column& a, size_t a_row, const Column& b, size_t b_row) {
  if (a.type.layout() == Layout::none) return true;
  if (a.is_null(a_row) || b.is_null(b_row)) return a.is_null(a_row) == b.is_null(b_row);
  if (a.type.is_float()) {
    const size_t width = a.type.width();
    return std::memcmp(a.values.data() + a_row * width, b.values.data() + b_row * width, width) == 0;
  }
  if (a.children.empty()) return compare_rows(a, a_row, b, b_row) == 0;
  const auto [a_begin, a_end] = child_rows(a, a_row);
  const auto [b_begin, b_end] = child_rows(b, b_row);
  if (a_end - a_begin != b_end - b_begin) return false;
  for (size_t child = 0; child < a.children.size(); ++child) {
    for (size_t item = 0; item < a_end - a_begin; ++item) {
      if (!identical(a.children[child], a_begin + item, b.children[child], b_begin + item)) return false;
    }
  }
  return true;
}

/// For a column with `width` bytes for each row in `values`, as `fresh` has.
inline Result<Column> overwrite(Column column, size_t width, std::span<const uint32_t> rows, const Column& fresh) {
  LAKEKIT_TRY(column.values, Buffer::copy_of(column.values.bytes().first(column.length * width)));
  for (size_t at = 0; at < rows.size(); ++at) {
    std::copy_n(fresh.values.data() + at * width, width, column.values.data() + rows[at] * width);
  }
  if (column.null_count == 0 && fresh.null_count == 0) return column;
  LAKEKIT_TRY(Buffer validity, make_bitmap(column.length, true));
  if (column.null_count != 0) copy_bits(column.validity.data(), 0, validity.data(), 0, column.length);
  for (size_t at = 0; at < rows.size(); ++at) set_bit(validity.data(), rows[at], !fresh.is_null(at));
  column.null_count = column.length - count_bits(validity.data(), column.length);
  column.validity = std::move(validity);
  return column;
}

/// The new values join the dictionary, which spares the writer from looking up all the others.
inline Result<Column> overwrite_indices(Column column, std::span<const uint32_t> rows, const Column& fresh) {
  ColumnBuilder entries(column.type);
  entries.append_rows(*column.dictionary, 0, column.dictionary->length);
  entries.append_rows(fresh, 0, fresh.length);
  LAKEKIT_TRY(Column dictionary, entries.finish());
  dictionary.null_count = 0;  // no row refers to those entries
  LAKEKIT_TRY(Column indices, zeros_like(fresh, TypeId::int32));
  for (size_t at = 0; at < fresh.length; ++at) {
    if (!fresh.is_null(at)) indices.values.as<int32_t>()[at] = static_cast<int32_t>(column.dictionary->length + at);
  }
  column.dictionary = std::make_shared<const Column>(std::move(dictionary));
  return overwrite(std::move(column), sizeof(int32_t), rows, indices);
}

/// `column` with the values of `fresh`, which has no dictionary, in some of its `rows`, which ascend.
inline Result<Column> patched(const Column& column, std::span<const uint32_t> rows, const Column& fresh) {
  if (is_numeric_layout(column.type.layout())) return overwrite(column, column.type.width(), rows, fresh);
  if (column.dictionary && column.dictionary->length < column.length) return overwrite_indices(column, rows, fresh);
  LAKEKIT_TRY(const Column plain, without_dictionaries(column));
  ColumnBuilder merged(column.type);
  size_t done = 0;
  for (size_t at = 0; at < rows.size();) {
    size_t run = 1;
    while (at + run < rows.size() && rows[at + run] == rows[at] + run) ++run;
    merged.append_rows(plain, done, rows[at] - done);
    merged.append_rows(fresh, at, run);
    done = rows[at] + run;
    at += run;
  }
  merged.append_rows(plain, done, plain.length - done);
  return merged.finish();
}

LAKEKIT_INLINE Patches::Patches(const delta::TableLocation& table, std::vector<size_t> columns)
    : columns_(std::move(columns)),
      window_bytes_(memory_share(8 << 20, 128)),
      buckets_(table.storage, table.path, memory_share(128 << 20, 16)) {}

inline Batch Patches::patch_of(const Batch& rows, Column positions) const {
  std::vector<Column> columns = project(rows, columns_).columns;
  columns.push_back(std::move(positions));
  return unnamed_batch(std::move(columns));
}

LAKEKIT_INLINE Status Patches::add(const Batch& rows, std::span<const Origin> origins, std::vector<uint32_t>& chosen) {
  if (chosen.empty()) return {};
  LAKEKIT_TRY(Column positions, zeros_like({.length = rows.rows}, TypeId::int64));
  for (size_t row = 0; row < rows.rows; ++row) positions.values.as<uint64_t>()[row] = origins[row].row;
  Batch patch = patch_of(rows, std::move(positions));
  schema_ = patch.schema;
  const size_t fitting = rows_within(patch, window_bytes_);
  if (window_rows_ == 0) window_rows_ = std::bit_floor(std::min<size_t>(fitting, 1 << 16));
  const size_t most_windows = memory_share(64 << 20, 32) / bytes_to_keep_window;
  std::vector<uint32_t> taken;
  std::vector<uint32_t> buckets;
  for (const uint32_t row : chosen) {
    const WindowEnd end = {origins[row].file, (origins[row].row | (window_rows_ - 1)) + 1};
    auto window = windows_.find(end);
    if (window == windows_.end() && windows_.size() < most_windows) {
      LAKEKIT_CHECK(memory_.grow(bytes_to_keep_window));
      window = windows_.emplace(end, Window{static_cast<uint32_t>(windows_.size())}).first;
    }
    const bool fits = window != windows_.end() && window->second.bytes < 2 * uint64_t{window_bytes_};
    if (!fits) continue;
    taken.push_back(row);
    window->second.bytes += window_bytes_ / fitting;
    buckets.push_back(window->second.bucket);
  }
  chosen = taken;
  if (taken.size() != patch.rows) {
    LAKEKIT_TRY(patch, take(patch, taken));
  }
  return buckets_.add(patch, buckets);
}

LAKEKIT_INLINE Status Patches::append(const Batch& rows, uint32_t file, const Column& positions) {
  const Batch patch = patch_of(rows, positions);
  schema_ = patch.schema;
  Window window = {static_cast<uint32_t>(windows_.size())};
  if (const auto last = windows_.rbegin();
      last != windows_.rend() && last->first.first == file && last->second.bytes < window_bytes_ / 8) {
    window = last->second;
    windows_.erase(WindowEnd(last->first));
  }
  window.bytes += uint64_t{window_bytes_} * patch.rows / rows_within(patch, window_bytes_);
  windows_.emplace(WindowEnd(file, positions.values.as<uint64_t>()[patch.rows - 1] + 1), window);
  return buckets_.add(patch, std::vector<uint32_t>(patch.rows, window.bucket));
}

/// Loads the file's first window that ends after `position`. False if there is none.
inline Result<bool> Patches::load(uint32_t file, uint64_t position) {
  const auto window = windows_.upper_bound({file, position});
  if (window == windows_.end() || window->first.first != file) return false;
  if (window->first == loaded_end_) return true;
  loaded_ = {};
  BatchBuilder gathered(schema_);
  LAKEKIT_CHECK(buckets_.read(window->second.bucket, [&](const Batch& rows) {
    gathered.append_rows(rows, 0, rows.rows);
    return Status();
  }));
  LAKEKIT_TRY(loaded_, gathered.finish());
  loaded_end_ = window->first;
  const uint64_t* const positions = loaded_.columns.back().values.as<uint64_t>();
  if (std::is_sorted(positions, positions + loaded_.rows)) return true;
  std::vector<uint32_t> order(loaded_.rows);
  std::iota(order.begin(), order.end(), 0u);
  std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return positions[a] < positions[b]; });
  LAKEKIT_TRY(loaded_, take(loaded_, order));
  return true;
}

inline std::span<const uint64_t> Patches::loaded_between(uint64_t begin, uint64_t end) const {
  const uint64_t* const positions = loaded_.columns.back().values.as<uint64_t>();
  return {std::lower_bound(positions, positions + loaded_.rows, begin),
          std::lower_bound(positions, positions + loaded_.rows, end)};
}

inline size_t Patches::index_of(std::span<const uint64_t> loaded) const {
  return static_cast<size_t>(loaded.data() - loaded_.columns.back().values.as<uint64_t>());
}

LAKEKIT_INLINE Result<std::vector<size_t>> Patches::changed_columns(uint32_t file, const writing::SourceFile& source,
                                                                    size_t group) {
  std::vector<size_t> same = columns_;
  const uint64_t end = source.start_of(group + 1);
  // A column that changes nearly always shows it in the first few rows, and is not read any further.
  size_t step = 16;
  for (uint64_t from = source.start_of(group); from < end && !same.empty();
       step = std::min<size_t>(step * 16, 1 << 20)) {
    LAKEKIT_TRY(const bool more, load(file, from));
    if (!more) break;
    const std::span<const uint64_t> left = loaded_between(from, end);
    from = left.size() > step ? left[step] : loaded_end_.second;
    RoaringBitmap wanted;
    for (const uint64_t position : left.first(std::min(left.size(), step))) wanted.add(position);
    size_t first = index_of(left);
    LAKEKIT_CHECK(
        source.read(std::move(wanted), std::vector(same), [&](const Batch& stored, std::span<const uint64_t>) {
          std::erase_if(same, [&](size_t column) {
            const auto at = std::lower_bound(columns_.begin(), columns_.end(), column) - columns_.begin();
            const Column& fresh = loaded_.columns[static_cast<size_t>(at)];
            size_t row = 0;
            while (row < stored.rows && identical(stored.columns[column], row, fresh, first + row)) ++row;
            return row < stored.rows;
          });
          first += stored.rows;
          return Status();
        }));
  }
  std::vector<size_t> changed;
  std::set_difference(columns_.begin(), columns_.end(), same.begin(), same.end(), std::back_inserter(changed));
  return changed;
}

LAKEKIT_INLINE Status Patches::apply(uint32_t file, const Batch& rows, std::span<const uint64_t> positions,
                                     std::span<const size_t> wanted, const writing::TakeRows& take) {
  std::vector<uint32_t> places;
  for (size_t start = 0; start < rows.rows;) {
    LAKEKIT_TRY(const bool more, load(file, positions[start]));
    std::span<const uint64_t> part = positions.subspan(start);
    if (more) part = {part.begin(), std::lower_bound(part.begin(), part.end(), loaded_end_.second)};
    Batch out = rows;
    out.rows = part.size();
    for (Column& column : out.columns) {
      if (column.length == 0 || out.rows == rows.rows) continue;
      LAKEKIT_TRY(column, slice(column, start, out.rows));
    }
    start += out.rows;

    const auto patches = more ? loaded_between(part.front(), part.back() + 1) : std::span<const uint64_t>();
    const bool whole = patches.size() == out.rows;
    places.clear();
    for (auto place = part.begin(); !whole && places.size() < patches.size();) {
      place = std::lower_bound(place, part.end(), patches[places.size()]);
      places.push_back(static_cast<uint32_t>(place - part.begin()));
    }
    for (size_t at = 0; !patches.empty() && at < columns_.size(); ++at) {
      if (!std::binary_search(wanted.begin(), wanted.end(), columns_[at])) continue;
      Column& column = out.columns[columns_[at]];
      LAKEKIT_TRY(const Column fresh, slice(loaded_.columns[at], index_of(patches), patches.size()));
      LAKEKIT_TRY(column, whole ? fresh : patched(column, places, fresh));
    }
    LAKEKIT_CHECK(take(out, part));
  }
  return {};
}

}  // namespace lakekit::detail::rows
