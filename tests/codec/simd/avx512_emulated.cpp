// The AVX-512 kernels, unchanged, on any CPU with AVX2: SIMDe stands in for the intrinsics. tests/long/ builds this.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#include <immintrin.h>

#include <algorithm>
#include <cstring>

#define SIMDE_X86_AVX512F_ENABLE_NATIVE_ALIASES
#define SIMDE_X86_AVX512BW_ENABLE_NATIVE_ALIASES
#define SIMDE_X86_AVX512VBMI_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

// What SIMDe 0.7 lacks. Like the instructions, the masked ones touch no byte outside their mask.
namespace missing {

__m512i maskz_loadu_epi8(uint64_t mask, const void* from) {
  uint8_t bytes[64] = {};
  for (size_t i = 0; i < 64; ++i) {
    if ((mask >> i) & 1) bytes[i] = static_cast<const uint8_t*>(from)[i];
  }
  return _mm512_loadu_si512(bytes);
}

void mask_storeu_epi8(void* to, uint64_t mask, __m512i value) {
  uint8_t bytes[64];
  _mm512_storeu_si512(bytes, value);
  for (size_t i = 0; i < 64; ++i) {
    if ((mask >> i) & 1) static_cast<uint8_t*>(to)[i] = bytes[i];
  }
}

template <class Lane>
__m512i maskz_expand(unsigned mask, __m512i value) {
  Lane in[64 / sizeof(Lane)];
  Lane out[64 / sizeof(Lane)] = {};
  _mm512_storeu_si512(in, value);
  for (size_t i = 0, taken = 0; i < 64 / sizeof(Lane); ++i) {
    if ((mask >> i) & 1) out[i] = in[taken++];
  }
  return _mm512_loadu_si512(out);
}

__m512i alignr_epi32(__m512i high, __m512i low, int shift) {
  uint32_t lanes[32];
  _mm512_storeu_si512(lanes, low);
  _mm512_storeu_si512(lanes + 16, high);
  return _mm512_loadu_si512(lanes + shift % 16);
}

__m512i cvtepu32_epi64(__m256i value) {
  uint32_t in[8];
  uint64_t out[8];
  std::memcpy(in, &value, sizeof in);
  std::copy_n(in, 8, out);
  return _mm512_loadu_si512(out);
}

}  // namespace missing

// It has the two compressions, but not their aliases.
#undef _mm512_maskz_loadu_epi8
#undef _mm512_mask_storeu_epi8
#undef _mm512_maskz_expand_epi32
#undef _mm512_maskz_expand_epi64
#undef _mm512_maskz_compress_epi32
#undef _mm512_maskz_compress_epi64
#undef _mm512_alignr_epi32
#undef _mm512_cvtepu32_epi64
#define _mm512_maskz_loadu_epi8 missing::maskz_loadu_epi8
#define _mm512_mask_storeu_epi8 missing::mask_storeu_epi8
#define _mm512_maskz_expand_epi32 missing::maskz_expand<uint32_t>
#define _mm512_maskz_expand_epi64 missing::maskz_expand<uint64_t>
#define _mm512_maskz_compress_epi32 simde_mm512_maskz_compress_epi32
#define _mm512_maskz_compress_epi64 simde_mm512_maskz_compress_epi64
#define _mm512_alignr_epi32 missing::alignr_epi32
#define _mm512_cvtepu32_epi64 missing::cvtepu32_epi64

// No target attribute, so a real AVX-512 intrinsic that was left in would not compile.
#define LAKEKIT_DETAIL_AVX512
#include "kernel_checks.hpp"
#include "lakekit/core.hpp"
#include "lakekit/detail/codec/simd/avx512.hpp"

TEST_CASE("the AVX-512 kernels agree with plain loops") {
  kernel_checks::check_all(lakekit::detail::simd::avx512::table);
}
