// Parquet's split-block Bloom filters.
#pragma once

#include <cmath>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/codec/thrift/thrift.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/parquet/format/bloom.hpp"
#include "lakekit/detail/parquet/format/integrity.hpp"

namespace lakekit::detail::pq {

inline size_t bloom_block_offset(size_t bitset_size, uint64_t hash) {
  return static_cast<size_t>((hash >> 32) * (bitset_size / bloom_block_size) >> 32) * bloom_block_size;
}

// The one bit that a hash has in each of its block's eight words.
inline uint32_t bloom_mask(uint64_t hash, size_t word) {
  static constexpr uint32_t salts[8] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                        0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
  return uint32_t{1} << (static_cast<uint32_t>(hash) * salts[word] >> 27);
}

LAKEKIT_INLINE uint64_t bloom_hash(Bytes plain_value) {
  return xxh64(plain_value);
}

LAKEKIT_INLINE size_t bloom_size(uint64_t distinct, double false_positive_rate) {
  // Each value sets 1 of 32 bits in 8 words: the rate is about (1 - e^(-distinct / bytes))^8.
  const double per_word = std::sqrt(std::sqrt(std::sqrt(false_positive_rate)));
  const double wanted = static_cast<double>(distinct) / -std::log(1 - per_word);
  size_t size = bloom_block_size;
  while (size < max_bloom_size && static_cast<double>(size) < wanted) size *= 2;
  return size;
}

LAKEKIT_INLINE void bloom_insert(std::span<uint8_t> bitset, uint64_t hash) {
  uint8_t* block = bitset.data() + bloom_block_offset(bitset.size(), hash);
  for (size_t word = 0; word < 8; ++word) {
    store(block + 4 * word, load<uint32_t>(block + 4 * word) | bloom_mask(hash, word));
  }
}

LAKEKIT_INLINE bool bloom_may_contain(Bytes bitset, uint64_t hash) {
  const uint8_t* block = bitset.data() + bloom_block_offset(bitset.size(), hash);
  for (size_t word = 0; word < 8; ++word) {
    if ((load<uint32_t>(block + 4 * word) & bloom_mask(hash, word)) == 0) return false;
  }
  return true;
}

// Fields 2 to 4 of the header are unions that choose the algorithm, the hash and the compression. Each has one member.
inline constexpr int first_bloom_choice = 2;
inline constexpr int last_bloom_choice = 4;

LAKEKIT_INLINE int32_t encode_bloom_filter(Bytes bitset, std::string& out) {
  const size_t start = out.size();
  thrift::Writer writer(out);
  writer.i32(1, static_cast<int32_t>(bitset.size()));
  for (int id = first_bloom_choice; id <= last_bloom_choice; ++id) {
    writer.begin(id);
    writer.empty(1);
    writer.end();
  }
  writer.end();
  out.append(as_text(bitset));
  const size_t length = out.size() - start;
  seal_block(out, start);
  return static_cast<int32_t>(length);
}

LAKEKIT_INLINE Result<BloomHeader> decode_bloom_header(Bytes bytes) {
  thrift::Reader in(bytes);
  int32_t size = 0;
  bool known = true;
  for (thrift::FieldHeader field; in.next(field);) {
    if (field.id == 1) {
      size = in.i32(field.type);
    } else if (field.id >= first_bloom_choice && field.id <= last_bloom_choice) {
      for (auto choice = in.enter(field.type); in.next(choice); in.skip(choice.type)) known = known && choice.id == 1;
    } else {
      in.skip(field.type);
    }
  }
  LAKEKIT_CHECK(in.status());
  if (!known) return BloomHeader{in.position(), 0};
  if (size <= 0 || static_cast<size_t>(size) % bloom_block_size != 0) {
    return fail(Errc::corrupt, "a size of ", size, " bytes is not a whole number of blocks");
  }
  return BloomHeader{in.position(), static_cast<size_t>(size)};
}

}  // namespace lakekit::detail::pq
