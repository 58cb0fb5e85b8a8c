#include "lakekit/detail/codec/simd/kernels.hpp"

#include "kernel_checks.hpp"
#include "lakekit/detail/codec/simd/neon/crc.hpp"
#include "lakekit/detail/codec/simd/x86_crc.hpp"
#include "support/check.hpp"

namespace kernels_test {

using namespace lakekit::detail::simd;

TEST_CASE("every table of kernels that this CPU can run agrees with plain loops") {
  for (const char* name : {"portable", "avx2", "avx512", "neon"}) {
    if (const Kernels* table = kernels_named(name)) kernel_checks::check_all(*table);
  }
}

#if LAKEKIT_DETAIL_X86
TEST_CASE("the CRC for CPUs without wide carry-less multiplication is right too") {
  if (kernels_named("avx2")) kernel_checks::check_crc(x86_crc::narrow);
}

TEST_CASE("the CPU's features are those that the compiler's own check finds") {
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("pclmul");
  CHECK(x86_features().avx2 == avx2);
  CHECK(x86_features().avx512 == (avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi")));
  CHECK(x86_features().wide_carryless_multiply == (avx2 && __builtin_cpu_supports("vpclmulqdq")));
  if (avx2) CHECK(x86_features().slow_bit_deposit == (__builtin_cpu_is("amdfam15h") || __builtin_cpu_is("amdfam17h")));
}
#elif defined(__aarch64__)
TEST_CASE("the CRC for CPUs without CRC instructions is right too") {
  kernel_checks::check_crc(neon::crc32_by_folding);
}
#endif

TEST_CASE("the best kernels are chosen, unless the environment names others") {
  const char* forced = std::getenv("LAKEKIT_SIMD");
  const Kernels* expected = forced ? kernels_named(forced) : nullptr;
  for (const char* name : {"avx512", "avx2", "neon", "portable"}) {
    if (!expected) expected = kernels_named(name);
  }
  CHECK(&kernels() == expected);
  CHECK((write_kernels().crc32 == expected->crc32));
  CHECK((write_kernels().min_max64 == expected->min_max64));
  CHECK(kernels_named("sse9") == nullptr);
#if defined(__aarch64__)
  CHECK(kernels_named("neon") != nullptr);
#endif
}

/// Negative, zero or positive, with NaN above all else.
template <class T>
int sql_order(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(a) || std::isnan(b)) return std::isnan(a) - std::isnan(b);
  }
  return (a > b) - (a < b);
}

TEST_CASE_TEMPLATE("comparisons follow SQL's order at the ends of each type", T, int32_t, uint32_t, int64_t, uint64_t,
                   float, double) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> edges = {Limits::lowest(), Limits::max(), Limits::max() / 2, Limits::max() / 2 + 1, 0, 1, T(-1)};
  if constexpr (Limits::has_infinity) {
    edges.insert(edges.end(), {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(), -T{0},
                               Limits::denorm_min(), -Limits::denorm_min()});
  }
  std::vector<T> values(150);
  for (size_t i = 0; i < values.size(); ++i) values[i] = edges[i % edges.size()];
  for (T operand : edges) {
    for (int op = 0; op < 6; ++op) {
      INFO("operand ", operand, ", comparison ", op);
      std::vector<uint8_t> bits(19, 0xff);
      compare(values.data(), values.size(), static_cast<Comparison>(op), operand, bits.data());
      CHECK(bits == kernel_checks::bitmap_of(values.size(), [&](size_t i) {
              const int order = sql_order(values[i], operand);
              const bool outcomes[] = {order == 0, order != 0, (order < 0), order <= 0, (order > 0), order >= 0};
              return outcomes[op];
            }));
    }
  }
}

TEST_CASE("bounds of unsigned values compare unsigned") {
  const uint64_t values[] = {uint64_t{1} << 63, 0, 5};
  CHECK(min_max(values, 3).min == 0);
  CHECK(min_max(values, 3).max == uint64_t{1} << 63);
}

}  // namespace kernels_test
