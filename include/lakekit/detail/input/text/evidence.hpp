// Inferring a column's type and spelling from its values.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lakekit/detail/input/text/spelling.hpp"

namespace lakekit::detail::input {

/// What holds for a whole input, from the options or from its other columns.
struct Conventions {
  char mark = 0;  ///< 0: unknown.
  DateOrder order = DateOrder::detect;
  bool forced_mark = false;
  bool forced_order = false;
  bool point_is_usual = true;  ///< `1.234` is not taken for a thousand without a reason.

  static Conventions of(const InputOptions& options);
};

/// What the values of one column have shown so far.
class Evidence {
 public:
  /// The type, if the caller gave one. Then only the spelling is inferred.
  std::optional<Type> declared = std::nullopt;

  /// A CSV field.
  void observe(std::string_view text);
  /// A JSON string: a date or text, never a number.
  void observe_string(std::string_view text);
  /// A JSON number or boolean.
  void observe_literal(std::string_view text);
  /// Something that only a string can hold.
  void observe_other() { ++texts_; }

  /// False once no value can change the outcome.
  bool is_open() const;
  bool is_empty() const { return booleans_ + numbers_ + moments_ + texts_ == 0; }
  /// Values that are plain text, and those that are not.
  uint64_t texts() const { return texts_; }
  uint64_t typed() const { return booleans_ + numbers_ + moments_; }

  /// Fills in what `conventions` lacks and this column proves.
  void teach(Conventions& conventions) const;
  /// Fails, without a place, if the values can be read in two ways.
  Result<Reading> resolve(const Conventions& conventions) const;
  /// The first value that has two readings, or empty.
  const std::string& doubtful() const { return doubtful_; }

 private:
  /// The numbers, as read with one decimal mark.
  struct Numbers {
    uint64_t count = 0;
    size_t whole_digits = 0;
    size_t scale = 0;
    bool has_fraction = false;
    bool has_real_only = false;
    bool has_long = false;
    bool beyond_int64 = false;

    void add(const Number& number);
    Type type() const;
  };

  bool observe_number(std::string_view text);
  bool observe_moment(std::string_view text);
  Result<char> resolve_mark(const Conventions& conventions) const;
  Result<DateOrder> resolve_order(const Conventions& conventions) const;

  uint64_t booleans_ = 0;
  uint64_t numbers_ = 0;
  uint64_t moments_ = 0;
  uint64_t texts_ = 0;
  Numbers with_point_;
  Numbers with_comma_;
  uint64_t day_first_ = 0;
  uint64_t month_first_ = 0;
  bool has_time_ = false;
  std::string doubtful_;
};

/// The field that an input's column `name` belongs to: in any letter case, else also ignoring spaces, `_` and `-`.
std::optional<size_t> match_field(std::span<const Field> fields, std::string_view name);

}  // namespace lakekit::detail::input
