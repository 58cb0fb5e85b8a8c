// SHA-256 and its HMAC.
#pragma once

#include <algorithm>
#include <bit>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"

#if LAKEKIT_WITH_S3 || defined(LAKEKIT_COMPILE_ONCE)  // otherwise nothing can call it, and it is slow to compile
#include "lakekit/detail/storage/s3/sha256.hpp"

namespace lakekit::detail::s3 {

/// The first 32 bits of the fractions of the cube roots of the first 64 primes.
inline constexpr uint32_t round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

LAKEKIT_INLINE void Sha256::compress(const uint8_t* block) {
  using std::rotr;
  uint32_t words[64];
  for (size_t i = 0; i < 16; ++i) words[i] = byte_swap32(load<uint32_t>(block + 4 * i));
  for (size_t i = 16; i < 64; ++i) {
    const uint32_t far = words[i - 15], near = words[i - 2];
    words[i] = words[i - 16] + (rotr(far, 7) ^ rotr(far, 18) ^ (far >> 3)) + words[i - 7] +
               (rotr(near, 17) ^ rotr(near, 19) ^ (near >> 10));
  }
  auto [a, b, c, d, e, f, g, h] = state_;
  for (size_t i = 0; i < 64; ++i) {
    const uint32_t choice = g ^ (e & (f ^ g)), majority = (a & b) | (c & (a | b));
    const uint32_t first = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + choice + round_constants[i] + words[i];
    h = g;
    g = f;
    f = e;
    e = d + first;
    d = c;
    c = b;
    b = a;
    a = first + (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + majority;
  }
  const uint32_t mixed[8] = {a, b, c, d, e, f, g, h};
  for (size_t i = 0; i < 8; ++i) state_[i] += mixed[i];
}

LAKEKIT_INLINE Sha256& Sha256::add(Bytes bytes) {
  while (!bytes.empty()) {
    const size_t held = length_ % 64, taken = std::min(64 - held, bytes.size());
    if (taken < 64) std::copy_n(bytes.data(), taken, pending_.data() + held);
    if (held + taken == 64) compress(taken == 64 ? bytes.data() : pending_.data());
    length_ += taken;
    bytes = bytes.subspan(taken);
  }
  return *this;
}

LAKEKIT_INLINE Digest Sha256::digest() const {
  uint8_t padding[72] = {0x80};
  const size_t before_length = 1 + (119 - length_ % 64) % 64;
  store(padding + before_length, byte_swap64(length_ * 8));
  Sha256 padded = *this;
  padded.add({padding, before_length + 8});
  Digest digest;
  for (size_t i = 0; i < 8; ++i) store(digest.data() + 4 * i, byte_swap32(padded.state_[i]));
  return digest;
}

LAKEKIT_INLINE Digest sha256(Bytes bytes) {
  return Sha256().add(bytes).digest();
}

LAKEKIT_INLINE Digest hmac_sha256(Bytes key, std::string_view message) {
  if (key.size() > 64) return hmac_sha256(sha256(key), message);
  const auto keyed_hash = [&](uint8_t mask, Bytes bytes) {
    uint8_t block[64];
    for (size_t i = 0; i < 64; ++i) block[i] = (i < key.size() ? key[i] : 0) ^ mask;
    return Sha256().add(block).add(bytes).digest();
  };
  return keyed_hash(0x5c, keyed_hash(0x36, as_bytes(message)));
}

}  // namespace lakekit::detail::s3
#endif
