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

inline bool is_address(const Number& number) {
  if (number.groups != 3 || number.separator != '.' || !is_digit(number.plain[0])) return false;
  for (std::string_view rest = number.plain; rest.size() >= 3; rest.remove_suffix(3)) {
    if (rest.substr(rest.size() - 3) > "255") return false;
  }
  return true;
}

LAKEKIT_INLINE void Evidence::Numbers::add(std::string_view text, const Number& number, Fit fit) {
  ++count;
  whole_digits = std::max(whole_digits, number.whole_digits);
  scale = std::max(scale, number.scale);
  has_fraction |= !number.is_integer;
  has_real_only |= number.is_real_only;
  has_long |= number.is_long || fit == Fit::rounded;
  int64_t ignored;
  beyond_int64 |= number.is_long && !parse_integer(number.plain, ignored);
  has_point |= number.scale != 0;
  has_bare_exponent |= number.is_real_only && number.whole_digits > 1 && text.find_first_of("+-") == text.npos;
  has_integer |= number.is_integer;
  has_point_zero |= number.plain.ends_with(".0");
  all_shortest &= number.is_shortest && fit != Fit::rendering;
  all_with_plus &= number.is_integer && text[0] == '+';
  all_addresses &= is_address(number);
  if (number.groups != 0) separator = number.separator;
  fewest_groups = std::min(fewest_groups, number.groups);
  most_groups = std::max(most_groups, number.groups);
  if (number.is_respelled && respelled.empty()) respelled = text;
}

/// Dots and spaces part addresses, versions and telephone numbers as well as thousands. Amounts have fractions or
/// differ in length, and have dots only in a file with decimal commas.
LAKEKIT_INLINE bool Evidence::Numbers::may_be_identifiers(const Conventions& conventions) const {
  if (has_fraction || most_groups < 2 || (separator != '.' && separator != ' ')) return false;
  const bool alike = fewest_groups == most_groups;
  if (separator == ' ') return alike && conventions.mark != ',' && !conventions.forced_mark;
  return conventions.mark == ',' ? all_addresses : alike || conventions.point_is_usual;
}

LAKEKIT_INLINE Type Evidence::Numbers::type(bool is_key) const {
  if (all_with_plus || (has_bare_exponent && !has_point)) return TypeId::string;
  if (is_key && (!all_shortest || (has_integer && has_point_zero))) return TypeId::string;
  if (!has_fraction && !beyond_int64) return TypeId::int64;
  if (!has_long) return TypeId::float64;
  if (has_real_only || whole_digits + scale > 38 || (has_fraction && scale == 0)) return TypeId::string;
  return Type::decimal(38, static_cast<int>(scale));
}

LAKEKIT_INLINE Evidence Evidence::unobserved() const {
  Evidence fresh;
  fresh.declared = declared;
  fresh.stated = stated;
  fresh.key = key;
  return fresh;
}

LAKEKIT_INLINE bool Evidence::is_open() const {
  if (declared) return is_numeric_layout(declared->layout());
  return texts_ < 2;  // one stray text is worth knowing about: it may be a row that is not data
}

LAKEKIT_INLINE bool Evidence::observe_number(std::string_view text) {
  std::string scratch;
  Number number;
  Fit fit = Fit::same;
  const auto counts = [&](char mark) {
    if (!read_number(text, mark, scratch, number) || (!declared && number.is_code)) return false;
    const bool is_short = !number.is_real_only && number.whole_digits + number.scale <= 15;
    double real = 0;
    if (!is_short && !parse_real(number.plain, real)) return false;
    fit = is_short || number.is_integer || declared ? Fit::same : fit_in_double(number, real);
    return true;
  };
  const bool with_point = counts('.');
  if (with_point) with_point_.add(text, number, fit);
  const bool has_mark = std::any_of(text.begin(), text.end(), [](char c) { return c == '.' || c == ','; });
  const bool with_comma = has_mark ? counts(',') : with_point;
  if (with_comma) with_comma_.add(text, number, fit);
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
  const DateTime& moment = day_first ? first : second;
  has_time_ |= moment.has_time;
  if (moment.nanos % 1000 != 0 && too_fine_.empty()) too_fine_ = text;
  // `5.1.2600` is a version and `7440-6-4` a part number.
  const int32_t year = civil_from_days(moment.days).year;
  const bool is_iso = (text.size() == 10 && text[4] == '-') || !is_digit(text[0]);
  has_likely_date_ |= is_iso || moment.has_time || (year >= 1500 && year < 2200) || year == 9999;
  const bool lacks_century = !is_iso && text.find(zero_padded(static_cast<uint64_t>(year), 4)) == text.npos;
  if (lacks_century && short_year_.empty()) short_year_ = text;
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
  with_point_.has_bare_exponent = false;
  with_comma_ = {};
  doubtful_.clear();
}

LAKEKIT_INLINE void Evidence::teach(Conventions& conventions) const {
  if (!declared && texts_ != 0) return;
  const bool by_point = with_point_.count > with_comma_.count;
  const bool proves_mark =
      with_point_.count != with_comma_.count &&
      (by_point || !with_comma_.may_be_identifiers({.point_is_usual = conventions.point_is_usual}));
  if (proves_mark && !conventions.forced_mark) {
    const char mark = by_point ? '.' : ',';
    conventions.marks_differ |= conventions.mark != 0 && conventions.mark != mark;
    conventions.mark = conventions.marks_differ ? '\0' : mark;
  }
  if (day_first_ != month_first_ && !conventions.forced_order) {
    const DateOrder order = day_first_ > month_first_ ? DateOrder::day_first : DateOrder::month_first;
    conventions.orders_differ |= conventions.order != DateOrder::detect && conventions.order != order;
    conventions.order = conventions.orders_differ ? DateOrder::detect : order;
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
  Reading reading{.type = declared.value_or(TypeId::string), .inferred = !declared, .stated = stated, .key = key};
  const auto only = [&](uint64_t count) { return count != 0 && count == typed() + texts_; };
  if (declared ? declared->is_numeric() : only(numbers_)) {
    LAKEKIT_TRY(reading.mark, resolve_mark(conventions));
    const Numbers& numbers = reading.mark == '.' ? with_point_ : with_comma_;
    reading.plain_so_far = numbers.most_groups == 0 && !numbers.has_point && !conventions.forced_mark && !stated;
    if (!declared && numbers.count == numbers_ && !numbers.may_be_identifiers(conventions)) {
      reading.type = numbers.type(key);
    }
  } else if (declared ? is_numeric_layout(declared->layout())
                      : only(moments_) && has_likely_date_ && too_fine_.empty()) {
    LAKEKIT_TRY(reading.order, resolve_order(conventions));
    reading.order_given = conventions.forced_order;
    const uint64_t read = reading.order == DateOrder::month_first ? month_first_ : day_first_;
    if (!declared && read == moments_) reading.type = has_time_ ? TypeId::timestamp : TypeId::date;
  } else if (!declared && only(booleans_)) {
    reading.type = TypeId::boolean;
  }
  reading.undecided = !declared && is_empty();
  return reading;
}

LAKEKIT_INLINE std::string Evidence::remark(const Reading& reading, const Conventions& conventions,
                                            std::string_view column) const {
  const Numbers& numbers = reading.mark == '.' ? with_point_ : with_comma_;
  if (reading.type.id() == TypeId::string) {
    if (declared || texts_ != 0) return "";
    if (moments_ == typed() && !too_fine_.empty()) {
      return concat(quote(too_fine_), " is finer than a microsecond, so the column is text; ",
                    type_flag(column, "timestamp"), " rounds it down");
    }
    if (numbers.count != typed() || !numbers.may_be_identifiers(conventions)) return "";
    return concat(quote(numbers.respelled), " may be an identifier, so the column is text; ", type_flag(column, "long"),
                  " reads it as a number");
  }
  if (stated) return "";
  if (reading.type.is_numeric()) {
    const bool borrowed = !doubtful_.empty() && with_point_.count == with_comma_.count;
    const bool is_usual = !conventions.point_is_usual && !borrowed && !numbers.may_be_identifiers(conventions);
    if (numbers.respelled.empty() || conventions.forced_mark || is_usual) return "";
    return concat(explain_altered(numbers.respelled, reading), "; --decimal-mark sets the mark, and ",
                  type_flag(column, "string"), " keeps the text");
  }
  if (!doubtful_.empty() && day_first_ == month_first_ && !conventions.forced_order && moments_ != 0) {
    return concat(explain_altered(doubtful_, reading), ", in the order of another column; --date-order sets it");
  }
  if (declared || short_year_.empty()) return "";
  return concat(explain_altered(short_year_, reading), "; ", type_flag(column, "string"), " keeps the text");
}

LAKEKIT_INLINE Target target_of(const InputOptions& options, std::string_view name) {
  Target target{.name = std::string(name)};
  if (options.all_text) target.evidence.declared = TypeId::string;
  if (const auto index = options.schema ? match_field(options.schema->as_type(), name) : std::nullopt) {
    target.name = (*options.schema)[*index].name;
    target.evidence.declared = (*options.schema)[*index].type;
  }
  if (const auto index = match_field(options.types.as_type(), target.name)) {
    target.evidence.declared = options.types[*index].type;
    target.evidence.stated = true;
  }
  for (const std::string& part : options.key) target.evidence.key |= equals_ignoring_case(part, target.name);
  return target;
}

inline std::string without_spacing(std::string_view name) {
  std::string letters(trim_spaces(name));
  std::erase_if(letters, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  return letters;
}

LAKEKIT_INLINE std::optional<size_t> match_field(const Type& holder, std::string_view name) {
  const std::span<const Field> fields = holder.fields();
  std::optional<size_t> found = find_member(holder, name);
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
