// Reading and writing durations and sizes.
#pragma once

#include <algorithm>
#include <optional>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/core/units.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"

namespace lakekit {
namespace detail::units {

struct TimeName {
  char symbol[4];
  char word[12];
  int64_t micros;
};

inline constexpr TimeName time_names[] = {
    {"d", "day", 86'400'000'000},   {"h", "hour", 3'600'000'000},  {"m", "minute", 60'000'000},
    {"s", "second", 1'000'000},     {"ms", "millisecond", 1'000},  {"us", "microsecond", 1},
    {"w", "week", 604'800'000'000}, {"min", "minute", 60'000'000},
};

inline std::string_view take_while(std::string_view& text, Label letters) {
  text = trim(text);
  const std::string_view taken = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(taken.size());
  return taken;
}

// `number`, which may have a fraction, times `unit`; exact, and null on overflow.
inline std::optional<int64_t> scale(std::string_view number, int64_t unit) {
  const size_t point = std::min(number.find('.'), number.size());
  const auto whole = parse_int(number.substr(0, point));
  int64_t total = 0;
  if (!whole || multiply_overflows(*whole, unit, &total)) return std::nullopt;
  int64_t fraction = 0;
  for (size_t index = number.size() - 1; index > point; --index) {
    if (number[index] == '.') return std::nullopt;
    fraction = (fraction + (number[index] - '0') * unit) / 10;
  }
  if (add_overflows(total, fraction, &total)) return std::nullopt;
  return total;
}

inline std::optional<int64_t> take_time_term(std::string_view& text) {
  const std::string_view number = take_while(text, "0123456789.");
  const std::string_view unit = take_while(text, "abcdefghijklmnopqrstuvwxyz");
  for (const TimeName& name : time_names) {
    if (unit == name.symbol || unit == name.word || unit == concat(name.word, 's')) return scale(number, name.micros);
  }
  return std::nullopt;
}

}  // namespace detail::units

LAKEKIT_INLINE Result<Duration> parse_duration(std::string_view text) {
  const std::string lower = detail::to_lower(detail::trim(text));
  std::string_view rest = lower;
  if (rest == "0") return Duration(0);
  if (rest.starts_with("interval")) rest.remove_prefix(8);
  int64_t total = 0;
  do {
    const auto term = detail::units::take_time_term(rest);
    if (!term || detail::add_overflows(total, *term, &total)) {
      return detail::fail(Errc::invalid_argument, detail::quote(text),
                          " is not a duration; give a number and a unit, such as 30s, 5m, 12h or 7d");
    }
  } while (!rest.empty());
  return Duration(total);
}

LAKEKIT_INLINE Result<uint64_t> parse_size(std::string_view text) {
  const std::string lower = detail::to_lower(text);
  std::string_view unit = lower;
  const std::string_view number = detail::units::take_while(unit, "0123456789.");
  unit = detail::trim(unit);

  std::optional<int64_t> bytes;
  if (unit.empty() || unit == "b") {
    bytes = detail::units::scale(number, 1);
  } else if (const size_t power = std::string_view("kmgt").find(unit[0]); power != std::string_view::npos) {
    const std::string_view suffix = unit.substr(1);
    int64_t factor = 1;
    for (size_t step = 0; step <= power; ++step) factor *= suffix == "b" ? 1000 : 1024;
    if (suffix.empty() || suffix == "b" || suffix == "i" || suffix == "ib") {
      bytes = detail::units::scale(number, factor);
    }
  }
  if (!bytes) {
    return detail::fail(Errc::invalid_argument, detail::quote(text),
                        " is not a size; give a number and a unit, such as 512KiB, 16MiB or 1GB");
  }
  return static_cast<uint64_t>(*bytes);
}

LAKEKIT_INLINE std::string format_duration(Duration duration) {
  if (duration.count() == 0) return "0s";
  const detail::units::TimeName* name = detail::units::time_names;
  while (duration.count() % name->micros != 0) ++name;
  return detail::concat(duration.count() / name->micros, name->symbol);
}

LAKEKIT_INLINE std::string format_size(uint64_t bytes) {
  if (bytes < 1024) return detail::concat(bytes, " B");
  size_t power = 0;
  for (; bytes >= 1024 * 1024; bytes /= 1024) ++power;
  const uint64_t tenths = (bytes * 10 + 512) / 1024;
  return detail::concat(tenths / 10, '.', tenths % 10, ' ', "KMGTPE"[power], "iB");
}

}  // namespace lakekit
