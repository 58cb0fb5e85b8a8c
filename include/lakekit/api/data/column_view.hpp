// Typed reading of a column.
#pragma once

#include <span>
#include <string_view>
#include <type_traits>

#include "lakekit/data/column.hpp"

namespace lakekit {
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
