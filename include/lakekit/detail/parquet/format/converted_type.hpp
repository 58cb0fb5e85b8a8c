// The logical type that each of Parquet's deprecated converted types stands for.
#pragma once

#include <array>

#include "lakekit/detail/parquet/format/metadata.hpp"

namespace lakekit::detail::pq {

/// Indexed by the converted type's number.
inline constexpr std::array<LogicalType, 22> converted_types = {{
    {.kind = Logical::string},
    {.kind = Logical::map},
    {.kind = Logical::map_key_value},
    {.kind = Logical::list},
    {.kind = Logical::enumeration},
    {.kind = Logical::decimal},
    {.kind = Logical::date},
    {.kind = Logical::time, .unit = TimeUnit::millis},
    {.kind = Logical::time, .unit = TimeUnit::micros},
    {.kind = Logical::timestamp, .unit = TimeUnit::millis},
    {.kind = Logical::timestamp, .unit = TimeUnit::micros},
    {.kind = Logical::integer, .bit_width = 8, .is_signed = false},
    {.kind = Logical::integer, .bit_width = 16, .is_signed = false},
    {.kind = Logical::integer, .bit_width = 32, .is_signed = false},
    {.kind = Logical::integer, .bit_width = 64, .is_signed = false},
    {.kind = Logical::integer, .bit_width = 8},
    {.kind = Logical::integer, .bit_width = 16},
    {.kind = Logical::integer, .bit_width = 32},
    {.kind = Logical::integer, .bit_width = 64},
    {.kind = Logical::json},
    {.kind = Logical::bson},
    {.kind = Logical::interval},
}};

}  // namespace lakekit::detail::pq
