// Building columns and batches a value at a time.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/data/select.hpp"

namespace lakekit {
namespace detail {

/// True if the same bytes are the same number, or the same children, in both types. A plain integer counts any ticks.
inline bool stored_alike(const Type& given, const Type& wanted) {
  return given.layout() == wanted.layout() && given.width() == wanted.width() && given.scale() == wanted.scale() &&
         (given.is_integer() || given.unit() == wanted.unit()) && given.fields().size() == wanted.fields().size();
}

}  // namespace detail

LAKEKIT_INLINE bool ColumnBuilder::Growing::grow(size_t bytes, Status& status) {
  if (!status) return false;
  const uint64_t needed = uint64_t{used} + bytes + 1;
  if (room == 0) {
    // The last batch's size is the best guess at this one's, and its memory may be free again.
    status = buffer.reset(std::max<uint64_t>({needed, buffer.size(), 64}));
  } else {
    buffer.truncate(used);
    status = buffer.resize(std::max(needed, uint64_t{room} + (room < (1 << 20) ? room : room / 2)));
  }
  room = status ? buffer.size() : used;
  return static_cast<bool>(status);
}

LAKEKIT_INLINE Buffer ColumnBuilder::Growing::take() {
  return std::exchange(room, 0) == 0 ? Buffer() : buffer.slice(0, std::exchange(used, 0));
}

LAKEKIT_INLINE ColumnBuilder::ColumnBuilder(Type type) : type_(std::move(type)) {
  for (const Field& field : type_.fields()) children_.emplace_back(field.type);
}

LAKEKIT_INLINE size_t ColumnBuilder::byte_size() const {
  size_t total = validity_.used + offsets_.used + values_.used;
  for (const ColumnBuilder& child : children_) total += child.byte_size();
  return total;
}

LAKEKIT_INLINE uint8_t* ColumnBuilder::extend_bitmap(Growing& bitmap, size_t bits) {
  const size_t missing = detail::bytes_for_bits(bits) - bitmap.used;
  uint8_t* added = bitmap.extend(missing, status_);
  if (!added) return nullptr;
  if (missing != 0) std::memset(added, 0, missing);
  return bitmap.buffer.data();
}

// The bitmap is made only when the first null comes.
LAKEKIT_INLINE void ColumnBuilder::mark_rows(size_t count, bool valid) {
  uint8_t* bits = extend_bitmap(validity_, length_ + count);
  if (!bits) return;
  if (null_count_ == 0) detail::fill_bits(bits, 0, length_, true);
  if (valid) count == 1 ? detail::set_bit(bits, length_) : detail::fill_bits(bits, length_, count, true);
}

LAKEKIT_INLINE void ColumnBuilder::append_offset(size_t end, size_t repeats) {
  if (end > INT32_MAX && status_) status_ = detail::batch_too_large();
  const size_t leading_zero = offsets_.used == 0;
  uint8_t* slots = offsets_.extend((leading_zero + repeats) * 4, status_);
  if (!slots) return;
  if (leading_zero) detail::store<int32_t>(slots, 0);
  std::fill_n(reinterpret_cast<int32_t*>(slots) + leading_zero, repeats, static_cast<int32_t>(end));
}

// Rows of zeros and empty strings, which is what lies under a null.
LAKEKIT_INLINE void ColumnBuilder::append_blanks(size_t count) {
  if (type_.layout() == Layout::bits) {
    extend_bitmap(values_, length_ + count);
  } else if (type_.layout() == Layout::bytes) {
    append_offset(values_.used, count);
  } else if (type_.layout() == Layout::list) {
    append_offset(children_[0].size(), count);
  } else if (type_.layout() == Layout::structure) {
    for (ColumnBuilder& child : children_) child.append_nulls(count);
  } else if (uint8_t* slots = values_.extend(count * type_.width(), status_)) {
    std::memset(slots, 0, count * type_.width());
  }
}

LAKEKIT_INLINE void ColumnBuilder::append_nulls(size_t count) {
  if (count == 0) return;
  append_blanks(count);
  mark_rows(count, false);
  null_count_ += count;
  length_ += count;
}

LAKEKIT_INLINE void ColumnBuilder::append_bool(bool value) {
  if (uint8_t* bits = extend_bitmap(values_, length_ + 1)) detail::set_bit(bits, length_, value);
  end_row();
}

LAKEKIT_INLINE void ColumnBuilder::append_bytes(std::string_view bytes) {
  if (type_.layout() == Layout::fixed && bytes.size() != type_.width() && status_) {
    status_ = detail::fail(Errc::invalid_data, "a value of ", bytes.size(), " bytes does not fit ", type_.to_string());
  }
  if (uint8_t* slot = values_.extend(bytes.size(), status_)) {
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(slot));
  }
  if (type_.layout() == Layout::bytes) append_offset(values_.used);
  end_row();
}

LAKEKIT_INLINE void ColumnBuilder::close_nested() {
  if (type_.layout() == Layout::list) append_offset(children_[0].size());
  end_row();
}

LAKEKIT_INLINE void ColumnBuilder::refuse(const Type& given) {
  if (!status_) return;
  status_ = detail::fail(Errc::invalid_argument, "a value of type ", given.to_string(),
                         " was added to a column of type ", type_.to_string());
}

LAKEKIT_INLINE void ColumnBuilder::append_value(const Value& value) {
  if (value.is_null()) return append_nulls();
  const bool is_list = type_.layout() == Layout::list;
  const bool same_kind = detail::stored_alike(value.type(), type_) || (type_.is_integer() && value.type().is_integer());
  if (!same_kind || (!is_list && value.children().size() != children_.size())) {
    refuse(value.type());
    return append_nulls();
  }
  switch (type_.layout()) {
    case Layout::bits:
      return append_bool(value.integer() != 0);
    case Layout::float32:
      return append_number(static_cast<float>(value.real()));
    case Layout::float64:
      return append_number(value.real());
    case Layout::fixed:
    case Layout::bytes:
      return append_bytes(value.bytes());
    case Layout::structure:
    case Layout::list:
      for (size_t index = 0; index < value.children().size(); ++index) {
        children_[is_list ? 0 : index].append_value(value.children()[index]);
      }
      return close_nested();
    default:
      return append_integer(value.wide());
  }
}

LAKEKIT_INLINE void ColumnBuilder::append_integer(Int128 number) {
  // A decimal may pass its precision, as a widened bound does.
  const bool fits = type_.id() == TypeId::decimal ? type_.width() == 16 || number.fits_int64()
                                                  : detail::range_of(type_).holds(number);
  if (!fits && status_) status_ = detail::fail(Errc::invalid_data, "a number is out of range for ", type_.to_string());
  // Little-endian, so every width is a prefix of the widest.
  if (uint8_t* slot = values_.extend(type_.width(), status_)) std::memcpy(slot, &number, type_.width());
  end_row();
}

LAKEKIT_INLINE void ColumnBuilder::append_validity(const Column& column, size_t start, size_t count) {
  if (column.null_count == 0) {
    if (null_count_ != 0) mark_rows(count, true);
    return;
  }
  mark_rows(count, false);
  if (!status_) return;
  uint8_t* bits = validity_.buffer.data();
  detail::copy_bits(column.validity.data(), start, bits, length_, count);
  const size_t lead = length_ % 8;
  const uint8_t* first = bits + length_ / 8;
  null_count_ += count - (detail::count_bits(first, lead + count) - detail::count_bits(first, lead));
}

// Appends `offsets[1]` to `offsets[count]`, moved so that `offsets[0]` would be `base`.
LAKEKIT_INLINE void ColumnBuilder::append_offsets(const int32_t* offsets, size_t count, size_t base) {
  append_offset(base + static_cast<size_t>(offsets[count] - offsets[0]), count);
  if (!status_) return;
  int32_t* added = offsets_.buffer.as<int32_t>() + length_ + 1;
  const int32_t shift = static_cast<int32_t>(base) - offsets[0];
  for (size_t index = 0; index < count; ++index) added[index] = offsets[index + 1] + shift;
}

LAKEKIT_INLINE void ColumnBuilder::append_decoded(const Column& column, size_t start, size_t count) {
  constexpr size_t few = 32;  // below this, the buffers of a bulk decode cost more than they save
  if (count < few) {
    for (size_t row = start; row < start + count; ++row) {
      column.is_null(row) ? append_nulls() : append_bytes(column.bytes_at(row));
    }
    return;
  }
  Result<Column> plain = detail::slice(column, start, count);
  if (plain) plain = detail::without_dictionaries(*plain);
  if (plain) return append_rows(*plain, 0, count);
  if (status_) status_ = plain.error();
  append_nulls(count);
}

LAKEKIT_INLINE void ColumnBuilder::append_rows(const Column& column, size_t start, size_t count) {
  if (count == 0) return;
  if (column.type.layout() == Layout::none) return append_nulls(count);
  if (!detail::stored_alike(column.type, type_)) {
    refuse(column.type);
    return append_nulls(count);
  }
  if (column.dictionary) return append_decoded(column, start, count);

  size_t first = start * type_.width();
  size_t size = count * type_.width();
  if (type_.layout() == Layout::bytes || type_.layout() == Layout::list) {
    const int32_t* offsets = column.offsets.as<int32_t>() + start;
    first = static_cast<size_t>(offsets[0]);
    size = static_cast<size_t>(offsets[count] - offsets[0]);
    append_offsets(offsets, count, type_.layout() == Layout::list ? children_[0].size() : values_.used);
  }
  if (type_.layout() == Layout::bits) {
    uint8_t* bits = extend_bitmap(values_, length_ + count);
    if (bits) detail::copy_bits(column.values.data(), start, bits, length_, count);
  } else if (type_.layout() == Layout::list) {
    children_[0].append_rows(column.children[0], first, size);
  } else if (type_.layout() == Layout::structure) {
    for (size_t index = 0; index < children_.size(); ++index) {
      children_[index].append_rows(column.children[index], start, count);
    }
  } else if (uint8_t* slots = values_.extend(size, status_)) {
    std::copy_n(column.values.data() + first, size, slots);
  }
  append_validity(column, start, count);
  length_ += count;
}

LAKEKIT_INLINE Result<Column> ColumnBuilder::finish() {
  Column column;
  LAKEKIT_CHECK(finish_into(column));
  return column;
}

LAKEKIT_INLINE Status ColumnBuilder::finish_into(Column& column) {
  const bool has_offsets = type_.layout() == Layout::bytes || type_.layout() == Layout::list;
  if (has_offsets) append_offset(0, 0);
  if (type_.layout() == Layout::bytes) values_.extend(0, status_);
  const size_t fixed_size = type_.layout() == Layout::bits ? detail::bytes_for_bits(length_) : length_ * type_.width();
  if (status_ && (has_offsets ? offsets_.used != (length_ + 1) * 4 : values_.used != fixed_size)) {
    status_ = detail::fail(Errc::invalid_argument, "a value of another C++ type was added to a column of type ",
                           type_.to_string());
  }
  column.type = type_;
  column.length = std::exchange(length_, 0);
  column.null_count = std::exchange(null_count_, 0);
  column.validity = validity_.take();
  column.offsets = offsets_.take();
  column.values = values_.take();
  column.dictionary = nullptr;
  column.children.resize(children_.size());
  Status status = std::exchange(status_, {});
  for (size_t index = 0; index < children_.size(); ++index) {
    Status part = children_[index].finish_into(column.children[index]);
    if (status) status = std::move(part);
  }
  return status;
}

LAKEKIT_INLINE BatchBuilder::BatchBuilder(Schema schema) : schema_(std::move(schema)) {
  for (const Field& field : schema_.fields()) columns_.emplace_back(field.type);
}

LAKEKIT_INLINE size_t BatchBuilder::byte_size() const {
  size_t total = 0;
  for (const ColumnBuilder& column : columns_) total += column.byte_size();
  return total;
}

LAKEKIT_INLINE void BatchBuilder::append_row(std::span<const Value> values) {
  assert(values.size() == columns_.size());
  for (size_t index = 0; index < std::min(columns_.size(), values.size()); ++index) {
    columns_[index].append_value(values[index]);
  }
  ++bare_rows_;
}

LAKEKIT_INLINE void BatchBuilder::append_rows(const Batch& batch, size_t start, size_t count) {
  for (size_t index = 0; index < columns_.size(); ++index) {
    columns_[index].append_rows(batch.columns[index], start, count);
  }
  bare_rows_ += count;
}

LAKEKIT_INLINE Result<Batch> BatchBuilder::finish() {
  Batch batch{.schema = schema_};
  LAKEKIT_CHECK(finish_into(batch));
  return batch;
}

LAKEKIT_INLINE Status BatchBuilder::finish_into(Batch& batch) {
  batch.schema = schema_;
  batch.rows = size();
  batch.columns.resize(columns_.size());
  bare_rows_ = 0;
  Status status;
  for (size_t index = 0; index < columns_.size(); ++index) {
    Column& column = batch.columns[index];
    Status part = columns_[index].finish_into(column);
    if (part && column.length != batch.rows) {
      part = detail::fail(Errc::invalid_argument, "it has ", column.length, " rows, and the first has ", batch.rows);
    }
    if (!part && status) status = part.error().at("column ", detail::quote(schema_[index].name));
  }
  return status;
}

}  // namespace lakekit
