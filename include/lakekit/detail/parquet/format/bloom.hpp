// Parquet's split-block Bloom filters.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "lakekit/api/core/buffer.hpp"

namespace lakekit::detail::pq {

inline constexpr size_t bloom_block_size = 32;
inline constexpr size_t max_bloom_size = size_t{128} << 20;

/// The hash of a value in its PLAIN form, without a length in front of a byte array.
uint64_t bloom_hash(Bytes plain_value);
/// The size in bytes, a power of two, that holds `distinct` values at that rate of false positives.
size_t bloom_size(uint64_t distinct, double false_positive_rate);

/// `bitset` is a whole number of blocks, and starts as zeros.
void bloom_insert(std::span<uint8_t> bitset, uint64_t hash);
bool bloom_may_contain(Bytes bitset, uint64_t hash);

/// Appends the header, the bitset and a seal. Returns the length for the footer, which leaves the seal out.
int32_t encode_bloom_filter(Bytes bitset, std::string& out);

struct BloomHeader {
  size_t header_size = 0;
  size_t bitset_size = 0;  ///< 0 for a kind of filter that we do not know.
};

Result<BloomHeader> decode_bloom_header(Bytes bytes);

}  // namespace lakekit::detail::pq
