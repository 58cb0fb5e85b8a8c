// Elias gamma and delta codes.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <span>

#include "lakekit/api/core/buffer.hpp"
#include "lakekit/detail/codec/integers/varint.hpp"

namespace lakekit {

/// A code for the numbers 1 to 2^64. Bits fill each byte from the top, and zeros pad the last one.
enum class Elias : uint8_t {
  gamma,  ///< As many zeros as the number has bits after its first, then the number: 5 is `00101`.
  delta,  ///< The number of bits in gamma, then the bits after the first: 5 is `01101`. Shorter from 32 on.
};

/// Which number stands for a value.
enum class EliasMapping : uint8_t {
  /// Any value: unsigned 0, 1, 2, 3 and signed 0, -1, 1, -2 are the numbers 1, 2, 3, 4.
  any,
  /// The value itself, as in the textbooks. It must be at least 1.
  positive,
  /// For values in ascending order, repeats allowed: the first as under `any`, then each difference plus 1.
  gaps,
};

/// The bytes do not record these, so decode with the options that encoded.
struct EliasOptions {
  EliasMapping mapping = EliasMapping::any;  ///< Which number stands for a value.
  /// Deals the codes in turn to four streams, which decode about twice as fast. The sizes of the first three, as
  /// ULEB128, come first.
  bool interleaved = false;
};

namespace detail::elias {

/// Each takes or gives the numbers less 1, so that they fit 64 bits.
Status encode(Elias code, bool interleaved, std::span<const uint64_t> values, Buffer& out);
Status decode(Elias code, bool interleaved, Bytes in, std::span<uint64_t> values);
/// Gives the numbers themselves, and refuses 2^64.
Status decode_positive(Elias code, bool interleaved, Bytes in, std::span<uint64_t> numbers);

/// The bits in the code of `value + 1`.
unsigned code_length(Elias code, uint64_t value);

template <std::integral T>
uint64_t to_unsigned(T value) {
  if constexpr (std::signed_integral<T>) return zigzag_encode(value);
  return static_cast<uint64_t>(value);
}

/// Undoes a mapping. `numbers` may be the memory of `values`. False if a value does not fit `T`.
template <std::integral T>
bool from_numbers(const uint64_t* numbers, EliasMapping mapping, std::span<T> values) {
  constexpr auto greatest = static_cast<uint64_t>(std::numeric_limits<T>::max());
  bool fits = true;
  for (size_t i = 0; i < values.size(); ++i) {
    uint64_t value = numbers[i];
    if (mapping == EliasMapping::gaps && i != 0) {
      fits &= value <= greatest - static_cast<uint64_t>(values[i - 1]);
      value += static_cast<uint64_t>(values[i - 1]);
    } else if (mapping != EliasMapping::positive && std::signed_integral<T>) {
      fits &= value / 2 <= greatest;
      value = static_cast<uint64_t>(zigzag_decode(value));
    } else {
      fits &= value <= greatest;
    }
    values[i] = static_cast<T>(value);
  }
  return fits;
}

}  // namespace detail::elias

/// Appends the codes of `values`, a contiguous range of integers, to `out`. It does not store how many there are.
/// Fails with `Errc::invalid_argument`, and appends nothing, if a value does not suit the mapping.
template <Elias code, class Values>
Status elias_encode(const Values& values, Buffer& out, EliasOptions options = {}) {
  const std::span all(values);
  LAKEKIT_TRY(Buffer scratch, Buffer::allocate(uint64_t{all.size()} * 8));
  uint64_t* numbers = scratch.as<uint64_t>();
  for (size_t i = 0; i < all.size(); ++i) {
    if (options.mapping == EliasMapping::positive) {
      if (all[i] < 1) return detail::fail(Errc::invalid_argument, "value ", i, " is not positive; use another mapping");
      numbers[i] = static_cast<uint64_t>(all[i]) - 1;
    } else if (options.mapping == EliasMapping::gaps && i != 0) {
      if (all[i] < all[i - 1]) return detail::fail(Errc::invalid_argument, "value ", i, " is below the one before it");
      numbers[i] = static_cast<uint64_t>(all[i]) - static_cast<uint64_t>(all[i - 1]);
    } else {
      numbers[i] = detail::elias::to_unsigned(all[i]);
    }
  }
  return detail::elias::encode(code, options.interleaved, {numbers, all.size()}, out);
}

/// Fills `values`, a contiguous range of integers, from exactly the bytes of `in`, which need no padding. Fails with
/// `Errc::corrupt` if `in` is cut short or goes on, or if a code or a value is too large. `uint64_t` is fastest.
template <Elias code, class Values>
Status elias_decode(Bytes in, Values&& values, EliasOptions options = {}) {
  const std::span<typename decltype(std::span(values))::element_type> all(values);
  using T = typename decltype(all)::element_type;
  Buffer scratch;
  uint64_t* numbers = nullptr;
  if constexpr (std::same_as<T, uint64_t> || std::same_as<T, int64_t>) {
    numbers = reinterpret_cast<uint64_t*>(all.data());
  } else {
    LAKEKIT_CHECK(scratch.reset(uint64_t{all.size()} * 8));
    numbers = scratch.as<uint64_t>();
  }
  const auto decode =
      options.mapping == EliasMapping::positive ? detail::elias::decode_positive : detail::elias::decode;
  LAKEKIT_CHECK(decode(code, options.interleaved, in, {numbers, all.size()}));
  if (std::same_as<T, uint64_t> && options.mapping != EliasMapping::gaps) return {};
  if (detail::elias::from_numbers(numbers, options.mapping, all)) return {};
  return detail::fail(Errc::corrupt, "an Elias code holds a value that does not fit ", sizeof(T) * 8, " bits");
}

}  // namespace lakekit
