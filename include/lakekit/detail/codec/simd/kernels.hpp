// The hot loops, in one table per instruction set, chosen at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

#include "lakekit/api/core/buffer.hpp"

namespace lakekit::detail::simd {

/// The least and greatest of some values. With no values, or only NaNs, `min > max`. A zero may have either sign.
template <class T>
struct MinMax {
  T min;
  T max;
  bool has_nan = false;
};

/// The bytes that equal one of `any_of` (repeat an entry to fill it), or are less than `below`.
struct ByteClass {
  uint8_t any_of[4];
  uint8_t below = 0;
};

/// No kernel needs padding or alignment, and none touches a byte outside the stated ranges. A bitmap starts at bit 0;
/// one that is written gets `bytes_for_bits(count)` bytes, with the spare bits zero. `count` may be 0.
struct Kernels {
  /// "portable", "avx2", "avx512" or "neon".
  const char* name;

  /// Reads `count` values of `width` bits (0 to 32, or to 64), lowest bit first. `in` must hold them; pass all the
  /// bytes that may be read, since the last few values of `in` take a slower path.
  void (*unpack32)(Bytes in, unsigned width, size_t count, uint32_t* out);
  void (*unpack64)(Bytes in, unsigned width, size_t count, uint64_t* out);
  /// Writes `bytes_for_bits(count * width)` bytes. The values must fit the width.
  void (*pack32)(const uint32_t* in, unsigned width, size_t count, uint8_t* out);
  void (*pack64)(const uint64_t* in, unsigned width, size_t count, uint8_t* out);

  /// `out[i] = table[indices[i]]` for elements of 4 or 8 bytes. False if an index is not below `table_size`.
  bool (*gather32)(const void* table, size_t table_size, const uint32_t* indices, size_t count, void* out);
  bool (*gather64)(const void* table, size_t table_size, const uint32_t* indices, size_t count, void* out);

  /// Spreads the first `present` elements, in place, to the set bits of `bits`, and zeroes the other slots. `present`
  /// is the number of set bits.
  void (*expand32)(void* values, size_t present, const uint8_t* bits, size_t count);
  void (*expand64)(void* values, size_t present, const uint8_t* bits, size_t count);
  /// Copies the elements whose bit is set, and returns how many. `out` may be `in`.
  size_t (*compress32)(const void* in, const uint8_t* bits, size_t count, void* out);
  size_t (*compress64)(const void* in, const uint8_t* bits, size_t count, void* out);

  /// In place and wrapping: `values[i] = previous += values[i] + step`. Returns the last sum.
  uint32_t (*prefix_sum32)(uint32_t* values, size_t count, uint32_t step, uint32_t previous);
  uint64_t (*prefix_sum64)(uint64_t* values, size_t count, uint64_t step, uint64_t previous);

  /// Bounds of `values[i] ^ flip`. Call these through `min_max`.
  MinMax<int32_t> (*min_max32)(const int32_t* values, size_t count, int32_t flip);
  MinMax<int64_t> (*min_max64)(const int64_t* values, size_t count, int64_t flip);
  MinMax<float> (*min_max_float)(const float* values, size_t count);
  MinMax<double> (*min_max_double)(const double* values, size_t count);

  /// Bit `i` is `values[i] - low <= span`, wrapping: any comparison or BETWEEN, signed or not. See `compare`.
  void (*in_range32)(const uint32_t* values, size_t count, uint32_t low, uint32_t span, uint8_t* bits);
  void (*in_range64)(const uint64_t* values, size_t count, uint64_t low, uint64_t span, uint8_t* bits);
  /// Bit `i` is `(low <= values[i] && values[i] <= high) != invert`.
  void (*in_range_float)(const float* values, size_t count, float low, float high, bool invert, uint8_t* bits);
  void (*in_range_double)(const double* values, size_t count, double low, double high, bool invert, uint8_t* bits);

  /// BYTE_STREAM_SPLIT of elements of `width` bytes: byte `k` of element `i` is `streams[k * stride + i]`.
  void (*join_streams)(const uint8_t* streams, size_t stride, size_t width, size_t count, uint8_t* out);
  void (*split_streams)(const uint8_t* in, size_t stride, size_t width, size_t count, uint8_t* streams);

  /// zlib's CRC-32, going on from `crc`, which is 0 at the start.
  uint32_t (*crc32)(uint32_t crc, const uint8_t* data, size_t size);

  /// Bit `i` says whether `text[i]` is in the class. Call it on kilobytes, not on single fields.
  void (*classify)(const uint8_t* text, size_t size, ByteClass wanted, uint8_t* bits);
  /// The number of leading bytes that are below 0x80.
  size_t (*ascii_prefix)(const uint8_t* text, size_t size);
};

/// Those that writing a file needs. A table keeps all its kernels in a program, so a writer asks for this one.
struct WriteKernels {
  decltype(Kernels::pack32) pack32;
  decltype(Kernels::pack64) pack64;
  decltype(Kernels::compress32) compress32;
  decltype(Kernels::compress64) compress64;
  decltype(Kernels::min_max32) min_max32;
  decltype(Kernels::min_max64) min_max64;
  decltype(Kernels::min_max_float) min_max_float;
  decltype(Kernels::min_max_double) min_max_double;
  decltype(Kernels::split_streams) split_streams;
  decltype(Kernels::crc32) crc32;
};

/// The best table for this CPU, or the one that the LAKEKIT_SIMD environment variable names if this CPU can run it.
const Kernels& kernels();

/// The part of `kernels()` that a writer needs.
const WriteKernels& write_kernels();

/// The table of that name, or null if this build or CPU cannot run it.
const Kernels* kernels_named(std::string_view name);

/// True if this CPU has BMI2, and LAKEKIT_SIMD is not "portable".
bool has_bmi2();

/// True if, what is more, its bit deposit and extract are not microcoded.
bool has_fast_bit_deposit();

/// Bounds of 32- or 64-bit integers, floats or doubles. NaNs are left out.
template <class T>
MinMax<T> min_max(const T* values, size_t count) {
  if constexpr (std::is_same_v<T, float>) {
    return write_kernels().min_max_float(values, count);
  } else if constexpr (std::is_same_v<T, double>) {
    return write_kernels().min_max_double(values, count);
  } else {
    using Signed = std::make_signed_t<T>;
    constexpr Signed flip = std::is_signed_v<T> ? 0 : std::numeric_limits<Signed>::min();
    MinMax<Signed> found;
    if constexpr (sizeof(T) == 4) {
      found = write_kernels().min_max32(reinterpret_cast<const Signed*>(values), count, flip);
    } else {
      found = write_kernels().min_max64(reinterpret_cast<const Signed*>(values), count, flip);
    }
    return {static_cast<T>(found.min ^ flip), static_cast<T>(found.max ^ flip)};
  }
}

enum class Comparison : uint8_t { equal, not_equal, less, less_equal, greater, greater_equal };

/// Bit `i` is `values[i] op operand`, in SQL's order: NaN is the greatest value and equals itself, and -0.0 equals 0.0.
void compare(const int32_t* values, size_t count, Comparison op, int32_t operand, uint8_t* bits);
void compare(const uint32_t* values, size_t count, Comparison op, uint32_t operand, uint8_t* bits);
void compare(const int64_t* values, size_t count, Comparison op, int64_t operand, uint8_t* bits);
void compare(const uint64_t* values, size_t count, Comparison op, uint64_t operand, uint8_t* bits);
void compare(const float* values, size_t count, Comparison op, float operand, uint8_t* bits);
void compare(const double* values, size_t count, Comparison op, double operand, uint8_t* bits);

}  // namespace lakekit::detail::simd
