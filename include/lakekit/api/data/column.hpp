// A column of values in Arrow's layout.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "lakekit/api/core/buffer.hpp"
#include "lakekit/api/data/value.hpp"
#include "lakekit/detail/core/bits.hpp"

namespace lakekit {

/// Values of one type; `Layout` says which members are in use. A copy shares the buffers, and keeps its values when the
/// producer moves on. What a null row holds is unspecified, except that its offsets are in order and its dictionary
/// index is 0. Where a struct is null, its nullable fields are null too, and the others may be.
struct Column {
  Type type = {};
  size_t length = 0;
  size_t null_count = 0;  ///< Exact. For the null type it is `length`.
  Buffer validity = {};   ///< A set bit is a value. Look at it only if `null_count` is not 0.
  Buffer offsets = {};    ///< `length + 1` int32, not necessarily from 0.
  Buffer values = {};     ///< Aligned for the element type. With a dictionary: int32 indices, and no offsets.
  std::vector<Column> children = {};
  /// Only for strings and binaries: a plain column without nulls. It may hold unused or repeated entries. The same
  /// pointer in the next batch means the same content, so work on it can be kept for as long as the pointer is.
  std::shared_ptr<const Column> dictionary = nullptr;

  /// True if the row holds no value.
  bool is_null(size_t row) const { return null_count != 0 && !detail::get_bit(validity.data(), row); }

  /// The bytes of a row that is not null, for the `bytes` and `fixed` layouts.
  std::string_view bytes_at(size_t row) const {
    if (dictionary) return dictionary->plain_bytes_at(static_cast<size_t>(values.as<int32_t>()[row]));
    if (type.layout() == Layout::fixed) return {values.as<char>() + row * type.width(), type.width()};
    return plain_bytes_at(row);
  }

  /// Any row as a `Value`. Convenient, and slow.
  Value value_at(size_t row) const;

 private:
  std::string_view plain_bytes_at(size_t row) const {
    const int32_t* bounds = offsets.as<int32_t>() + row;
    return {values.as<char>() + bounds[0], static_cast<size_t>(bounds[1] - bounds[0])};
  }
};

namespace detail {

/// Calls `visit(T{})` with the C++ type of a numeric layout, `int8` to `int128`.
template <class Visit>
decltype(auto) visit_numeric(Layout layout, Visit&& visit) {
  switch (layout) {
    case Layout::int8:
      return visit(int8_t{});
    case Layout::int16:
      return visit(int16_t{});
    case Layout::int32:
      return visit(int32_t{});
    case Layout::uint8:
      return visit(uint8_t{});
    case Layout::uint16:
      return visit(uint16_t{});
    case Layout::uint32:
      return visit(uint32_t{});
    case Layout::uint64:
      return visit(uint64_t{});
    case Layout::float32:
      return visit(float{});
    case Layout::float64:
      return visit(double{});
    case Layout::int128:
      return visit(Int128{});
    default:
      assert(layout == Layout::int64);
      return visit(int64_t{});
  }
}

/// The error for a column that 32-bit offsets cannot address.
inline Error batch_too_large() {
  return fail(Errc::unsupported, "a batch holds more than 2 GiB in one column; use smaller batches");
}

constexpr bool is_numeric_layout(Layout layout) {
  return layout >= Layout::int8 && layout <= Layout::int128;
}

}  // namespace detail
namespace detail {

/// True if a `ColumnView<T>` can show a column of `type`.
template <class T>
bool viewable_as(const Type& type) {
  if constexpr (std::is_same_v<T, bool>) {
    return type.layout() == Layout::bits;
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    return type.layout() == Layout::bytes || type.layout() == Layout::fixed;
  } else if constexpr (std::is_same_v<T, Timestamp>) {
    return type.is_timestamp() && type.unit() == TimeUnit::micros;
  } else if constexpr (std::is_same_v<T, Date>) {
    return type.id() == TypeId::date;
  } else {
    return is_numeric_layout(type.layout()) &&
           visit_numeric(type.layout(), [](auto held) { return std::is_same_v<decltype(held), T>; });
  }
}

}  // namespace detail

/// A column read as `T`: `bool`, `std::string_view`, `Timestamp`, `Date`, or the number type of its layout.
/// It borrows the column.
template <class T>
class ColumnView {
 public:
  explicit ColumnView(const Column& column) : column_(&column) {}

  /// The number of rows.
  size_t size() const { return column_->length; }
  /// True if the row holds no value.
  bool is_null(size_t row) const { return column_->is_null(row); }

  /// The value of a row that is not null.
  T operator[](size_t row) const {
    if constexpr (std::is_same_v<T, bool>) {
      return detail::get_bit(column_->values.data(), row);
    } else if constexpr (std::is_same_v<T, std::string_view>) {
      return column_->bytes_at(row);
    } else if constexpr (std::is_same_v<T, Date>) {
      return Date(std::chrono::days(column_->values.as<int32_t>()[row]));
    } else if constexpr (std::is_same_v<T, Timestamp>) {
      return Timestamp(Duration(column_->values.as<int64_t>()[row]));
    } else {
      return values()[row];
    }
  }

  /// All rows of a number column as an array. A null row holds an unspecified number.
  std::span<const T> values() const {
    static_assert(std::is_same_v<T, Int128> || (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>),
                  "only numbers are stored as an array; use operator[]");
    return {column_->values.as<T>(), column_->length};
  }

 private:
  const Column* column_;
};

}  // namespace lakekit
