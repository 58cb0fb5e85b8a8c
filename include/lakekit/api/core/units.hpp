// Time and size, as values and as people write them.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "lakekit/api/core/result.hpp"

namespace lakekit {

/// A span of time, in Delta's resolution.
using Duration = std::chrono::microseconds;
/// An instant, in microseconds since 1970 UTC.
using Timestamp = std::chrono::sys_time<Duration>;
/// A day, counted from 1970-01-01.
using Date = std::chrono::sys_days;

/// Reads `250ms`, `30s`, `5m`, `12h`, `7d`, and Delta's `interval 2 weeks`.
Result<Duration> parse_duration(std::string_view text);
/// Reads `4096`, `16MiB` (powers of 1,024) or `1.5GB` (powers of 1,000).
Result<uint64_t> parse_size(std::string_view text);
/// A duration in its largest whole unit, as `parse_duration` reads it.
std::string format_duration(Duration duration);
/// A size for people: `1.5 MiB`.
std::string format_size(uint64_t bytes);

}  // namespace lakekit
