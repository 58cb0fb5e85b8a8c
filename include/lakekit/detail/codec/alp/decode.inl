// Decoding ALP pages.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/alp/alp.hpp"
#include "lakekit/detail/codec/alp/format.hpp"
#include "lakekit/detail/codec/integers/bit_packing.hpp"
#include "lakekit/detail/core/bits.hpp"

namespace lakekit::detail {
namespace alp {

inline Error damaged() {
  return fail(Errc::corrupt, "ALP data is damaged or ends too soon");
}

}  // namespace alp

LAKEKIT_INLINE Status AlpDecoder::open(Bytes data, size_t width) {
  *this = {};
  if (data.size() < alp::page_header_size) return alp::damaged();
  if (data[0] != 0 || data[1] != 0) {
    return fail(Errc::unsupported, "ALP in mode ", int{data[0]}, " with integer encoding ", int{data[1]},
                " is not supported; only 0 and 0 are");
  }
  const auto count = load<uint32_t>(data.data() + 3);
  if (data[2] < 3 || data[2] > 15 || count > INT32_MAX) return alp::damaged();
  vector_size_ = size_t{1} << data[2];
  data_ = data.subspan(alp::page_header_size);
  if ((count + vector_size_ - 1) / vector_size_ > data_.size() / sizeof(uint32_t)) return alp::damaged();
  width_ = width;
  count_ = count;
  return {};
}

/// The values from `position_`, which all lie in one vector.
template <class Real>
Status AlpDecoder::read_from_vector(Real* out, size_t count) const {
  using Word = alp::WordOf<Real>;
  constexpr size_t header_size = alp::vector_header_size<Real>;
  const size_t first = position_ % vector_size_;
  const size_t size = std::min(vector_size_, count_ - (position_ - first));
  const size_t offset = load<uint32_t>(data_.data() + position_ / vector_size_ * sizeof(uint32_t));
  if (offset > data_.size() || data_.size() - offset < header_size) return alp::damaged();
  const uint8_t* const header = data_.data() + offset;
  const unsigned exponent = header[0];
  const unsigned factor = header[1];
  const size_t exceptions = load<uint16_t>(header + 2);
  const auto frame = load<Word>(header + 4);
  const unsigned width = header[header_size - 1];
  const Bytes packed = data_.subspan(offset + header_size);
  const size_t packed_size = bytes_for_bits(size * width);
  const size_t exceptions_size = exceptions * alp::exception_size<Real>;
  if (exponent > alp::Format<Real>::max_exponent || factor > exponent || width > 8 * sizeof(Word) ||
      exceptions > size || packed.size() < packed_size + exceptions_size) {
    return alp::damaged();
  }

  const alp::Scale<Real> scale(exponent, factor);
  constexpr size_t step = 512;
  alignas(64) Word deltas[step];
  for (size_t done = 0; done < count; done += step) {
    const size_t taken = std::min(step, count - done);
    unpack_range(simd::kernels(), packed, width, first + done, taken, deltas);
    for (size_t i = 0; i < taken; ++i) out[done + i] = scale(static_cast<alp::IntegerOf<Real>>(deltas[i] + frame));
  }

  const uint8_t* const places = packed.data() + packed_size;
  const uint8_t* const values = places + exceptions * sizeof(uint16_t);
  for (size_t i = 0; i < exceptions; ++i) {
    const size_t place = load<uint16_t>(places + i * sizeof(uint16_t));
    if (place >= size) return alp::damaged();
    if (place - first < count) std::memcpy(out + (place - first), values + i * sizeof(Real), sizeof(Real));
  }
  return {};
}

LAKEKIT_INLINE Status AlpDecoder::read(void* out, size_t count) {
  if (count > remaining()) return alp::damaged();
  for (size_t done = 0; done < count;) {
    const size_t taken = std::min(count - done, vector_size_ - position_ % vector_size_);
    LAKEKIT_CHECK(width_ == sizeof(float) ? read_from_vector(static_cast<float*>(out) + done, taken)
                                          : read_from_vector(static_cast<double*>(out) + done, taken));
    position_ += taken;
    done += taken;
  }
  return {};
}

LAKEKIT_INLINE Status AlpDecoder::skip(size_t count) {
  if (count > remaining()) return alp::damaged();
  position_ += count;
  return {};
}

}  // namespace lakekit::detail
