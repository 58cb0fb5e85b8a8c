// Functions on dates and timestamps, in UTC.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/calendar.hpp"
#include "lakekit/detail/expr/functions/function.hpp"

namespace lakekit::detail::expr {
namespace calendar {

inline constexpr int64_t micros_per_second = 1'000'000;
inline constexpr int64_t micros_per_day = seconds_per_day * micros_per_second;

enum Part : uint8_t { year, quarter, month, day, day_of_year, day_of_week, weekday, week, hour, minute, second };

inline int64_t remainder_up(int64_t number, int64_t divisor) {
  return number % divisor + (number % divisor < 0 ? divisor : 0);
}

/// Monday is 0.
inline int64_t weekday_of(int64_t days) {
  return remainder_up(days + 3, 7);
}

inline int64_t part_of(int part, int64_t days, int64_t micros) {
  if (part >= hour) return micros / micros_per_second / (part == hour ? 3600 : part == minute ? 60 : 1) % 60;
  if (part == weekday) return weekday_of(days);
  if (part == day_of_week) return weekday_of(days + 1) + 1;
  if (part == week) return (part_of(day_of_year, days - weekday_of(days) + 3, 0) + 6) / 7;  // that of its Thursday
  const CivilDate date = civil_from_days(days);
  if (part == day_of_year) return days - days_from_civil({date.year, 1, 1}) + 1;
  return part == year ? date.year : part == quarter ? (date.month + 2) / 3 : part == month ? date.month : date.day;
}

inline Status date_part(const Call& call) {
  return call.give_integer(part_of(call.variant, call.integer(0), 0));
}

inline Status clock_part(const Call& call) {
  return call.give_integer(part_of(call.variant, 0, remainder_up(call.integer(0), micros_per_day)));
}

/// A span of whole months, or else of microseconds.
struct Unit {
  char names[16];
  int64_t months;
  int64_t micros;
};

inline Result<Unit> unit_named(std::string_view name) {
  static constexpr Unit units[] = {{" year yyyy yy ", 12, 0},
                                   {" quarter ", 3, 0},
                                   {" month mon mm ", 1, 0},
                                   {" week ", 0, 7 * micros_per_day},
                                   {" day dd ", 0, micros_per_day},
                                   {" hour ", 0, 3600 * micros_per_second},
                                   {" minute ", 0, 60 * micros_per_second},
                                   {" second ", 0, micros_per_second},
                                   {" millisecond ", 0, 1000},
                                   {" microsecond ", 0, 1}};
  const std::string word = concat(' ', to_lower(name), ' ');
  for (const Unit& unit : units) {
    if (std::string_view(unit.names).find(word) != word.npos) return unit;
  }
  return fail(Errc::invalid_data, quote(name), " is not a unit such as YEAR, MONTH, DAY or HOUR");
}

/// The unit that an argument names. It seldom differs from that of the row before.
inline Result<Unit> unit_of(const Call& call, size_t argument) {
  struct Named {
    std::string name;
    Unit unit;
  };
  const std::string_view name = call.text(argument);
  const auto* latest = static_cast<const Named*>(call.kept.get());
  if (latest && latest->name == name) return latest->unit;
  LAKEKIT_TRY(const Unit unit, unit_named(name));
  call.kept = std::make_shared<Named>(Named{std::string(name), unit});
  return unit;
}

inline Status give_instant(const Call& call, int64_t days, Int128 micros) {
  return call.give_integer(*checked_multiply(days, micros_per_day) + micros);
}

/// The start of the year, quarter, month or week that holds a day; for shorter units, the day.
inline int64_t first_day(const Unit& unit, int64_t days) {
  if (unit.months == 0) return unit.micros > micros_per_day ? days - weekday_of(days) : days;
  const CivilDate date = civil_from_days(days);
  return days_from_civil({date.year, date.month - static_cast<int32_t>((date.month - 1) % unit.months), 1});
}

inline Status truncate_date(const Call& call) {
  LAKEKIT_TRY(const Unit unit, unit_of(call, 1));
  return call.give_integer(first_day(unit, call.integer(0)));
}

inline Status truncate_timestamp(const Call& call) {
  LAKEKIT_TRY(const Unit unit, unit_of(call, 0));
  const int64_t micros = remainder_up(call.integer(1), micros_per_day);
  return give_instant(call, first_day(unit, divide_down(call.integer(1), micros_per_day)),
                      unit.months != 0 ? 0 : micros - micros % unit.micros);
}

/// A day that the new month lacks becomes its last. `months` fits 32 bits.
inline int64_t plus_months(int64_t days, int64_t months) {
  CivilDate date = civil_from_days(days);
  months += date.month - 1;
  date.year += static_cast<int32_t>(divide_down(months, 12));
  date.month = static_cast<int32_t>(remainder_up(months, 12)) + 1;
  while (date.day > 28 && !is_real_date(date)) --date.day;
  return days_from_civil(date);
}

inline Status add_months(const Call& call) {
  return call.give_integer(plus_months(call.integer(0), call.integer(1)));
}

inline Status last_day(const Call& call) {
  return call.give_integer(plus_months(first_day({"", 1, 0}, call.integer(0)), 1) - 1);
}

inline Status add_days(const Call& call) {
  return call.give_integer(call.integer(0) + (call.variant == 1 ? -call.integer(1) : call.integer(1)));
}

inline Status add_units(const Call& call) {
  LAKEKIT_TRY(const Unit unit, unit_of(call, 0));
  const int64_t months = std::clamp<int64_t>(call.integer(1) * unit.months, INT32_MIN, INT32_MAX);
  return give_instant(call, plus_months(divide_down(call.integer(2), micros_per_day), months),
                      *checked_multiply(call.integer(1), unit.micros) + remainder_up(call.integer(2), micros_per_day));
}

inline Status make_date(const Call& call) {
  const auto part = [&](size_t index) { return static_cast<int32_t>(call.integer(index)); };
  const CivilDate date{part(0), part(1), part(2)};
  if (is_real_date(date)) return call.give_integer(days_from_civil(date));
  return fail(Errc::invalid_data, "there is no day ", date.year, '-', date.month, '-', date.day);
}

// For these two, `variant` is the number of decimal digits from microseconds to the unit.

inline Status to_epoch(const Call& call) {
  return call.give_integer(divide_down(call.integer(0), static_cast<int64_t>(power_of_ten(call.variant).low)));
}

inline Status from_epoch(const Call& call) {
  return call.give_integer(*checked_multiply(call.integer(0), power_of_ten(call.variant)));
}

/// One run of a letter in a `date_format` pattern.
inline Result<std::string> format_part(std::string_view run, int64_t days, int64_t micros) {
  constexpr Part parts[] = {year, quarter, month, day, day_of_year, hour, minute, second};
  const size_t index = std::string_view("yQMdDHms").find(run[0]);
  if (run[0] == 'S') {
    return (zero_padded(static_cast<uint64_t>(micros % micros_per_second), 6) + "000").substr(0, run.size());
  }
  if (index == run.npos || (run.size() > 2 && run[0] != 'y' && run[0] != 'D')) {
    return fail(Errc::invalid_data, quote(run), " is not supported; use y, Q, M, MM, d, D, H, m, s and S");
  }
  const int64_t number = part_of(parts[index], days, micros);
  if (run == "yy") return zero_padded(static_cast<uint64_t>(remainder_up(number, 100)), 2);
  return concat(number < 0 ? "-" : "", zero_padded(static_cast<uint64_t>(std::abs(number)), run.size()));
}

inline Status format(const Call& call) {
  const int64_t days = divide_down(call.integer(0), micros_per_day);
  std::string text;
  bool quoted = false;
  for (std::string_view rest = call.text(1); !rest.empty();) {
    const std::string_view run = rest.substr(0, rest.find_first_not_of(rest[0]));
    rest.remove_prefix(run.size());
    if (run[0] == '\'') {
      text.append(run.size() / 2, '\'');
      quoted ^= run.size() % 2 == 1;
    } else if (quoted || (run[0] | 0x20) < 'a' || (run[0] | 0x20) > 'z') {
      text += run;
    } else {
      LAKEKIT_TRY(const std::string part, format_part(run, days, remainder_up(call.integer(0), micros_per_day)));
      text += part;
    }
  }
  return call.give_text(text);
}

}  // namespace calendar

LAKEKIT_INLINE std::span<const Function> time_functions() {
  constexpr uint8_t rising = Function::ascending | Function::fallible;
  static constexpr Function functions[] = {
      {"year", "d", 'i', calendar::date_part, calendar::year, Function::ascending},
      {"quarter", "d", 'i', calendar::date_part, calendar::quarter},
      {"month", "d", 'i', calendar::date_part, calendar::month},
      {"day", "d", 'i', calendar::date_part, calendar::day},
      {"dayofmonth", "d", 'i', calendar::date_part, calendar::day},
      {"dayofyear", "d", 'i', calendar::date_part, calendar::day_of_year},
      {"dayofweek", "d", 'i', calendar::date_part, calendar::day_of_week},
      {"weekday", "d", 'i', calendar::date_part, calendar::weekday},
      {"weekofyear", "d", 'i', calendar::date_part, calendar::week},
      {"hour", "t", 'i', calendar::clock_part, calendar::hour},
      {"minute", "t", 'i', calendar::clock_part, calendar::minute},
      {"second", "t", 'i', calendar::clock_part, calendar::second},
      {"trunc", "ds", 'd', calendar::truncate_date, 0, rising},
      {"date_trunc", "st", 't', calendar::truncate_timestamp, 0, rising},
      {"date_add", "di", 'd', calendar::add_days, 0, rising},
      {"date_sub", "di", 'd', calendar::add_days, 1, rising},
      {"datediff", "dd", 'i', calendar::add_days, 1, Function::fallible},
      {"add_months", "di", 'd', calendar::add_months, 0, rising},
      {"last_day", "d", 'd', calendar::last_day, 0, rising},
      {"timestampadd", "sit", 't', calendar::add_units, 0, Function::fallible | Function::unit_first},
      {"make_date", "iii", 'd', calendar::make_date, 0, Function::fallible},
      {"unix_timestamp", "t", 'l', calendar::to_epoch, 6, rising},
      {"unix_seconds", "t", 'l', calendar::to_epoch, 6, rising},
      {"unix_millis", "t", 'l', calendar::to_epoch, 3, rising},
      {"unix_micros", "t", 'l', calendar::to_epoch, 0, rising},
      {"timestamp_seconds", "l", 't', calendar::from_epoch, 6, Function::fallible},
      {"timestamp_millis", "l", 't', calendar::from_epoch, 3, Function::fallible},
      {"timestamp_micros", "l", 't', calendar::from_epoch, 0, Function::fallible},
      {"date_format", "ts", 's', calendar::format, 0, Function::fallible},
  };
  return functions;
}

}  // namespace lakekit::detail::expr
