// Arrow's format strings and extension names, beside our types.
#pragma once

#include <string_view>

#include "lakekit/api/data/type.hpp"

namespace lakekit::detail::arrow {

/// Also how a value is stored there, which may differ from how we hold it.
struct Format {
  std::string_view text;  ///< A timestamp's is followed by its zone.
  TypeId id;
  Layout stored;
  TimeUnit unit = TimeUnit::micros;
  int32_t scale = 1;  ///< To our value: multiply, or if negative divide.
};

/// The first entry for a type is the one we export.
inline constexpr Format formats[] = {
    {"n", TypeId::null, Layout::none},
    {"b", TypeId::boolean, Layout::bits},
    {"c", TypeId::int8, Layout::int8},
    {"s", TypeId::int16, Layout::int16},
    {"i", TypeId::int32, Layout::int32},
    {"l", TypeId::int64, Layout::int64},
    {"C", TypeId::uint8, Layout::uint8},
    {"S", TypeId::uint16, Layout::uint16},
    {"I", TypeId::uint32, Layout::uint32},
    {"L", TypeId::uint64, Layout::uint64},
    {"f", TypeId::float32, Layout::float32},
    {"e", TypeId::float32, Layout::uint16},
    {"g", TypeId::float64, Layout::float64},
    {"u", TypeId::string, Layout::bytes},
    {"U", TypeId::string, Layout::bytes},
    {"vu", TypeId::string, Layout::bytes},
    {"z", TypeId::binary, Layout::bytes},
    {"Z", TypeId::binary, Layout::bytes},
    {"vz", TypeId::binary, Layout::bytes},
    {"tdD", TypeId::date, Layout::int32},
    {"tdm", TypeId::date, Layout::int64, TimeUnit::micros, -86'400'000},
    {"ttm", TypeId::time, Layout::int32, TimeUnit::millis},
    {"tts", TypeId::time, Layout::int32, TimeUnit::millis, 1000},
    {"ttu", TypeId::time, Layout::int64},
    {"ttn", TypeId::time, Layout::int64, TimeUnit::nanos},
    {"tsm:", TypeId::timestamp_ntz, Layout::int64, TimeUnit::millis},
    {"tss:", TypeId::timestamp_ntz, Layout::int64, TimeUnit::millis, 1000},
    {"tsu:", TypeId::timestamp_ntz, Layout::int64},
    {"tsn:", TypeId::timestamp_ntz, Layout::int64, TimeUnit::nanos},
    {"+s", TypeId::structure, Layout::structure},
    {"+l", TypeId::list, Layout::list},
    {"+L", TypeId::list, Layout::list},
    {"+w:", TypeId::list, Layout::list},
    {"+m", TypeId::map, Layout::list},
};

inline constexpr std::string_view extension_key = "ARROW:extension:name";
inline constexpr std::string_view uuid_extension = "arrow.uuid";
inline constexpr std::string_view variant_extension = "arrow.parquet.variant";

}  // namespace lakekit::detail::arrow
