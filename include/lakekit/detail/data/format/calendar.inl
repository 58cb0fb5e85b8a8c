// Calendar arithmetic, and ISO 8601 both ways.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/value.hpp"
#include "lakekit/detail/codec/json/number.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/calendar.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"

namespace lakekit {
namespace detail {
namespace calendar {

// Years here start in March, so that the leap day is the last, and repeat every 400.
inline constexpr int64_t days_per_cycle = 146'097;
inline constexpr int64_t days_before_1970 = 719'468;
inline constexpr int64_t nanos_per_second = 1'000'000'000;

/// Takes pieces from the front of some text.
struct Cursor {
  const char* at;
  const char* end;

  explicit Cursor(std::string_view text) : at(text.data()), end(at + text.size()) {}

  bool take(char letter) {
    const bool found = at != end && *at == letter;
    at += found;
    return found;
  }
  bool take_word(Label word) {
    if (!equals_ignoring_case(rest().substr(0, word.size()), word)) return false;
    at += word.size();
    return true;
  }
  bool take_number(int fewest, int most, int32_t& number) {
    int count = 0;
    for (number = 0; count < most && at != end && is_digit(*at); ++count) number = number * 10 + (*at++ - '0');
    return count >= fewest;
  }
  std::string_view rest() const { return {at, static_cast<size_t>(end - at)}; }
};

inline bool take_fraction(Cursor& cursor, int32_t& nanos) {
  const char* start = cursor.at;
  if (!cursor.take_number(1, 9, nanos)) return false;
  for (ptrdiff_t digits = cursor.at - start; digits < 9; ++digits) nanos *= 10;
  while (cursor.at != cursor.end && is_digit(*cursor.at)) ++cursor.at;
  return true;
}

/// The rest is a zone.
inline bool parse_zone(Cursor cursor, DateTime& parsed) {
  parsed.has_zone = true;
  if (cursor.take('Z') || cursor.take('z') || cursor.take_word("UTC") || cursor.take_word("GMT")) {
    if (cursor.at == cursor.end) return true;
  }
  const bool west = cursor.take('-');
  int32_t hours, minutes = 0, seconds = 0;
  if (!(west || cursor.take('+')) || !cursor.take_number(1, 2, hours)) return false;
  if (cursor.at != cursor.end) {
    cursor.take(':');
    if (!cursor.take_number(2, 2, minutes) || (cursor.take(':') && !cursor.take_number(2, 2, seconds))) return false;
  }
  parsed.offset_seconds = (hours * 3600 + minutes * 60 + seconds) * (west ? -1 : 1);
  return cursor.at == cursor.end && hours <= 18 && minutes < 60 && seconds < 60;
}

inline bool take_half_of_day(Cursor& cursor, int32_t& hour) {
  const bool afternoon = cursor.take_word("PM");
  if (!afternoon && !cursor.take_word("AM")) return true;
  if (hour > 12) return false;
  hour = hour % 12 + (afternoon ? 12 : 0);
  cursor.take(' ');
  return true;
}

inline char* write_pair(char* out, char before, uint32_t number) {
  out[0] = before;
  out[1] = static_cast<char>('0' + number / 10);
  out[2] = static_cast<char>('0' + number % 10);
  return out + 3;
}

}  // namespace calendar

LAKEKIT_INLINE bool is_real_date(CivilDate date) {
  if (date.month < 1 || date.month > 12 || date.day < 1) return false;
  if (date.month != 2) return date.day <= 30 + (date.month + date.month / 8) % 2;
  return date.day <= 28 + (date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0));
}

LAKEKIT_INLINE int64_t days_from_civil(CivilDate date) {
  const int64_t year = int64_t{date.year} - (date.month < 3);
  const int64_t cycle = divide_down(year, 400);
  const auto in_cycle = static_cast<uint32_t>(year - cycle * 400);
  const auto month = static_cast<uint32_t>(date.month < 3 ? date.month + 9 : date.month - 3);
  const uint32_t before_month = in_cycle * 365 + in_cycle / 4 - in_cycle / 100 + (month * 153 + 2) / 5;
  return cycle * calendar::days_per_cycle + before_month + date.day - 1 - calendar::days_before_1970;
}

LAKEKIT_INLINE CivilDate civil_from_days(int64_t days) {
  days += calendar::days_before_1970;
  const int64_t cycle = divide_down(days, calendar::days_per_cycle);
  const auto quarters = static_cast<uint32_t>(days - cycle * calendar::days_per_cycle) * 4 + 3;
  const uint32_t century = quarters / calendar::days_per_cycle;
  const uint32_t in_century = quarters % calendar::days_per_cycle | 3;
  const uint32_t in_year = in_century % 1461 / 4;
  const uint32_t month = (in_year * 5 + 2) / 153;
  return {static_cast<int32_t>(cycle * 400 + century * 100 + in_century / 1461 + (month >= 10)),
          static_cast<int32_t>(month >= 10 ? month - 9 : month + 3),
          static_cast<int32_t>(in_year - (month * 153 + 2) / 5 + 1)};
}

LAKEKIT_INLINE bool parse_clock(std::string_view text, DateTime& parsed) {
  calendar::Cursor cursor(text);
  int32_t hour, minute, second = 0, nanos = 0;
  if (!cursor.take_number(1, 2, hour) || !cursor.take(':') || !cursor.take_number(2, 2, minute)) return false;
  if (cursor.take(':')) {
    if (!cursor.take_number(2, 2, second)) return false;
    if ((cursor.take('.') || cursor.take(',')) && !calendar::take_fraction(cursor, nanos)) return false;
  }
  parsed = {.days = parsed.days, .has_time = true};
  if (cursor.at != cursor.end) {
    cursor.take(' ');
    if (cursor.rest().size() > 1 && *cursor.at > '9' && !calendar::take_half_of_day(cursor, hour)) return false;
    if (cursor.at != cursor.end && !calendar::parse_zone(cursor, parsed)) return false;
  }
  parsed.nanos = (hour * 3600 + minute * 60 + second) * calendar::nanos_per_second + nanos;
  return hour < 24 && minute < 60 && second < 60;
}

LAKEKIT_INLINE bool parse_date_time(std::string_view text, DateTime& parsed) {
  calendar::Cursor cursor(text);
  const bool negative = cursor.take('-');
  if (!negative) cursor.take('+');
  CivilDate date;
  if (!cursor.take_number(4, 9, date.year) || !cursor.take('-') || !cursor.take_number(1, 2, date.month) ||
      !cursor.take('-') || !cursor.take_number(1, 2, date.day)) {
    return false;
  }
  if (negative) date.year = -date.year;
  if (!is_real_date(date)) return false;
  parsed = {.days = days_from_civil(date)};
  if (cursor.at == cursor.end) return true;
  return (cursor.take('T') || cursor.take(' ') || cursor.take('t')) && parse_clock(cursor.rest(), parsed);
}

LAKEKIT_INLINE bool to_ticks(const DateTime& parsed, TimeUnit unit, int64_t& ticks) {
  const int64_t per_second = ticks_per_second(unit);
  int64_t seconds = parsed.days * seconds_per_day - parsed.offset_seconds + parsed.nanos / calendar::nanos_per_second;
  const auto nanos = static_cast<int32_t>(parsed.nanos % calendar::nanos_per_second);
  int64_t fraction = unit == TimeUnit::micros ? nanos / 1000 : unit == TimeUnit::millis ? nanos / 1'000'000 : nanos;
  if (seconds < 0) {  // so that the least instant does not overflow on the way
    ++seconds;
    fraction -= per_second;
  }
  constexpr int64_t most = INT64_MAX;
  const int64_t limit = unit == TimeUnit::micros   ? most / 1'000'000
                        : unit == TimeUnit::millis ? most / 1000
                                                   : most / calendar::nanos_per_second;
  return seconds >= -limit && seconds <= limit && !add_overflows(seconds * per_second, fraction, &ticks);
}

LAKEKIT_INLINE char* write_date(char* out, int64_t days) {
  const CivilDate date = civil_from_days(days);
  if (date.year < 0 || date.year > 9999) *out++ = date.year < 0 ? '-' : '+';
  const auto year = static_cast<uint32_t>(date.year < 0 ? -date.year : date.year);
  out = year > 9999 ? write_unsigned(out, year) : write_digits(out, year, 4);
  out = calendar::write_pair(out, '-', static_cast<uint32_t>(date.month));
  return calendar::write_pair(out, '-', static_cast<uint32_t>(date.day));
}

LAKEKIT_INLINE char* write_time(char* out, int64_t ticks, TimeUnit unit) {
  // A stored time of day can be out of range; it is shown as it is.
  if (ticks < 0) *out++ = '-';
  const uint64_t magnitude = ticks < 0 ? 0 - static_cast<uint64_t>(ticks) : static_cast<uint64_t>(ticks);
  const auto per_second = static_cast<uint64_t>(ticks_per_second(unit));
  const uint64_t seconds = magnitude / per_second, hours = seconds / 3600;
  out = hours > 99 ? write_unsigned(out, hours) : write_digits(out, hours, 2);
  out = calendar::write_pair(out, ':', static_cast<uint32_t>(seconds / 60 % 60));
  out = calendar::write_pair(out, ':', static_cast<uint32_t>(seconds % 60));
  *out++ = '.';
  return write_digits(out, magnitude % per_second, 3 + 3 * static_cast<int>(unit));
}

LAKEKIT_INLINE char* write_timestamp(char* out, int64_t ticks, TimeUnit unit) {
  const int64_t per_day = ticks_per_second(unit) * seconds_per_day;
  const int64_t rest = ticks % per_day;
  out = write_date(out, divide_down(ticks, per_day));
  *out++ = 'T';
  return write_time(out, rest < 0 ? rest + per_day : rest, unit);
}

}  // namespace detail

LAKEKIT_INLINE Result<Timestamp> parse_timestamp(std::string_view text) {
  detail::DateTime parsed;
  int64_t micros;
  if (!detail::parse_date_time(detail::trim(text), parsed) || !detail::to_ticks(parsed, TimeUnit::micros, micros)) {
    return detail::fail(Errc::invalid_argument, detail::quote(text),
                        " is not a timestamp; write it as 2024-01-31T08:15:00Z");
  }
  return Timestamp(Duration(micros));
}

LAKEKIT_INLINE std::string format_timestamp(Timestamp at) {
  char text[detail::max_scalar_text];
  char* end = detail::write_timestamp(text, at.time_since_epoch().count(), TimeUnit::micros);
  *end++ = 'Z';
  return {text, end};
}

}  // namespace lakekit
