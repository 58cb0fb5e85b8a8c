// Filters and computed values, as SQL text or as C++.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/data/value.hpp"
#include "lakekit/detail/data/struct_mapping.hpp"

namespace lakekit {
namespace detail::expr {
struct Node;
}

/// An immutable expression, cheap to copy and thread-safe: `col("sensor") == "a" && col("celsius") > 30.0`. It means
/// what it means in Spark SQL. Names are matched, in any letter case, when it is used.
class Expr {
 public:
  class Operand;

  /// No filter: every row matches.
  Expr() = default;
  /// A constant.
  explicit Expr(Value literal);
  /// Reads SQL: `day >= DATE '2024-01-31' AND name LIKE 'a%'`.
  static Result<Expr> parse(std::string_view sql);

  /// True for the default expression, which filters nothing.
  bool empty() const { return node_ == nullptr; }
  /// SQL that `parse` reads back with the same meaning.
  std::string to_string() const;

  /// A field of this struct: `col("place").field("city")`.
  Expr field(std::string_view name) const;
  /// IS NULL. `!` of it is IS NOT NULL.
  Expr is_null() const;
  /// IN.
  Expr in(std::vector<Value> values) const;
  /// LIKE: `%` is any text, `_` any one character, and a backslash escapes.
  Expr like(std::string_view pattern) const;

  /// The tree, for the library's own use.
  explicit Expr(std::shared_ptr<const detail::expr::Node> node) : node_(std::move(node)) {}
  const std::shared_ptr<const detail::expr::Node>& node() const { return node_; }

  /// SQL's operators, with its three-valued logic. An empty side of `&&` leaves the other.
  friend Expr operator==(const Operand& left, const Operand& right);
  friend Expr operator!=(const Operand& left, const Operand& right);
  friend Expr operator<(const Operand& left, const Operand& right);
  friend Expr operator<=(const Operand& left, const Operand& right);
  friend Expr operator>(const Operand& left, const Operand& right);
  friend Expr operator>=(const Operand& left, const Operand& right);
  friend Expr operator+(const Operand& left, const Operand& right);
  friend Expr operator-(const Operand& left, const Operand& right);
  friend Expr operator*(const Operand& left, const Operand& right);
  friend Expr operator/(const Operand& left, const Operand& right);
  friend Expr operator%(const Operand& left, const Operand& right);
  friend Expr operator&&(const Expr& left, const Expr& right);
  friend Expr operator||(const Expr& left, const Expr& right);
  friend Expr operator!(const Expr& test);

 private:
  std::shared_ptr<const detail::expr::Node> node_;
};

/// One side of an operator: an expression, a duration, or anything that makes a `Value`. Text is a string, never SQL.
class Expr::Operand : public Expr {
 public:
  Operand(Expr expression) : Expr(std::move(expression)) {}
  template <std::convertible_to<Value> T>
  Operand(T&& literal) : Expr(constant(std::forward<T>(literal))) {}
  template <size_t size>
  Operand(const std::array<char, size>& text) : Expr(constant(text)) {}
  /// To compare with a column that was made from a `std::chrono::duration` member, whatever the two units are.
  template <class Count, class Tick>
  Operand(std::chrono::duration<Count, Tick> span) : Expr(interval(span.count(), Tick::num, Tick::den)) {}
  /// The same for a clock without a calendar, such as `steady_clock`.
  template <class Clock, class Unit,
            std::enable_if_t<!std::convertible_to<std::chrono::time_point<Clock, Unit>, Value>, int> = 0>
  Operand(std::chrono::time_point<Clock, Unit> at) : Operand(at.time_since_epoch()) {}

 private:
  template <class T>
  static Value constant(T&& literal) {
    if constexpr (detail::mapping::TextArray<std::remove_cvref_t<T>>) {
      return detail::mapping::text_at(&literal, sizeof literal);
    } else {
      return Value(std::forward<T>(literal));
    }
  }
  static Expr interval(Value count, int64_t numerator, int64_t denominator);
};

/// The column `name`, or a field of a struct: `col("place.city")`. A column that has a dot in its name comes first.
Expr col(std::string_view name);

}  // namespace lakekit
