// Reading values in their many spellings.
#pragma once

#include <algorithm>
#include <cstdio>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/scientific.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/input/text/spelling.hpp"

namespace lakekit::detail::input {

inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

inline std::string_view take_while(std::string_view& text, bool (*wanted)(char)) {
  size_t count = 0;
  while (count < text.size() && wanted(text[count])) ++count;
  const std::string_view taken = text.substr(0, count);
  text.remove_prefix(count);
  return taken;
}

inline constexpr std::string_view no_break_space = "\xc2\xa0";

LAKEKIT_INLINE std::string_view trim_spaces(std::string_view text) {
  if (!text.empty() && is_digit(text.front()) && is_digit(text.back())) return text;
  text = trim(text);
  while (take_prefix(text, no_break_space)) text = trim(text);
  while (text.ends_with(no_break_space)) text = trim(text.substr(0, text.size() - no_break_space.size()));
  return text;
}

LAKEKIT_INLINE bool is_null_word(std::string_view text) {
  if (text.empty()) return true;
  if (text.size() > 4 || is_digit(text.back())) return false;
  for (const std::string_view word : {"NA", "N/A", "NULL", "#N/A", "None", "\\N"}) {
    if (equals_ignoring_case(text, word)) return true;
  }
  return false;
}

inline bool take_group_separator(std::string_view& text, char mark) {
  for (const std::string_view separator : {mark == '.' ? "," : ".", " ", "\xc2\xa0", "\xe2\x80\xaf", "'"}) {
    if (take_prefix(text, separator)) return true;
  }
  return false;
}

/// With East Asian full-width letters, and the typographic minus, as ASCII.
inline std::string narrowed(std::string_view text) {
  std::string narrow;
  while (!text.empty()) {
    char32_t letter = 0;
    const size_t length = std::max<size_t>(decode_utf8(text, letter), 1);
    if (letter == 0x2212 || (letter > 0xff00 && letter < 0xff5f)) {
      narrow += letter == 0x2212 ? '-' : static_cast<char>(letter - 0xfee0);
    } else {
      narrow += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return narrow;
}

/// Takes the brackets of `(5)` or the minus of `5-`, as accountants write negative numbers.
inline bool take_ledger_sign(std::string_view& text) {
  if (text.size() < 2 || !(text.back() == '-' || (text.back() == ')' && take_prefix(text, "(")))) return false;
  text.remove_suffix(1);
  return true;
}

/// Drops thousands separators, and makes the mark a point.
inline bool make_plain(std::string_view text, char mark, std::string& plain, Number& found) {
  plain = take_ledger_sign(text) || take_prefix(text, "-") ? "-" : take_prefix(text, "+") ? "+" : "";
  const std::string_view first = take_while(text, is_digit);
  plain += first;
  for (std::string_view before = text; take_group_separator(text, mark); before = text) {
    if (found.groups++ != 0 && found.separator != before[0]) return false;
    found.separator = before[0];
    const std::string_view group = take_while(text, is_digit);
    if (first.empty() || first.size() > 3 || first[0] == '0' || group.size() != 3) return false;
    plain += group;
  }
  if (take_prefix(text, {&mark, 1})) plain += '.';
  plain += text;
  return true;
}

LAKEKIT_INLINE bool read_number(std::string_view text, char mark, std::string& scratch, Number& found) {
  number::Scientific parts;
  found = {.plain = text};
  if (!number::split_scientific(text, parts) || (mark != '.' && text.find('.') != text.npos)) {
    const bool is_ascii = std::none_of(text.begin(), text.end(), [](char letter) { return (letter & 0x80) != 0; });
    if (text.empty() || !make_plain(is_ascii ? text : narrowed(text), mark, scratch, found)) return false;
    found.plain = scratch;
    if (!number::split_scientific(scratch, parts)) {
      double special;
      found.is_real_only = true;
      return parse_real(scratch, special);
    }
  }
  const size_t sign = found.plain[0] == '-' || found.plain[0] == '+';
  found.whole_digits = parts.whole.size();
  found.scale = parts.fraction.size();
  found.is_integer = sign + parts.whole.size() == found.plain.size();
  found.is_real_only = sign + parts.whole.size() + 1 + parts.fraction.size() < found.plain.size();
  found.is_code = (parts.whole.size() > 1 && parts.whole[0] == '0') ||
                  (found.is_integer &&
                   ((found.plain[0] == '+' && parts.whole.size() > 7) || text.back() == ')' || text.back() == '-'));
  found.is_long = found.is_integer && (parts.whole.size() > 18 || parts.digits > uint64_t{1} << 53);
  found.is_respelled = found.plain != text || text[0] == '+';
  found.is_shortest =
      !found.is_respelled && !found.is_real_only && !found.is_code && !parts.whole.empty() &&
      (found.is_integer || parts.fraction == "0" || (!parts.fraction.empty() && parts.fraction.back() != '0'));
  return true;
}

/// The digits from the first to the last that is not zero.
inline std::string significant_digits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char letter) { return !is_digit(letter); });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

LAKEKIT_INLINE Fit fit_in_double(const Number& number, double real) {
  constexpr size_t always_kept = 15;
  const bool is_normal = real > 1e-300 || real < -1e-300;
  if (number.whole_digits + number.scale <= always_kept && (is_normal || !number.is_real_only)) return Fit::same;
  char text[max_scalar_text];
  const std::string_view shortest(text, static_cast<size_t>(write_real(text, real) - text));
  if (shortest == number.plain) return Fit::same;
  const std::string digits = significant_digits(number.plain);
  if (digits == significant_digits(shortest)) return Fit::same;
  // With a few decimals it is an amount, whose last digit counts even if a double happens to round to it.
  if ((number.scale < 10 && !number.is_real_only) || digits.size() > sizeof text - 16) return Fit::rounded;
  std::snprintf(text, sizeof text, "%.*e", static_cast<int>(digits.size()) - 1, real);
  return digits == significant_digits(text) ? Fit::rendering : Fit::rounded;
}

/// A part of a date: a number, or the name of a month.
struct DatePart {
  int32_t value = 0;
  size_t digits = 0;
};

inline bool take_date_part(std::string_view& text, DatePart& part) {
  const std::string_view digits = take_while(text, is_digit);
  part.digits = digits.size();
  if (digits.size() > 4) return false;
  for (const char digit : digits) part.value = part.value * 10 + (digit - '0');
  if (!digits.empty()) return true;
  const std::string_view word = take_while(text, [](char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; });
  for (const std::string_view month : {"january", "february", "march", "april", "may", "june", "july", "august",
                                       "september", "october", "november", "december"}) {
    ++part.value;
    if (word.size() >= 3 && equals_ignoring_case(word, month.substr(0, word.size()))) return true;
  }
  return false;
}

inline bool arrange_date(const DatePart (&parts)[3], char separator, DateOrder order, bool short_years,
                         bool order_given, CivilDate& date) {
  const auto& [first, second, third] = parts;
  if (first.digits == 4) {
    date = {first.value, second.value, third.value};
    // A version such as 2024.1.2 is not a date.
    return third.digits != 0 && second.digits <= 2 && (separator != '.' || second.digits + third.digits == 4);
  }
  const bool named = first.digits == 0 || second.digits == 0;
  if ((first.digits == 0 && second.digits == 0) || (!named && separator == ' ')) return false;
  if (third.digits != 4 && !(third.digits == 2 && (short_years || named))) return false;
  if (named) order = first.digits == 0 ? DateOrder::month_first : DateOrder::day_first;
  if (!named && separator == '.' && !order_given) order = DateOrder::day_first;
  const int32_t year = third.value + (third.digits == 4 ? 0 : third.value < 69 ? 2000 : 1900);
  date = order == DateOrder::month_first ? CivilDate{year, first.value, second.value}
                                         : CivilDate{year, second.value, first.value};
  return order != DateOrder::detect || first.value == second.value;
}

LAKEKIT_INLINE bool read_moment(std::string_view text, DateOrder order, bool short_years, DateTime& moment,
                                bool order_given) {
  if (parse_date_time(text, moment)) return true;
  DatePart parts[3];
  if (!take_date_part(text, parts[0]) || text.empty()) return false;
  const char separator = text[0];
  if (std::string_view("/.- ").find(separator) == std::string_view::npos) return false;
  text.remove_prefix(1);
  if (!take_date_part(text, parts[1])) return false;
  if (separator == ' ') take_prefix(text, ",");
  CivilDate date;
  if (!take_prefix(text, {&separator, 1}) || !take_date_part(text, parts[2]) ||
      !arrange_date(parts, separator, order, short_years, order_given, date) || !is_real_date(date)) {
    return false;
  }
  moment = {.days = days_from_civil(date)};
  if (text.empty()) return true;
  return (take_prefix(text, ", ") || take_prefix(text, " ") || take_prefix(text, "T")) && parse_clock(text, moment);
}

/// For a value that loses something in its type. An inferred type gives way, and a key must not become another.
inline Outcome with_loss(const Reading& reading) {
  return reading.stated ? Outcome::value : reading.inferred || reading.key ? Outcome::misfit : Outcome::altered;
}

inline Outcome read_double(const Number& found, const Reading& reading, double& out) {
  if (!parse_real(found.plain, out)) return Outcome::misfit;
  if (reading.stated) return Outcome::value;
  const Fit fit = fit_in_double(found, out);
  if (fit == Fit::rounded || (reading.key && (fit != Fit::same || !found.is_shortest))) return with_loss(reading);
  return fit == Fit::rendering && reading.inferred ? Outcome::altered : Outcome::value;
}

inline Outcome read_amount(std::string_view text, const Reading& reading, void* out) {
  const Type& type = reading.type;
  std::string scratch;
  Number found;
  if (!read_number(text, reading.mark, scratch, found)) return Outcome::misfit;
  if (reading.inferred) {
    const bool usual = type.is_float() ? !found.is_long : type.scale() == 0 ? found.is_integer : !found.is_real_only;
    if (!usual || (reading.key && !found.is_shortest)) return Outcome::misfit;
  }
  Outcome outcome = Outcome::misfit;
  if (type.id() == TypeId::float64) {
    outcome = read_double(found, reading, *static_cast<double*>(out));
  } else if (type.id() == TypeId::float32) {
    if (parse_real(found.plain, *static_cast<float*>(out))) outcome = Outcome::value;
  } else if (Int128 value; parse_integral(found.plain, type, value)) {
    store(out, value);
    outcome = Outcome::value;
  }
  if (reading.plain_so_far && found.groups != 0 && outcome != Outcome::misfit) {
    outcome = reading.inferred ? Outcome::misfit : Outcome::altered;
  }
  const bool loses = found.is_code || (reading.key && found.plain[0] == '+');
  return loses && outcome != Outcome::misfit ? with_loss(reading) : outcome;
}

inline bool read_infinity(std::string_view text, const Type& type, void* out) {
  const bool past = take_prefix(text, "-");
  if (text != "infinity") return false;
  if (type.id() == TypeId::date) {
    store(out, static_cast<int32_t>(days_from_civil(past ? first_day : last_day)));
    return true;
  }
  store(out, past ? infinite_past : infinite_future);
  return type.is_timestamp() && type.unit() == TimeUnit::micros;
}

inline Outcome read_temporal(std::string_view text, const Reading& reading, void* out) {
  const Type& type = reading.type;
  DateTime moment;
  const bool valid = type.id() == TypeId::time
                         ? parse_clock(text, moment) && !moment.has_zone
                         : read_moment(text, reading.order, !reading.inferred, moment, reading.order_given);
  if (!valid) return !reading.inferred && read_infinity(text, type, out) ? Outcome::value : Outcome::misfit;
  if (type.id() != TypeId::date) {
    if (!to_ticks(moment, type.unit(), *static_cast<int64_t*>(out))) return Outcome::misfit;
    return moment.nanos % (1'000'000'000 / ticks_per_second(type.unit())) == 0 ? Outcome::value : with_loss(reading);
  }
  const auto days = static_cast<int32_t>(moment.days);
  store(out, days);
  const bool fits = days == moment.days && (reading.inferred ? !moment.has_time : moment.nanos == 0);
  return fits ? Outcome::value : Outcome::misfit;
}

LAKEKIT_INLINE Outcome read_numeric(std::string_view text, const Reading& reading, void* out) {
  text = trim_spaces(text);
  if (is_null_word(text)) return Outcome::null;
  return reading.type.is_numeric() ? read_amount(text, reading, out) : read_temporal(text, reading, out);
}

inline bool append_other(ColumnBuilder& builder, std::string_view text, const Reading& reading) {
  const Type& type = reading.type;
  if (type.id() == TypeId::boolean) {
    bool value;
    if (!parse_boolean(text, value) || (reading.inferred && text.size() < 4)) return false;
    builder.append_bool(value);
  } else if (type.id() == TypeId::uuid) {
    const Result<Value> value = parse_value(text, type);
    if (!value) return false;
    builder.append_value(*value);
  } else {
    const std::optional<std::string> bytes = decode_base64(text);
    if (!bytes ||
        (type.id() != TypeId::binary && (type.id() != TypeId::fixed_binary || bytes->size() != type.width()))) {
      return false;
    }
    builder.append_bytes(*bytes);
  }
  return true;
}

LAKEKIT_INLINE Outcome append_text(ColumnBuilder& builder, std::string_view text, const Reading& reading) {
  const Type& type = reading.type;
  if (type.id() == TypeId::string) {
    if (reading.undecided && !is_null_word(trim_spaces(text))) return Outcome::misfit;
    builder.append_bytes(text);
    return Outcome::value;
  }
  if (!is_numeric_layout(type.layout())) {
    text = trim_spaces(text);
    if (type.id() == TypeId::binary || !is_null_word(text)) {
      return append_other(builder, text, reading) ? Outcome::value : Outcome::misfit;
    }
    builder.append_nulls();
    return Outcome::null;
  }
  alignas(8) uint8_t value[16];
  const Outcome outcome = read_numeric(text, reading, value);
  if (outcome == Outcome::null) builder.append_nulls();
  if (outcome <= Outcome::altered) {
    visit_numeric(type.layout(), [&]<class T>(T) { builder.append_number(load<T>(value)); });
  }
  return outcome;
}

LAKEKIT_INLINE std::string type_flag(std::string_view column, std::string_view type) {
  return concat("--type '", quote_name(column), ' ', type, '\'');
}

inline bool reads_as(std::string_view text, const Reading& reading) {
  alignas(8) uint8_t value[16];
  return read_numeric(text, reading, value) != Outcome::misfit;
}

LAKEKIT_INLINE std::string explain_altered(std::string_view text, const Reading& reading) {
  ColumnBuilder builder(reading.type);
  append_text(builder, text,
              {.type = reading.type,
               .mark = reading.mark,
               .order = reading.order,
               .stated = true,
               .order_given = reading.order_given});
  const Result<Column> column = builder.finish();
  const bool known = column && column->length == 1;
  return concat(quote(text), " is read as the ", reading.type.to_string(), ' ',
                known ? to_text(column->value_at(0)) : "nearest to it");
}

/// How a number that is too large or too fine for its column can be loaded; empty if `text` is no number.
inline std::string room_for(std::string_view text, const Reading& reading, std::string_view column) {
  std::string scratch;
  Number found;
  if (!reading.type.is_numeric() || reading.stated) return "";
  const bool is_number = read_number(trim_spaces(text), reading.mark, scratch, found);
  const std::string change = concat("alter --change-column '", quote_name(column), ' ');
  if (reading.type.id() == TypeId::decimal && (is_number || text.ends_with("INFINITY"))) {
    return concat("; text holds any number: give ", type_flag(column, "string"), " for a new column, or run ", change,
                  "string'");
  }
  if (!is_number) return "";
  const char* wider = !found.is_integer ? "double" : found.whole_digits > 18 ? "decimal(38,0)" : "long";
  return concat("; ", change, wider, "' makes room for it");
}

LAKEKIT_INLINE std::string explain_misfit(std::string_view text, const Reading& reading, std::string_view column,
                                          bool& settled) {
  const Type& type = reading.type;
  settled = false;
  if (reading.inferred) {
    return concat(quote(text), " does not fit the type ", type.to_string(),
                  " that the first rows showed; give one, as in ", type_flag(column, "string"));
  }
  const std::string start = concat(quote(text), " is not a valid ", type.to_string());
  if (is_numeric_layout(type.layout())) {
    Reading other = reading;
    other.stated = true;
    if (reads_as(text, other)) {
      settled = true;
      return concat(explain_altered(text, reading), ", which may be the key of another row; if they are one, give ",
                    type_flag(column, type.to_string()), ", and if not, the key must be a string");
    }
    other.mark = reading.mark == '.' ? ',' : '.';
    if (reads_as(text, other)) {
      return concat(start, " with '", reading.mark, "' as the decimal mark; --decimal-mark sets it");
    }
    for (const DateOrder order : {DateOrder::day_first, DateOrder::month_first}) {
      other.order = order;
      if (reads_as(text, other)) return concat(start, " in the order of the other dates; --date-order sets it");
    }
  }
  settled = true;
  if (type.id() == TypeId::date) return start + "; write it as 2024-01-31";
  if (type.is_timestamp()) return start + "; write it as 2024-01-31T08:15:00Z";
  if (type.id() == TypeId::binary || type.id() == TypeId::fixed_binary) return start + "; write it in base64";
  return start + room_for(text, reading, column);
}

}  // namespace lakekit::detail::input
