// Finding a field by name without a walk over all of them.
#pragma once

#include <algorithm>
#include <bit>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/field_index.hpp"

namespace lakekit::detail {
namespace types {

/// Up to this many fields, a walk costs less than an index.
inline constexpr size_t most_fields_to_walk = 16;

/// The same for names that differ only in letter case.
inline size_t name_hash(std::string_view name) {
  uint64_t hash = 0;
  for (const char letter : with_case(name, Case::lower)) {
    hash = (std::rotl(hash, 23) ^ static_cast<uint8_t>(letter)) * 0x9E3779B97F4A7C15;
  }
  return static_cast<size_t>(hash >> 32);
}

}  // namespace types

LAKEKIT_INLINE void FieldIndex::catch_up(std::span<const Field> fields) {
  if (slots_.size() <= 2 * fields.size()) {
    slots_ = std::vector<size_t>(std::bit_ceil(2 * fields.size() + 1));
    indexed_ = 0;
  }
  const size_t mask = slots_.size() - 1;
  for (; indexed_ < fields.size(); ++indexed_) {
    const std::string& name = fields[indexed_].name;
    size_t slot = types::name_hash(name) & mask;
    while (slots_[slot] != 0 && fields[slots_[slot] - 1].name != name) slot = (slot + 1) & mask;
    if (slots_[slot] == 0) slots_[slot] = indexed_ + 1;
  }
}

LAKEKIT_INLINE std::optional<size_t> FieldIndex::look_up(std::span<const Field> fields, std::string_view name) const {
  if (slots_.empty()) return std::nullopt;
  std::optional<size_t> in_another_case;
  const size_t mask = slots_.size() - 1;
  for (size_t slot = types::name_hash(name) & mask; slots_[slot] != 0; slot = (slot + 1) & mask) {
    const size_t position = slots_[slot] - 1;
    if (fields[position].name == name) return position;
    if (!in_another_case && equals_ignoring_case(fields[position].name, name)) in_another_case = position;
  }
  return in_another_case;
}

LAKEKIT_INLINE std::optional<size_t> find_field(std::span<const Field> fields, std::string_view name, size_t likely) {
  for (size_t step = 0, index = likely; step < fields.size(); ++step, ++index) {
    if (index >= fields.size()) index = 0;
    if (fields[index].name == name) return index;
  }
  for (size_t index = 0; index < fields.size(); ++index) {
    if (equals_ignoring_case(fields[index].name, name)) return index;
  }
  return std::nullopt;
}

LAKEKIT_INLINE std::optional<size_t> find_member(const Type& type, std::string_view name) {
  const std::span<const Field> fields = type.fields();
  if (fields.size() <= types::most_fields_to_walk) return find_field(fields, name);
  const FieldIndex* index = type.fields_->index.load(std::memory_order_acquire);
  if (!index) {
    auto made = std::make_unique<FieldIndex>();
    made->catch_up(fields);
    // If another thread was first, `index` becomes that thread's.
    if (type.fields_->index.compare_exchange_strong(index, made.get(), std::memory_order_acq_rel)) {
      index = made.release();
    }
  }
  return index->look_up(fields, name);
}

}  // namespace lakekit::detail
