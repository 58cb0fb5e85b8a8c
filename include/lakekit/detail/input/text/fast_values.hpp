// The usual spellings of numbers and times, read eight bytes at a time.
//
// Each function may read eight bytes past the field, and declines whatever is unusual: `read_numeric` has the last
// word.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "lakekit/api/core/int128.hpp"
#include "lakekit/detail/codec/json/number.hpp"
#include "lakekit/detail/codec/json/scientific.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/data/format/calendar.hpp"
#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit::detail::input {

inline constexpr uint64_t every_byte = 0x0101010101010101;
inline constexpr uint32_t small_powers[] = {1,       10,        100,        1000,        10'000,
                                            100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000};

/// Nonzero in the lowest byte that is not 0 to 9.
inline uint64_t non_digits(uint64_t values) {
  return (values | (values + 0x76 * every_byte)) & (0x80 * every_byte);
}

/// Adds the digits at `at` to `number`, which may wrap, and moves past them.
LAKEKIT_DETAIL_ALWAYS_INLINE inline void take_digits(const char*& at, const char* end, uint64_t& number) {
  int count;
  do {
    uint64_t values = load<uint64_t>(at) ^ ('0' * every_byte);
    count = std::countr_zero(non_digits(values)) / 8;
    values = values << (32 - 4 * count) << (32 - 4 * count);
    values = (values * (10 * 256 + 1)) >> 8 & 0x00ff00ff00ff00ff;
    values = (values * (100 * 65536 + 1)) >> 16 & 0x0000ffff0000ffff;
    number = number * small_powers[count] + ((values * ((uint64_t{10'000} << 32) + 1)) >> 32);
    at += count;
  } while (count == 8 && at < end);
}

/// A sign and at most 18 digits with at most one point, without leading zeros.
struct Plain {
  uint64_t digits = 0;
  int scale = 0;
  bool negative = false;

  int64_t with_sign(uint64_t magnitude) const { return static_cast<int64_t>(negative ? 0 - magnitude : magnitude); }
};

/// `take_plain` reads no further than this from where it starts, nor more than eight bytes past `end`.
inline constexpr size_t plain_reach = 32;

/// Moves `at` past the number, which anything may follow.
LAKEKIT_DETAIL_ALWAYS_INLINE inline bool take_plain(const char*& at, const char* end, char mark, Plain& plain) {
  plain.negative = *at == '-';
  const char* const start = at += plain.negative;
  end = start + std::min<ptrdiff_t>(end - start, 20);
  take_digits(at, end, plain.digits);
  if (at == start || ((*start == '0') & (at - start > 1))) return false;
  if (at >= end || *at != mark) return at - start <= 18;
  const char* const fraction = ++at;
  take_digits(at, end, plain.digits);
  plain.scale = static_cast<int>(at - fraction);
  return plain.scale != 0 && at - start <= 19;
}

/// Makes a reader of whole fields from one that takes a `Plain`.
template <class FromPlain>
struct WholeField {
  using Element = typename FromPlain::Element;
  char mark;
  FromPlain from_plain;

  bool operator()(const char* at, const char* end, Element& out) const {
    Plain plain;
    return take_plain(at, end, mark, plain) && at == end && from_plain(plain, out);
  }
};

template <class T>
struct FastInteger {
  using Element = T;
  bool operator()(const Plain& plain, T& out) const {
    out = static_cast<T>(plain.with_sign(plain.digits));
    return plain.scale == 0 && out == plain.with_sign(plain.digits);
  }
};

template <class T>
struct FastReal {
  using Element = T;
  bool may_round;

  bool operator()(const Plain& plain, T& out) const {
    constexpr bool single = sizeof(T) == 4;
    static constexpr T powers[] = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10};
    T magnitude;
    // The quotient of two exact numbers is correctly rounded.
    if (plain.digits <= uint64_t{1} << (single ? 24 : 53) && plain.scale <= 10) {
      magnitude = static_cast<T>(static_cast<int64_t>(plain.digits)) / powers[plain.scale];
    } else {
      uint64_t bits;
      const number::Format format = single ? number::binary32 : number::binary64;
      if (plain.scale == 0 || !number::round_to_bits(plain.digits, -plain.scale, format, bits)) return false;
      magnitude = load<T>(&bits);
    }
    out = plain.negative ? -magnitude : magnitude;
    if (may_round || plain.digits < 1'000'000'000'000'000) return true;
    return plain.scale != 0 && number::prints_as(magnitude, plain.digits, -plain.scale);
  }
};

/// For decimals of up to 18 digits.
struct FastDecimal {
  using Element = int64_t;
  int scale;
  uint64_t bound;  ///< Ten to the precision.

  bool operator()(Plain plain, int64_t& out) const {
    if (plain.scale > scale) return false;
    for (; plain.scale < scale && plain.digits < bound; ++plain.scale) plain.digits *= 10;
    out = plain.with_sign(plain.digits);
    return plain.digits < bound;
  }
};

/// The three numbers of `12:34:56` or `24-01-31`, in bytes 0, 3 and 6. False if it is not of that shape.
inline bool read_pairs(const char* at, char separator, uint64_t& pairs) {
  constexpr uint64_t separators = 0x0000010000010000;
  const uint64_t values =
      load<uint64_t>(at) ^ ('0' * (every_byte ^ separators) | static_cast<uint8_t>(separator) * separators);
  pairs = values * 10 + (values >> 8);
  return (non_digits(values) | (values & 0xff * separators)) == 0;
}

/// `2024-01-31`. Neighbouring rows often have the same month, so its first day is kept.
class FastDate {
 public:
  using Element = int32_t;

  bool operator()(const char* at, const char* end, int32_t& out) {
    uint64_t pairs;
    if (end - at != 10 || !read_pairs(at + 2, '-', pairs)) return false;
    const auto day = static_cast<int32_t>(pairs >> 48 & 0xff);
    if (load<uint64_t>(at) != month_text_ || day > 28 || day == 0) {
      if (!is_digit(at[0]) || !is_digit(at[1])) return false;
      const int32_t year = (at[0] - '0') * 1000 + (at[1] - '0') * 100 + static_cast<int32_t>(pairs & 0xff);
      const CivilDate date = {year, static_cast<int32_t>(pairs >> 24 & 0xff), day};
      if (!is_real_date(date)) return false;
      month_text_ = load<uint64_t>(at);
      day_before_month_ = static_cast<int32_t>(days_from_civil(date)) - day;
    }
    out = day_before_month_ + day;
    return true;
  }

 private:
  uint64_t month_text_ = 0;
  int32_t day_before_month_ = 0;
};

/// `2024-01-31T08:15:00`, with a fraction or not, in UTC, as microseconds.
class FastTimestamp {
 public:
  using Element = int64_t;

  bool operator()(const char* at, const char* end, int64_t& out) {
    int32_t days;
    uint64_t pairs, fraction = 0;
    if (end - at < 19 || (at[10] != 'T' && at[10] != ' ') || !read_pairs(at + 11, ':', pairs) ||
        !date_(at, at + 10, days)) {
      return false;
    }
    const uint64_t hour = pairs & 0xff, minute = pairs >> 24 & 0xff, second = pairs >> 48 & 0xff;
    at += 19;
    if (at != end && *at == '.') {
      const char* start = ++at;
      take_digits(at, end, fraction);
      if (at == start || at - start > 9 || at > end) return false;
      fraction *= small_powers[9 - (at - start)];
      if (at - start > 6 && fraction % 1000 != 0) return false;
      fraction /= 1000;
    }
    const std::string_view zone(at, static_cast<size_t>(end - at));
    const auto seconds = days * seconds_per_day + static_cast<int64_t>(hour * 3600 + minute * 60 + second);
    out = seconds * 1'000'000 + static_cast<int64_t>(fraction);
    return hour < 24 && minute < 60 && second < 60 &&
           (zone.empty() || zone == "Z" || zone == "+00" || zone == "+0000" || zone == "+00:00");
  }

 private:
  FastDate date_;
};

/// For the types that have no fast path.
struct NeverFast {
  using Element = Int128;
  bool operator()(const char*, const char*, Int128&) const { return false; }
};

}  // namespace lakekit::detail::input
