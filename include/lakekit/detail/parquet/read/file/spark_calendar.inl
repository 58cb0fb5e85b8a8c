// From Spark's legacy calendar to the proleptic Gregorian one.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/data/format/calendar.hpp"
#include "lakekit/detail/parquet/read/file/spark_calendar.hpp"
#include "lakekit/detail/parquet/read/file/writers.hpp"

namespace lakekit::detail::pq_read {

inline constexpr std::string_view spark_version_key = "org.apache.spark.version";
inline constexpr std::string_view spark_zone_key = "org.apache.spark.timeZone";
inline constexpr std::string_view legacy_dates_key = "org.apache.spark.legacyDateTime";
inline constexpr std::string_view legacy_int96_key = "org.apache.spark.legacyINT96";

LAKEKIT_INLINE bool is_calendar_key(std::string_view key) {
  return key == spark_version_key || key == spark_zone_key || key == legacy_dates_key || key == legacy_int96_key;
}

LAKEKIT_INLINE void note_calendars(const pq::FileMetadata& metadata, std::span<Leaf> leaves) {
  constexpr std::string_view utc_names[] = {"UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z", "+00:00"};
  const std::string* const version = metadata.value_of(spark_version_key);
  const std::string* const zone = metadata.value_of(spark_zone_key);
  const bool legacy_dates = metadata.value_of(legacy_dates_key) || (version && parse_release(*version) < Release{3, 0});
  const bool legacy_int96 = metadata.value_of(legacy_int96_key) || (version && parse_release(*version) < Release{3, 1});
  const bool in_utc = !zone || std::count(std::begin(utc_names), std::end(utc_names), *zone) != 0;
  for (Leaf& leaf : leaves) {
    if (!(leaf.physical == pq::Physical::int96 ? legacy_int96 : legacy_dates)) continue;
    if (leaf.type.id() == TypeId::date) leaf.calendar = Calendar::hybrid;
    if (leaf.type.id() == TypeId::timestamp && leaf.type.unit() != TimeUnit::nanos) {
      leaf.calendar = in_utc ? Calendar::hybrid : Calendar::hybrid_in_local_time;
    }
  }
}

/// The days to add to a day of the hybrid calendar. A 29 February that only the Julian one has becomes 1 March.
inline int64_t gregorian_shift(int64_t days) {
  constexpr int64_t reform = -141'427;          // 1582-10-15
  constexpr int64_t first_of_march = -719'470;  // in the Julian year 0
  if (days >= reform) return 0;
  const int64_t year = divide_down(4 * (days - first_of_march) + 3, 1461);  // each starts in March
  return divide_down(year, 400) - divide_down(year, 100) + 2;
}

LAKEKIT_INLINE Status to_gregorian(const Leaf& leaf, uint8_t* values, size_t count) {
  if (leaf.type.id() == TypeId::date) {
    for (uint8_t* at = values; count-- > 0; at += sizeof(int32_t)) {
      const auto days = load<int32_t>(at);
      store(at, static_cast<int32_t>(days + gregorian_shift(days)));
    }
    return {};
  }
  // Before 1900 Spark's two calendars also disagree about the offsets of time zones.
  constexpr int64_t year_1900 = -25'567;
  const int64_t per_day = seconds_per_day * (leaf.type.unit() == TimeUnit::millis ? 1000 : 1'000'000);
  for (uint8_t* at = values; count-- > 0; at += sizeof(int64_t)) {
    const auto ticks = load<int64_t>(at);
    if (ticks >= year_1900 * per_day) continue;
    if (leaf.calendar == Calendar::hybrid_in_local_time) {
      return fail(Errc::unsupported, "Spark wrote a timestamp before 1900 in its legacy calendar and a local time ",
                  "zone; have Spark rewrite the file with its rebase modes set to CORRECTED");
    }
    store(at, ticks + gregorian_shift(divide_down(ticks, per_day)) * per_day);
  }
  return {};
}

}  // namespace lakekit::detail::pq_read
