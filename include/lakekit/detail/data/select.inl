// Picking, repeating and comparing rows.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/data/select.hpp"

namespace lakekit::detail {
namespace select {

using Rows = std::span<const uint32_t>;

template <class T>
void gather(const uint8_t* from, Rows rows, uint8_t* to) {
  for (size_t index = 0; index < rows.size(); ++index) {
    store(to + index * sizeof(T), load<T>(from + size_t{rows[index]} * sizeof(T)));
  }
}

inline Result<Buffer> take_fixed(const Buffer& values, size_t width, Rows rows) {
  LAKEKIT_TRY(Buffer out, Buffer::allocate(uint64_t{rows.size()} * width));
  if (width == 8) {
    gather<uint64_t>(values.data(), rows, out.data());
  } else if (width == 4) {
    gather<uint32_t>(values.data(), rows, out.data());
  } else if (width == 16) {
    gather<Int128>(values.data(), rows, out.data());
  } else {
    uint8_t* to = out.data();
    for (const uint32_t row : rows) to = std::copy_n(values.data() + row * width, width, to);
  }
  return out;
}

inline Result<Buffer> take_bits(const Buffer& bits, Rows rows) {
  LAKEKIT_TRY(Buffer out, Buffer::allocate(bytes_for_bits(rows.size())));
  for (size_t start = 0; start < rows.size(); start += 64) {
    uint64_t word = 0;
    const size_t count = std::min<size_t>(64, rows.size() - start);
    for (size_t bit = 0; bit < count; ++bit) word |= uint64_t{get_bit(bits.data(), rows[start + bit])} << bit;
    store(out.data() + start / 8, word);
  }
  return out;
}

// Sets `out.offsets` for the rows, and gives their total length.
inline Result<size_t> take_offsets(const Column& column, Rows rows, Column& out) {
  LAKEKIT_TRY(out.offsets, Buffer::allocate((uint64_t{rows.size()} + 1) * 4));
  const int32_t* from = column.offsets.as<int32_t>();
  int32_t* to = out.offsets.as<int32_t>();
  int64_t total = 0;
  *to++ = 0;
  for (const uint32_t row : rows) {
    total += from[row + 1] - from[row];
    *to++ = static_cast<int32_t>(total);
  }
  if (total > INT32_MAX) return batch_too_large();
  return static_cast<size_t>(total);
}

inline Status take_bytes(const Column& column, Rows rows, Column& out) {
  LAKEKIT_TRY(const size_t total, take_offsets(column, rows, out));
  LAKEKIT_TRY(out.values, Buffer::allocate(total));
  const int32_t* offsets = column.offsets.as<int32_t>();
  const size_t short_size = column.values.padded() ? 32 : 0;
  uint8_t* to = out.values.data();
  for (const uint32_t row : rows) {
    const uint8_t* from = column.values.data() + offsets[row];
    const auto size = static_cast<size_t>(offsets[row + 1] - offsets[row]);
    if (size < short_size) {
      std::memcpy(to, from, 32);  // a fixed size needs no call; both sides have padding
    } else {
      std::copy_n(from, size, to);
    }
    to += size;
  }
  return {};
}

inline Status take_lists(const Column& column, Rows rows, Column& out) {
  LAKEKIT_TRY(const size_t total, take_offsets(column, rows, out));
  LAKEKIT_TRY(Buffer items, Buffer::allocate(uint64_t{total} * 4));
  const int32_t* offsets = column.offsets.as<int32_t>();
  int32_t* to = items.as<int32_t>();
  for (const uint32_t row : rows) {
    for (int32_t item = offsets[row]; item < offsets[row + 1]; ++item) *to++ = item;
  }
  LAKEKIT_TRY(out.children.emplace_back(), take(column.children[0], {items.as<uint32_t>(), total}));
  return {};
}

inline Result<Buffer> set_rows(const uint8_t* keep, size_t count) {
  LAKEKIT_TRY(Buffer rows, Buffer::allocate(uint64_t{count_bits(keep, count)} * 4));
  uint32_t* to = rows.as<uint32_t>();
  for_each_set_bit(keep, count, [&to](size_t row) { *to++ = static_cast<uint32_t>(row); });
  return rows;
}

template <class Rowset>
Result<Rowset> filter_rows(const Rowset& from, size_t count, const uint8_t* keep) {
  if (count_bits(keep, count) == count) return from;
  LAKEKIT_TRY(const Buffer rows, set_rows(keep, count));
  return take(from, {rows.as<uint32_t>(), rows.size() / 4});
}

}  // namespace select

LAKEKIT_INLINE Result<Column> take(const Column& column, std::span<const uint32_t> rows) {
  Column out{.type = column.type, .length = rows.size(), .dictionary = column.dictionary};
  if (column.type.layout() == Layout::none) return repeat(Value(), rows.size());
  if (column.null_count != 0) {
    LAKEKIT_TRY(out.validity, select::take_bits(column.validity, rows));
    out.null_count = rows.size() - count_bits(out.validity.data(), rows.size());
  }
  if (column.dictionary || column.type.width() != 0) {
    LAKEKIT_TRY(out.values, select::take_fixed(column.values, column.dictionary ? 4 : column.type.width(), rows));
  } else if (column.type.layout() == Layout::bits) {
    LAKEKIT_TRY(out.values, select::take_bits(column.values, rows));
  } else if (column.type.layout() == Layout::bytes) {
    LAKEKIT_CHECK(select::take_bytes(column, rows, out));
  } else if (column.type.layout() == Layout::list) {
    LAKEKIT_CHECK(select::take_lists(column, rows, out));
  } else {
    for (const Column& child : column.children) {
      LAKEKIT_TRY(out.children.emplace_back(), take(child, rows));
    }
  }
  return out;
}

LAKEKIT_INLINE Result<Batch> take(const Batch& batch, std::span<const uint32_t> rows) {
  Batch out{.schema = batch.schema, .rows = rows.size()};
  out.columns.reserve(batch.columns.size());
  for (const Column& column : batch.columns) {
    LAKEKIT_TRY(out.columns.emplace_back(), take(column, rows));
  }
  return out;
}

LAKEKIT_INLINE Result<Column> filter(const Column& column, const uint8_t* keep) {
  return select::filter_rows(column, column.length, keep);
}

LAKEKIT_INLINE Result<Batch> filter(const Batch& batch, const uint8_t* keep) {
  return select::filter_rows(batch, batch.rows, keep);
}

LAKEKIT_INLINE Result<Buffer> slice_bits(const Buffer& bits, size_t start, size_t count) {
  if (start % 8 == 0) return bits.slice(start / 8, bytes_for_bits(count));
  LAKEKIT_TRY(Buffer out, Buffer::allocate(bytes_for_bits(count)));
  out.data()[count / 8] = 0;
  copy_bits(bits.data(), start, out.data(), 0, count);
  return out;
}

LAKEKIT_INLINE Result<Column> slice(const Column& column, size_t start, size_t count) {
  if (count == column.length) return column;
  if (column.type.layout() == Layout::none) return repeat(Value(), count);
  Column out = column;
  out.length = count;
  if (column.null_count != 0) {
    LAKEKIT_TRY(out.validity, slice_bits(column.validity, start, count));
    out.null_count = count - count_bits(out.validity.data(), count);
  }
  if (const size_t width = column.dictionary ? 4 : column.type.width(); width != 0) {
    out.values = column.values.slice(start * width, count * width);
  } else if (column.type.layout() == Layout::bits) {
    LAKEKIT_TRY(out.values, slice_bits(column.values, start, count));
  } else if (column.type.layout() == Layout::bytes || column.type.layout() == Layout::list) {
    out.offsets = column.offsets.slice(start * 4, (count + 1) * 4);
  } else {
    for (Column& child : out.children) {
      LAKEKIT_TRY(child, slice(child, start, count));
    }
  }
  return out;
}

LAKEKIT_INLINE Result<Batch> slice(const Batch& batch, size_t start, size_t count) {
  Batch out{.schema = batch.schema, .rows = count};
  out.columns.reserve(batch.columns.size());
  for (const Column& column : batch.columns) {
    LAKEKIT_TRY(out.columns.emplace_back(), slice(column, start, count));
  }
  return out;
}

LAKEKIT_INLINE Result<Column> repeat(const Value& value, size_t count) {
  ColumnBuilder builder(value.type());
  if (value.is_null()) {
    builder.append_nulls(count);
    return builder.finish();
  }
  builder.append_value(value);
  LAKEKIT_TRY(Column one, builder.finish());
  LAKEKIT_TRY(Buffer zeros, Buffer::allocate(uint64_t{count} * 4));
  std::memset(zeros.data(), 0, zeros.size());
  if (value.type().layout() != Layout::bytes) return take(one, {zeros.as<uint32_t>(), count});
  return Column{.type = value.type(),
                .length = count,
                .values = std::move(zeros),
                .dictionary = std::make_shared<const Column>(std::move(one))};
}

LAKEKIT_INLINE Result<Column> without_dictionaries(const Column& column) {
  if (column.dictionary) {
    if (column.null_count == column.length) return repeat(Value::null(column.type), column.length);
    LAKEKIT_TRY(Column out, take(*column.dictionary, {column.values.as<uint32_t>(), column.length}));
    out.type = column.type;
    out.null_count = column.null_count;
    out.validity = column.validity;
    return out;
  }
  Column out = column;
  for (Column& child : out.children) {
    LAKEKIT_TRY(child, without_dictionaries(child));
  }
  return out;
}

LAKEKIT_INLINE Result<Column> field_of(const Column& structure, size_t index) {
  return null_unless(structure.children[index], structure.null_count != 0 ? structure.validity.data() : nullptr);
}

LAKEKIT_INLINE Batch project(const Batch& batch, std::span<const size_t> indices) {
  std::vector<Field> fields;
  std::vector<Column> columns;
  for (const size_t index : indices) {
    fields.push_back(batch.schema[index]);
    columns.push_back(batch.columns[index]);
  }
  return {.schema = std::move(fields), .columns = std::move(columns), .rows = batch.rows};
}

LAKEKIT_INLINE void drop_buffers(std::vector<Column>& columns) {
  for (Column& column : columns) {
    column.validity = column.offsets = column.values = {};
    drop_buffers(column.children);
  }
}

LAKEKIT_INLINE Result<Batch> read_all(BatchSource& source) {
  BatchBuilder builder(source.schema());
  while (true) {
    Result<const Batch*> batch = source.next();
    if (!batch && batch.error().code() != Errc::widened) return std::move(batch).error();
    if (!batch) {
      builder = BatchBuilder(source.schema());
    } else if (*batch) {
      builder.append_rows(**batch, 0, (*batch)->rows);
    } else {
      return builder.finish();
    }
  }
}

LAKEKIT_INLINE size_t byte_size(const Column& column) {
  size_t total = column.null_count == 0 ? 0 : bytes_for_bits(column.length);
  if (column.dictionary) return total + column.length * 4 + byte_size(*column.dictionary);
  if (column.type.layout() == Layout::bits) return total + bytes_for_bits(column.length);
  if (column.type.layout() == Layout::bytes && column.length != 0) {
    const int32_t* offsets = column.offsets.as<int32_t>();
    total += static_cast<size_t>(offsets[column.length] - offsets[0]);
  }
  for (const Column& child : column.children) total += byte_size(child);
  return total + column.length * (column.offsets.empty() ? column.type.width() : 4);
}

LAKEKIT_INLINE size_t byte_size(const Batch& batch) {
  size_t total = 0;
  for (const Column& column : batch.columns) total += byte_size(column);
  return total;
}

LAKEKIT_INLINE int compare_rows(const Column& a, size_t a_row, const Column& b, size_t b_row) {
  const Layout layout = a.type.layout();
  if (layout == Layout::none) return 0;
  if (a.is_null(a_row) || b.is_null(b_row)) return b.is_null(b_row) - a.is_null(a_row);
  if (layout == Layout::bytes || layout == Layout::fixed) return a.bytes_at(a_row).compare(b.bytes_at(b_row));
  if (!is_numeric_layout(layout)) return compare(a.value_at(a_row), b.value_at(b_row));
  return visit_numeric(layout, [&]<class T>(T) -> int {
    const T left = a.values.as<T>()[a_row];
    const T right = b.values.as<T>()[b_row];
    if constexpr (std::floating_point<T>) return compare_reals(left, right);
    return (left > right) - (left < right);
  });
}

LAKEKIT_INLINE Result<std::vector<RowRange>> group_rows(std::span<const uint32_t> ids, Buffer& rows,
                                                        std::vector<uint32_t>& counts) {
  LAKEKIT_CHECK(rows.reset(ids.size_bytes()));
  if (ids.empty()) return std::vector<RowRange>();
  const auto bounds = simd::min_max(ids.data(), ids.size());
  counts.assign(size_t{bounds.max - bounds.min} + 1, 0);
  for (const uint32_t id : ids) ++counts[id - bounds.min];
  std::vector<RowRange> ranges;
  uint32_t start = 0;
  for (uint32_t index = 0; index < counts.size(); ++index) {
    if (counts[index] > 0) ranges.push_back({bounds.min + index, start, counts[index]});
    start += std::exchange(counts[index], start);
  }
  for (uint32_t row = 0; row < ids.size(); ++row) rows.as<uint32_t>()[counts[ids[row] - bounds.min]++] = row;
  return ranges;
}

/// The size of the rows once their dictionaries are decoded.
inline uint64_t decoded_size(const Column& column) {
  if (const Column* dictionary = column.dictionary.get()) {
    return uint64_t{column.length} * (byte_size(*dictionary) / std::max<size_t>(dictionary->length, 1));
  }
  if (column.children.empty()) return byte_size(column);
  uint64_t size = column.offsets.size();
  for (const Column& child : column.children) size += decoded_size(child);
  return size;
}

LAKEKIT_INLINE size_t rows_within(const Batch& rows, size_t bytes) {
  uint64_t size = 0;
  for (const Column& column : rows.columns) size += decoded_size(column);
  return static_cast<size_t>(bytes / (size / std::max<size_t>(rows.rows, 1) + 1) + 1);
}

}  // namespace lakekit::detail
