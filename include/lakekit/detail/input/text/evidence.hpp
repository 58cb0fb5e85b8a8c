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
  bool marks_differ = false;   ///< From column to column, so that none speaks for another.
  bool orders_differ = false;

  static Conventions of(const InputOptions& options);
};

/// What the values of one column have shown so far.
class Evidence {
 public:
  /// The type, if the caller gave one. Then only the spelling is inferred.
  std::optional<Type> declared = std::nullopt;
  /// As in `Reading`.
  bool stated = false;
  bool key = false;

  /// With what was given, and nothing that was observed.
  Evidence unobserved() const;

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
  /// What a person should know of the `reading` that `resolve` gave for `column`; mostly nothing.
  std::string remark(const Reading& reading, const Conventions& conventions, std::string_view column) const;
  /// True if a double holds each number that was seen.
  bool fits_double() const { return !(with_point_.count < with_comma_.count ? with_comma_ : with_point_).has_long; }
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
    bool has_long = false;  ///< With more digits than a double keeps.
    bool beyond_int64 = false;
    bool has_point = false;
    bool has_bare_exponent = false;  ///< As `2310009E13`, which is a name as often as a number.
    bool has_integer = false;
    bool has_point_zero = false;
    bool all_shortest = true;
    bool all_with_plus = true;  ///< As dialling codes.
    bool all_addresses = true;  ///< As `192.168.100.200`.
    char separator = 0;
    size_t fewest_groups = SIZE_MAX;
    size_t most_groups = 0;
    std::string respelled = {};  ///< The first such value.

    void add(std::string_view text, const Number& number, Fit fit);
    bool may_be_identifiers(const Conventions& conventions) const;
    Type type(bool is_key) const;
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
  bool has_likely_date_ = false;
  std::string too_fine_;    // the first time with digits below a microsecond
  std::string short_year_;  // the first date without its century
  std::string doubtful_;
};

/// A top-level column of an input, as the options see it.
struct Target {
  std::string name = {};  ///< As `InputOptions::schema` spells it, if it is there.
  Evidence evidence = {};
};
Target target_of(const InputOptions& options, std::string_view name);

/// The field that an input's column `name` belongs to: in any letter case, else also ignoring spaces, `_` and `-`.
std::optional<size_t> match_field(const Type& holder, std::string_view name);

}  // namespace lakekit::detail::input
