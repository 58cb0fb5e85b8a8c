// SQL's named functions. Only the parser refers to their tables, so a program that parses nothing links none of them.
#pragma once

#include <span>
#include <string_view>

#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/data/numbers.hpp"

namespace lakekit::detail::expr {

/// One row's arguments, converted as the function's `parameters` say, and the place for its result.
struct Call {
  std::span<const Column> arguments;
  ColumnBuilder& out;
  int variant = 0;
  size_t row = 0;
  mutable std::shared_ptr<void> kept = nullptr;  ///< For work that the next row can reuse.

  size_t size() const { return arguments.size(); }
  std::string_view text(size_t index) const { return arguments[index].bytes_at(row); }
  int64_t integer(size_t index) const { return static_cast<int64_t>(integer_at(arguments[index], row).low); }
  double real(size_t index) const { return real_at(arguments[index], row); }

  // Each of these adds the result.
  Status give_null() const;
  Status give_text(std::string_view text) const;
  Status give_real(double number) const;
  /// Fails if it is out of the result type's range.
  Status give_integer(Int128 number) const;
  Status give_row(const Column& column, size_t from) const;
};

struct Function {
  enum Flag : uint8_t {
    fallible = 1,    ///< Some arguments are errors.
    sees_nulls = 2,  ///< It is called for null arguments too; otherwise they give null.
    ascending = 4,   ///< With the other arguments constant, it never falls as its date or timestamp rises.
    unit_first = 8,  ///< Its first argument is written as a bare word.
  };

  char name[18];  ///< Arrays, since each pointer in a table costs a relocation that is larger than these.
  /// A letter for each parameter: `s` string, `i` int, `l` long (never from a fraction), `f` double, `d` date, `t`
  /// timestamp, `n` any number, `m` one with a sign, `a` any type, `c` the type that all `c`s have in common, `x` an
  /// array or map, `k` its index or key, `e` its element. Those after `|` are optional, and `*` repeats the last.
  char parameters[5];
  /// One of those letters, where `a` is the first argument's type; or `b` boolean, `w` the first argument without its
  /// fraction, `r` the same type with room to round up.
  char result;
  Status (*run)(const Call& call);
  uint8_t variant = 0;  ///< Tells apart the functions that share a `run`.
  uint8_t flags = 0;
  /// In place of `run`, for a function of one argument that is faster on all rows at once.
  Result<Column> (*run_on_column)(const Column& argument, int variant) = nullptr;

  bool has(Flag flag) const { return (flags & flag) != 0; }
};

std::span<const Function> text_functions();
std::span<const Function> time_functions();
std::span<const Function> value_functions();

/// Calls `function` on each of `rows` rows.
Result<Column> call_on_rows(const Function& function, std::span<const Column> arguments, const Type& result,
                            size_t rows);

}  // namespace lakekit::detail::expr
