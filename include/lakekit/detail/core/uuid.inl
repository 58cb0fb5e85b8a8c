// Random names.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/platform/clock.hpp"
#include "lakekit/detail/platform/entropy.hpp"

namespace lakekit::detail {

// For a sandbox that forbids the system call: time, process and address are all that is left.
inline uint64_t makeshift_bits(const void* place) {
  uint64_t mixed = static_cast<uint64_t>(system_now().time_since_epoch().count());
  const auto since_boot = static_cast<uint64_t>(stopwatch_reading().count());
  for (const uint64_t part : {since_boot, process_number(), uint64_t{reinterpret_cast<uintptr_t>(place)}}) {
    mixed = (mixed ^ part) * 0x9e3779b97f4a7c15;
    mixed ^= mixed >> 32;
  }
  return mixed;
}

inline void fill_random(uint8_t* bytes, size_t words) {
  if (system_entropy({bytes, words * 8})) return;
  for (size_t word = 0; word < words; ++word) store(bytes + word * 8, makeshift_bits(bytes + word * 8));
}

LAKEKIT_INLINE uint64_t random_bits() {
  uint8_t bytes[8];
  fill_random(bytes, 1);
  return load<uint64_t>(bytes);
}

LAKEKIT_INLINE Uuid Uuid::random() {
  Uuid uuid;
  fill_random(uuid.bytes.data(), 2);
  uuid.bytes[6] = (uuid.bytes[6] & 0x0f) | 0x40;
  uuid.bytes[8] = (uuid.bytes[8] & 0x3f) | 0x80;
  return uuid;
}

LAKEKIT_INLINE std::optional<Uuid> Uuid::parse(std::string_view text) {
  if (text.size() != 36) return std::nullopt;
  Uuid uuid;
  size_t at = 0;
  for (uint8_t& byte : uuid.bytes) {
    if ((at == 8 || at == 13 || at == 18 || at == 23) && text[at++] != '-') return std::nullopt;
    const int high = hex_digit(text[at++]);
    const int low = hex_digit(text[at++]);
    if (high < 0 || low < 0) return std::nullopt;
    byte = static_cast<uint8_t>(high * 16 + low);
  }
  return uuid;
}

LAKEKIT_INLINE std::string Uuid::to_string() const {
  std::string text = to_hex(bytes);
  for (const size_t at : {8, 13, 18, 23}) text.insert(at, 1, '-');
  return text;
}

}  // namespace lakekit::detail
