// Dates, times and timestamps to and from ISO 8601, in the proleptic Gregorian calendar.
#pragma once

#include <cstdint>
#include <string_view>

#include "lakekit/api/data/type.hpp"

namespace lakekit::detail {

inline constexpr int64_t seconds_per_day = 86'400;

/// Rounds towards minus infinity. `divisor` is positive.
constexpr int64_t divide_down(int64_t number, int64_t divisor) {
  return number / divisor - (number % divisor < 0);
}

struct CivilDate {
  int32_t year = 1970;
  int32_t month = 1;
  int32_t day = 1;
};

/// True if there is such a day.
bool is_real_date(CivilDate date);
/// Days since 1970-01-01.
int64_t days_from_civil(CivilDate date);
CivilDate civil_from_days(int64_t days);

/// A date and time as it was written.
struct DateTime {
  int64_t days = 0;
  int64_t nanos = 0;           ///< Since midnight.
  int32_t offset_seconds = 0;  ///< East of UTC.
  bool has_time = false;
  bool has_zone = false;
};

/// `2024-01-31`, then optionally `T` or a space and what `parse_clock` reads. Month and day may have one digit.
bool parse_date_time(std::string_view text, DateTime& parsed);
/// `8:15`, `08:15:00` or `08:15:00.25`; then optionally `AM` or `PM`; then `Z`, `UTC`, `+01`, `+0100` or `+01:00`.
/// Sets all but `days`.
bool parse_clock(std::string_view text, DateTime& parsed);
/// Ticks since 1970 UTC, rounded down. False on overflow.
bool to_ticks(const DateTime& parsed, TimeUnit unit, int64_t& ticks);

// These need `max_scalar_text` bytes of room, and return the end of the text.

/// `2024-01-31`. A year past 9999 or before 0 has a sign.
char* write_date(char* out, int64_t days);
/// `08:15:00.250000`, with the digits of `unit`.
char* write_time(char* out, int64_t ticks, TimeUnit unit);
/// `2024-01-31T08:15:00.250000`, with the digits of `unit` and no zone.
char* write_timestamp(char* out, int64_t ticks, TimeUnit unit);

}  // namespace lakekit::detail
