// A hash table from record keys to dense numbers.
#pragma once

#include <cstring>
#include <optional>
#include <string_view>

#include "lakekit/api/core/buffer.hpp"
#include "lakekit/detail/codec/hash.hpp"

namespace lakekit::detail::hudi {

/// An array of plain values, charged to the memory budget.
template <class T>
class Array {
 public:
  size_t size() const { return bytes_.size() / sizeof(T); }
  T* begin() { return bytes_.as<T>(); }
  T* end() { return begin() + size(); }
  T& operator[](size_t index) { return bytes_.as<T>()[index]; }
  const T& operator[](size_t index) const { return bytes_.as<T>()[index]; }
  Status add(const T& value) { return bytes_.append({reinterpret_cast<const uint8_t*>(&value), sizeof(T)}); }

 private:
  Buffer bytes_;
};

/// Numbers keys from 0, in the order in which they are added.
class KeyIndex {
 public:
  size_t size() const { return keys_.size(); }

  std::optional<uint32_t> find(std::string_view key) const {
    const uint64_t slot = size() == 0 ? 0 : slots_.as<uint64_t>()[slot_of(key, hash_of(key))];
    return slot == 0 ? std::nullopt : std::optional(static_cast<uint32_t>(slot) - 1);
  }

  /// The number of `key`, which is added if it is new.
  Result<uint32_t> insert(std::string_view key) {
    if (2 * size() >= mask_) LAKEKIT_CHECK(grow());
    const uint32_t hash = hash_of(key);
    uint64_t& slot = slots_.as<uint64_t>()[slot_of(key, hash)];
    if (slot == 0) {
      LAKEKIT_CHECK(keys_.add({letters_.size(), key.size()}));
      LAKEKIT_CHECK(letters_.append(as_bytes(key)));
      slot = uint64_t{hash} << 32 | size();
    }
    return static_cast<uint32_t>(slot) - 1;
  }

 private:
  struct Key {
    size_t offset;
    size_t size;
  };

  static uint32_t hash_of(std::string_view key) { return static_cast<uint32_t>(xxh3(as_bytes(key))); }

  size_t slot_of(std::string_view key, uint32_t hash) const {
    for (size_t at = hash & mask_;; at = (at + 1) & mask_) {
      const uint64_t slot = slots_.as<uint64_t>()[at];
      if (slot == 0) return at;
      if (slot >> 32 != hash) continue;
      const Key& held = keys_[static_cast<uint32_t>(slot) - 1];
      if (letters_.text().substr(held.offset, held.size) == key) return at;
    }
  }

  Status grow() {
    const size_t mask = 4 * mask_ + 3;
    LAKEKIT_TRY(Buffer larger, Buffer::allocate((uint64_t{mask} + 1) * sizeof(uint64_t)));
    std::memset(larger.data(), 0, larger.size());
    for (const uint64_t slot : std::span(slots_.as<uint64_t>(), slots_.size() / sizeof(uint64_t))) {
      size_t at = static_cast<size_t>(slot >> 32) & mask;
      while (slot != 0 && larger.as<uint64_t>()[at] != 0) at = (at + 1) & mask;
      if (slot != 0) larger.as<uint64_t>()[at] = slot;
    }
    slots_ = std::move(larger);
    mask_ = mask;
    return {};
  }

  Buffer slots_;  // the hash, then the key's number plus one; 0 if free
  size_t mask_ = 0;
  Array<Key> keys_;
  Buffer letters_;
};

}  // namespace lakekit::detail::hudi
