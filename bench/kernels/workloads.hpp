// One call of each kernel, on a batch that stays in the first-level cache or near it.
#pragma once

#include <cstring>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/core/bits.hpp"

namespace bench {

using lakekit::detail::simd::Kernels;

inline constexpr size_t batch = 4096;
inline constexpr const char* table_names[] = {"portable", "avx2", "avx512", "neon"};

struct Workload {
  std::string name;
  size_t value_size;  ///< Of the wider side.
  std::function<void(const Kernels&)> run;
};

class Workloads {
 public:
  Workloads() {
    std::mt19937_64 random(1);
    for (size_t i = 0; i < batch; ++i) {
      noise_[i] = random();
      wide_[i] = noise_[i] >> (64 - 45);
      indices_[i] = random() % 1000;
      floats_[i] = static_cast<float>(doubles_[i] = static_cast<double>(random() % 100000) / 100);
      text_[i] = i % 7 == 6 ? ',' : static_cast<uint8_t>('0' + random() % 10);
      lakekit::detail::set_bit(mostly_, i, random() % 10 != 0);
      lakekit::detail::set_bit(half_, i, random() % 2 != 0);
    }
    present_ = lakekit::detail::count_bits(mostly_, batch);
  }

  std::vector<Workload> all() {
    using K = const Kernels&;
    const auto* bytes = reinterpret_cast<const uint8_t*>(noise_);
    const lakekit::Bytes packed(bytes, sizeof noise_);
    auto* out = reinterpret_cast<uint8_t*>(out64_);
    const auto* ints = reinterpret_cast<const int32_t*>(indices_);
    const auto* longs = reinterpret_cast<const int64_t*>(noise_);
    return {
        {"memcpy32", 4, [=](K) { std::memcpy(out, bytes, batch * 4); }},
        {"memcpy64", 8, [=](K) { std::memcpy(out, bytes, batch * 8); }},
        {"unpack32_width10", 4, [=, this](K k) { k.unpack32(packed, 10, batch, out32_); }},
        {"unpack32_width29", 4, [=, this](K k) { k.unpack32(packed, 29, batch, out32_); }},
        {"unpack64_width10", 8, [=, this](K k) { k.unpack64(packed, 10, batch, out64_); }},
        {"unpack64_width45", 8, [=, this](K k) { k.unpack64(packed, 45, batch, out64_); }},
        {"unpack64_width63", 8, [=, this](K k) { k.unpack64(packed, 63, batch, out64_); }},
        {"pack32_width10", 4, [=, this](K k) { k.pack32(indices_, 10, batch, out); }},
        {"pack32_width17", 4, [=, this](K k) { k.pack32(indices_, 17, batch, out); }},
        {"pack64_width45", 8, [=, this](K k) { k.pack64(wide_, 45, batch, out); }},
        {"gather32", 4, [=, this](K k) { k.gather32(noise_, 1000, indices_, batch, out); }},
        {"gather64", 8, [=, this](K k) { k.gather64(noise_, 1000, indices_, batch, out); }},
        {"expand32", 4, [=, this](K k) { k.expand32(out, present_, mostly_, batch); }},
        {"expand64", 8, [=, this](K k) { k.expand64(out, present_, mostly_, batch); }},
        {"compress32", 4, [=, this](K k) { k.compress32(noise_, half_, batch, out); }},
        {"compress64", 8, [=, this](K k) { k.compress64(noise_, half_, batch, out); }},
        {"prefix_sum32", 4, [this](K k) { k.prefix_sum32(out32_, batch, 1, 0); }},
        {"prefix_sum64", 8, [this](K k) { k.prefix_sum64(out64_, batch, 1, 0); }},
        {"min_max32", 4, [=](K k) { k.min_max32(ints, batch, 0); }},
        {"min_max64", 8, [=](K k) { k.min_max64(longs, batch, 0); }},
        {"min_max_float", 4, [this](K k) { k.min_max_float(floats_, batch); }},
        {"min_max_double", 8, [this](K k) { k.min_max_double(doubles_, batch); }},
        {"in_range32", 4, [=, this](K k) { k.in_range32(indices_, batch, 100, 500, out); }},
        {"in_range64", 8, [=, this](K k) { k.in_range64(noise_, batch, 0, INT64_MAX, out); }},
        {"in_range_float", 4, [=, this](K k) { k.in_range_float(floats_, batch, 100, 600, false, out); }},
        {"in_range_double", 8, [=, this](K k) { k.in_range_double(doubles_, batch, 100, 600, false, out); }},
        {"join_streams32", 4, [=](K k) { k.join_streams(bytes, batch, 4, batch, out); }},
        {"join_streams64", 8, [=](K k) { k.join_streams(bytes, batch, 8, batch, out); }},
        {"split_streams32", 4, [=](K k) { k.split_streams(bytes, batch, 4, batch, out); }},
        {"split_streams64", 8, [=](K k) { k.split_streams(bytes, batch, 8, batch, out); }},
        {"crc32", 1, [=](K k) { k.crc32(0, bytes, batch); }},
        {"classify", 1,
         [=, this](K k) {
           k.classify(text_, batch, {{',', '"', '\r', '\n'}}, out);
         }},
        {"ascii_prefix", 1, [this](K k) { k.ascii_prefix(text_, batch); }},
    };
  }

 private:
  alignas(64) uint64_t noise_[batch];
  alignas(64) uint64_t wide_[batch];
  alignas(64) uint32_t indices_[batch];
  alignas(64) float floats_[batch];
  alignas(64) double doubles_[batch];
  alignas(64) uint8_t text_[batch];
  alignas(64) uint32_t out32_[batch] = {};
  alignas(64) uint64_t out64_[batch] = {};
  uint8_t mostly_[batch / 8] = {};  // 90% set
  uint8_t half_[batch / 8] = {};
  size_t present_;
};

}  // namespace bench
