// Gathers one instruction set's kernels into a table.
#pragma once

#include "lakekit/detail/codec/simd/kernels.hpp"

namespace lakekit::detail::simd {

/// Floats share the integers' loop, which ignores `flip` for them.
template <class T, MinMax<T> (*min_max_flipped)(const T*, size_t, T)>
MinMax<T> without_flip(const T* values, size_t count) {
  return min_max_flipped(values, count, T{});
}

}  // namespace lakekit::detail::simd

// clang-format off
/// The `Kernels` of the namespace in which it stands. A namespace borrows another's kernel with a using-declaration.
#define LAKEKIT_DETAIL_KERNEL_TABLE(table_name)                      \
  {                                                                  \
    .name = (table_name),                                            \
    .unpack32 = unpack<uint32_t>,                                    \
    .unpack64 = unpack<uint64_t>,                                    \
    .pack32 = pack<uint32_t>,                                        \
    .pack64 = pack<uint64_t>,                                        \
    .gather32 = gather<uint32_t>,                                    \
    .gather64 = gather<uint64_t>,                                    \
    .expand32 = expand<uint32_t>,                                    \
    .expand64 = expand<uint64_t>,                                    \
    .compress32 = compress<uint32_t>,                                \
    .compress64 = compress<uint64_t>,                                \
    .prefix_sum32 = prefix_sum<uint32_t>,                            \
    .prefix_sum64 = prefix_sum<uint64_t>,                            \
    .min_max32 = min_max_flipped<int32_t>,                           \
    .min_max64 = min_max_flipped<int64_t>,                           \
    .min_max_float = without_flip<float, min_max_flipped<float>>,    \
    .min_max_double = without_flip<double, min_max_flipped<double>>, \
    .in_range32 = in_range<uint32_t>,                                \
    .in_range64 = in_range<uint64_t>,                                \
    .in_range_float = in_range_floats<float>,                        \
    .in_range_double = in_range_floats<double>,                      \
    .join_streams = join_streams,                                    \
    .split_streams = split_streams,                                  \
    .crc32 = crc32,                                                  \
    .classify = classify,                                            \
    .ascii_prefix = ascii_prefix,                                    \
  }
// clang-format on
