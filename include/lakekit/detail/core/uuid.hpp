// Random names.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lakekit::detail {

struct Uuid {
  std::array<uint8_t, 16> bytes{};

  /// Version 4, from the system's random source.
  static Uuid random();
  /// The 36-character form, in either letter case.
  static std::optional<Uuid> parse(std::string_view text);
  std::string to_string() const;

  friend bool operator==(const Uuid&, const Uuid&) = default;
};

/// For jitter.
uint64_t random_bits();

}  // namespace lakekit::detail
