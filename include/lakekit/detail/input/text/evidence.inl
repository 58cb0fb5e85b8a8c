// The rules of type inference.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/input/text/evidence.hpp"

namespace lakekit::detail::input {

LAKEKIT_INLINE Conventions Conventions::of(const InputOptions& options) {
  return {options.decimal_mark, options.date_order, options.decimal_mark != 0, options.date_order != DateOrder::detect};
}

LAKEKIT_INLINE void Evidence::Numbers::add(const Number& number) {
  ++count;
  whole_digits = std::max(whole_digits, number.whole_digits);
  scale = std::max(scale, number.scale);
  has_fraction |= !number.is_integer;
  has_real_only |= number.is_real_only;
  has_long |= number.is_long;
  int64_t ignored;
  beyond_int64 |= number.is_long && !parse_integer(number.plain, ignored);
}

LAKEKIT_INLINE Type Evidence::Numbers::type() const {
  if (!has_fraction && !beyond_int64) return TypeId::int64;
  if (!has_long) return TypeId::float64;
  if (has_real_only || whole_digits + scale > 38 || (has_fraction && scale == 0)) return TypeId::string;
  return Type::decimal(38, static_cast<int>(scale));
}

LAKEKIT_INLINE bool Evidence::is_open() const {
  if (declared) return is_numeric_layout(declared->layout());
  return texts_ < 2;  // one stray text is worth knowing about: it may be a row that is not data
}

LAKEKIT_INLINE bool Evidence::observe_number(std::string_view text) {
  std::string scratch;
  Number number;
  const auto counts = [&](char mark) {
    double real;
    return read_number(text, mark, scratch, number) && (declared || !number.is_code) &&
           ((!number.is_real_only && number.whole_digits < 300) || parse_real(number.plain, real));
  };
  const bool with_point = counts('.');
  if (with_point) with_point_.add(number);
  const bool has_mark = std::any_of(text.begin(), text.end(), [](char c) { return c == '.' || c == ','; });
  const bool with_comma = has_mark ? counts(',') : with_point;
  if (with_comma) with_comma_.add(number);
  if (with_point && with_comma && has_mark && doubtful_.empty()) doubtful_ = text;
  numbers_ += with_point || with_comma;
  return with_point || with_comma;
}

LAKEKIT_INLINE bool Evidence::observe_moment(std::string_view text) {
  DateTime first, second;
  const bool short_years = declared.has_value();
  const bool plain = read_moment(text, DateOrder::detect, short_years, first);
  const bool day_first = plain || read_moment(text, DateOrder::day_first, short_years, first);
  const bool month_first = plain || read_moment(text, DateOrder::month_first, short_years, second);
  if (!day_first && !month_first) return false;
  ++moments_;
  day_first_ += day_first;
  month_first_ += month_first;
  has_time_ |= first.has_time || second.has_time;
  if (!plain && day_first && month_first && doubtful_.empty()) doubtful_ = text;
  return true;
}

LAKEKIT_INLINE void Evidence::observe(std::string_view text) {
  text = trim_spaces(text);
  if (is_null_word(text)) return;
  if (equals_ignoring_case(text, "true") || equals_ignoring_case(text, "false")) {
    ++booleans_;
  } else if (moments_ != 0 ? !observe_moment(text) && !observe_number(text)
                           : !observe_number(text) && !observe_moment(text)) {
    ++texts_;
  }
}

LAKEKIT_INLINE void Evidence::observe_string(std::string_view text) {
  if (declared) return observe(text);
  text = trim_spaces(text);
  if (!is_null_word(text) && !observe_moment(text)) ++texts_;
}

LAKEKIT_INLINE void Evidence::observe_literal(std::string_view text) {
  if (declared) return;
  observe(text);
  with_comma_ = {};
  doubtful_.clear();
}

LAKEKIT_INLINE void Evidence::teach(Conventions& conventions) const {
  if (!declared && texts_ != 0) return;
  if (conventions.mark == 0 && with_point_.count != with_comma_.count) {
    conventions.mark = with_point_.count > with_comma_.count ? '.' : ',';
  }
  if (conventions.order == DateOrder::detect && day_first_ != month_first_) {
    conventions.order = day_first_ > month_first_ ? DateOrder::day_first : DateOrder::month_first;
  }
}

LAKEKIT_INLINE Result<char> Evidence::resolve_mark(const Conventions& conventions) const {
  if (conventions.forced_mark) return conventions.mark;
  if (with_point_.count != with_comma_.count) return with_point_.count > with_comma_.count ? '.' : ',';
  if (doubtful_.empty() || with_point_.count != numbers_) return conventions.mark ? conventions.mark : '.';
  // A column of whole numbers says which reading is meant.
  if (declared && declared->is_integer() && with_point_.has_fraction != with_comma_.has_fraction &&
      doubtful_.find(',') != std::string::npos) {
    return '.';
  }
  if (conventions.mark != 0) return conventions.mark;
  if (conventions.point_is_usual && doubtful_.find(',') == std::string::npos) return '.';
  return fail(Errc::invalid_data, quote(doubtful_),
              " may be a fraction or thousands; say which with --decimal-mark . or --decimal-mark ,");
}

LAKEKIT_INLINE Result<DateOrder> Evidence::resolve_order(const Conventions& conventions) const {
  if (conventions.forced_order) return conventions.order;
  if (day_first_ != month_first_) return day_first_ > month_first_ ? DateOrder::day_first : DateOrder::month_first;
  if (conventions.order != DateOrder::detect) return conventions.order;
  if (doubtful_.empty() || day_first_ != moments_) return DateOrder::detect;
  return fail(Errc::invalid_data, quote(doubtful_),
              " may have the day or the month first; say which with --date-order dmy or --date-order mdy");
}

LAKEKIT_INLINE Result<Reading> Evidence::resolve(const Conventions& conventions) const {
  Reading reading{.type = declared.value_or(TypeId::string), .inferred = !declared};
  const auto only = [&](uint64_t count) { return count != 0 && count == typed() + texts_; };
  if (declared ? declared->is_numeric() : only(numbers_)) {
    LAKEKIT_TRY(reading.mark, resolve_mark(conventions));
    const Numbers& numbers = reading.mark == '.' ? with_point_ : with_comma_;
    if (!declared && numbers.count == numbers_) reading.type = numbers.type();
  } else if (declared ? is_numeric_layout(declared->layout()) : only(moments_)) {
    LAKEKIT_TRY(reading.order, resolve_order(conventions));
    const uint64_t read = reading.order == DateOrder::month_first ? month_first_ : day_first_;
    if (!declared && read == moments_) reading.type = has_time_ ? TypeId::timestamp : TypeId::date;
  } else if (!declared && only(booleans_)) {
    reading.type = TypeId::boolean;
  }
  reading.undecided = !declared && is_empty();
  return reading;
}

inline std::string without_spacing(std::string_view name) {
  std::string letters(trim_spaces(name));
  std::erase_if(letters, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  return letters;
}

LAKEKIT_INLINE std::optional<size_t> match_field(std::span<const Field> fields, std::string_view name) {
  std::optional<size_t> found = find_field(fields, name);
  // Leading underscores tell names apart: `_id` is not `id`.
  if (found || name.starts_with('_')) return found;
  const std::string letters = without_spacing(name);
  for (size_t index = 0; index < fields.size(); ++index) {
    if (fields[index].name.starts_with('_') || !equals_ignoring_case(without_spacing(fields[index].name), letters)) {
      continue;
    }
    if (found) return std::nullopt;
    found = index;
  }
  return found;
}

}  // namespace lakekit::detail::input
