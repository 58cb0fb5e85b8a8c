// The writers whose statistics are known to be false.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/parquet/read/file/writers.hpp"

namespace lakekit::detail::pq_read {

/// Kinds of leaf, as bits.
struct LeafKinds {
  enum : unsigned {
    text = 1,  ///< Strings and binaries.
    fixed_bytes = 2,
    integer_decimal = 4,
    fixed_decimal = 8,
    varying_decimal = 16,
    unsigned_integer = 32,
    nested = 64,
    other = 128,
    byte_decimal = fixed_decimal | varying_decimal,
    bytes = text | fixed_bytes | byte_decimal,
    decimal = integer_decimal | byte_decimal,
    all = 255,
  };
};

struct WriterFault {
  std::string_view program;  ///< What `created_by` starts with.
  Release fixed_in;
  unsigned bounds;
  unsigned null_counts = 0;
};

inline constexpr Release never_fixed = {INT64_MAX, 0};

/// Up to Arrow 3, "parquet-cpp" has a version 1 of its own; from then on "parquet-cpp-arrow" has Arrow's.
inline constexpr WriterFault writer_faults[] = {
    {"parquet-mr", {1, 10}, LeafKinds::bytes | LeafKinds::unsigned_integer},  // PARQUET-251, PARQUET-686
    {"parquet-cpp", {1, 3}, LeafKinds::bytes | LeafKinds::unsigned_integer},  // PARQUET-686
    {"parquet-cpp", {4, 0}, LeafKinds::byte_decimal},                         // ARROW-6149
    {"parquet-cpp", {6, 0}, 0, LeafKinds::nested},                            // nulls above the leaf
    {"parquet-cpp", {11, 0}, LeafKinds::text, LeafKinds::text},  // dictionaries: ARROW-12513, apache/arrow#15042
    {"parquet-rs", {14, 0}, LeafKinds::bytes},                   // apache/arrow-rs#1621
    {"parquet-rs", never_fixed, LeafKinds::varying_decimal},     // apache/arrow-rs#10860
    {"Arrow2", never_fixed, LeafKinds::all},                     // pola-rs/polars#7842
    {"Polars", never_fixed, LeafKinds::byte_decimal | LeafKinds::unsigned_integer},  // pola-rs/polars#29347, #16766
    {"ClickHouse", {25, 9}, LeafKinds::decimal},                                     // ClickHouse/ClickHouse#83754
    {"hyparquet", never_fixed, LeafKinds::decimal},                                  // hyparam/hyparquet-writer#38
};

inline unsigned kind_of_values(const Leaf& leaf) {
  const bool varying = leaf.physical == pq::Physical::byte_array;
  const bool fixed = leaf.physical == pq::Physical::fixed;
  if (leaf.type.id() == TypeId::decimal) {
    return varying ? LeafKinds::varying_decimal : fixed ? LeafKinds::fixed_decimal : LeafKinds::integer_decimal;
  }
  if (varying || fixed) return varying ? LeafKinds::text : LeafKinds::fixed_bytes;
  const bool is_unsigned = leaf.type.id() >= TypeId::uint8 && leaf.type.id() <= TypeId::uint64;
  return is_unsigned ? LeafKinds::unsigned_integer : LeafKinds::other;
}

LAKEKIT_INLINE Release parse_release(std::string_view text) {
  Release release{};
  for (int64_t& part : release) {
    const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    part = parse_int(text.substr(0, digits)).value_or(0);
    if (!text.substr(digits).starts_with('.')) break;
    text.remove_prefix(digits + 1);
  }
  return release;
}

LAKEKIT_INLINE void doubt_statistics(std::string_view created_by, std::span<Leaf> leaves) {
  constexpr std::string_view before_release = " version ";
  const size_t at = created_by.find(before_release);
  const Release release = parse_release(at == created_by.npos ? "" : created_by.substr(at + before_release.size()));
  for (const WriterFault& fault : writer_faults) {
    if (!created_by.starts_with(fault.program) || release >= fault.fixed_in) continue;
    for (Leaf& leaf : leaves) {
      const unsigned kinds = kind_of_values(leaf) | (leaf.nested ? unsigned{LeafKinds::nested} : 0);
      leaf.false_bounds |= (kinds & fault.bounds) != 0;
      leaf.false_null_counts |= (kinds & fault.null_counts) != 0;
    }
  }
}

}  // namespace lakekit::detail::pq_read
