// SHA-256 and its HMAC, which request signing needs.
#pragma once

#include <array>
#include <cstdint>

#include "lakekit/api/core/buffer.hpp"

namespace lakekit::detail::s3 {

using Digest = std::array<uint8_t, 32>;

class Sha256 {
 public:
  Sha256& add(Bytes bytes);
  /// Of all that was added so far.
  Digest digest() const;

 private:
  void compress(const uint8_t* block);

  std::array<uint32_t, 8> state_ = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                    0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  std::array<uint8_t, 64> pending_ = {};
  uint64_t length_ = 0;
};

Digest sha256(Bytes bytes);
Digest hmac_sha256(Bytes key, std::string_view message);

}  // namespace lakekit::detail::s3
