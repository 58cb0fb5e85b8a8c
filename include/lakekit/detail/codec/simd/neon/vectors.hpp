// What the NEON kernels share: whether NEON is there, and the steps that AArch64 and ARMv7 spell differently.
#pragma once

#include <cstdint>

#include "lakekit/detail/platform/arm_features.hpp"
#include "lakekit/detail/platform/compiler.hpp"

// Debian's armhf baseline has no NEON, but GCC can enable it for single functions.
#if LAKEKIT_DETAIL_GNU && defined(__ARM_NEON)
#define LAKEKIT_DETAIL_NEON
#elif LAKEKIT_DETAIL_GNU && defined(__arm__) && defined(__linux__) && defined(__ARM_FP) && __ARM_ARCH >= 7 && \
    !defined(__clang__)
#define LAKEKIT_DETAIL_NEON [[gnu::target("fpu=neon")]]
#endif

#if defined(LAKEKIT_DETAIL_NEON)
#include <arm_neon.h>

#define LAKEKIT_DETAIL_NEON_STEP LAKEKIT_DETAIL_NEON [[gnu::always_inline]] inline

namespace lakekit::detail::simd::neon {

inline bool is_supported() {
  return arm_has_neon();
}

template <class T>
struct VectorOf {
  typedef T Type __attribute__((vector_size(16)));
};

/// 16 bytes as lanes of `T`, on which the operators work.
template <class T>
using Vector = typename VectorOf<T>::Type;

/// The same bytes as lanes of `T`.
template <class T, class Lanes>
LAKEKIT_DETAIL_NEON_STEP Vector<T> as(Lanes lanes) {
  return reinterpret_cast<Vector<T>>(lanes);
}

/// As bytes, so that ARMv7 expects no alignment.
template <class T>
LAKEKIT_DETAIL_NEON_STEP Vector<T> read(const T* from) {
  return as<T>(vld1q_u8(reinterpret_cast<const uint8_t*>(from)));
}

LAKEKIT_DETAIL_NEON_STEP uint8x16x2_t read_two(const uint8_t* from) {
#if defined(__aarch64__)
  return vld1q_u8_x2(from);
#else
  return {{read(from), read(from + 16)}};
#endif
}

template <class Lanes>
LAKEKIT_DETAIL_NEON_STEP void write(void* to, Lanes lanes) {
  vst1q_u8(static_cast<uint8_t*>(to), as<uint8_t>(lanes));
}

/// An index over 15 gives 0.
LAKEKIT_DETAIL_NEON_STEP uint8x16_t shuffle(uint8x16_t bytes, uint8x16_t indices) {
#if defined(__aarch64__)
  return vqtbl1q_u8(bytes, indices);
#else
  const uint8x8x2_t halves = {{vget_low_u8(bytes), vget_high_u8(bytes)}};
  return vcombine_u8(vtbl2_u8(halves, vget_low_u8(indices)), vtbl2_u8(halves, vget_high_u8(indices)));
#endif
}

/// An index over 31 gives 0.
LAKEKIT_DETAIL_NEON_STEP uint8x16_t shuffle(uint8x16x2_t bytes, uint8x16_t indices) {
#if defined(__aarch64__)
  return vqtbl2q_u8(bytes, indices);
#else
  const uint8x8x4_t quarters = {
      {vget_low_u8(bytes.val[0]), vget_high_u8(bytes.val[0]), vget_low_u8(bytes.val[1]), vget_high_u8(bytes.val[1])}};
  return vcombine_u8(vtbl4_u8(quarters, vget_low_u8(indices)), vtbl4_u8(quarters, vget_high_u8(indices)));
#endif
}

LAKEKIT_DETAIL_NEON_STEP bool any(uint32x4_t lanes) {
  return vget_lane_u64(vreinterpret_u64_u16(vqmovn_u32(lanes)), 0) != 0;
}

/// One bit for each byte of four vectors whose bytes are 0 or 255.
LAKEKIT_DETAIL_NEON_STEP uint64_t to_bits(const uint8x16_t (&tests)[4]) {
  const uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
  const uint8x16_t a = tests[0] & weights, b = tests[1] & weights, c = tests[2] & weights, d = tests[3] & weights;
#if defined(__aarch64__)
  const uint8x16_t sums = vpaddq_u8(vpaddq_u8(a, b), vpaddq_u8(c, d));
  return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
#else
  const uint8x8_t low = vpadd_u8(vpadd_u8(vget_low_u8(a), vget_high_u8(a)), vpadd_u8(vget_low_u8(b), vget_high_u8(b)));
  const uint8x8_t high = vpadd_u8(vpadd_u8(vget_low_u8(c), vget_high_u8(c)), vpadd_u8(vget_low_u8(d), vget_high_u8(d)));
  return vget_lane_u64(vreinterpret_u64_u8(vpadd_u8(low, high)), 0);
#endif
}

}  // namespace lakekit::detail::simd::neon
#endif
