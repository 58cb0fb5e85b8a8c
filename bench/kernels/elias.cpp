// Elias decoding beside sdsl's pointer overload, where sdsl is installed. Both are compiled with this file's flags.
#include "lakekit/api/codec/elias.hpp"

#include <benchmark/benchmark.h>

#include <random>
#include <string>
#include <vector>

#if WITH_SDSL
#include <sdsl/coder_elias_delta.hpp>
#include <sdsl/coder_elias_gamma.hpp>
#endif

namespace {

using lakekit::Elias;
using Numbers = std::vector<uint64_t>;

// Too many for a branch predictor to learn, few enough to stay in the cache.
constexpr size_t count = 1 << 18;

struct Sample {
  const char* name;
  uint64_t (*draw)(std::mt19937_64& random);
};

constexpr Sample samples[] = {
    {"mean_4", [](std::mt19937_64& random) { return 1 + std::geometric_distribution<uint64_t>(0.25)(random); }},
    {"mean_100", [](std::mt19937_64& random) { return 1 + std::geometric_distribution<uint64_t>(0.01)(random); }},
    {"rare_jumps", [](std::mt19937_64& random) { return 1 + random() % (random() % 100 ? 8 : 1 << 20); }},
    {"uniform_16_bits", [](std::mt19937_64& random) { return 1 + random() % 65535; }},
    {"any_length_to_32", [](std::mt19937_64& random) { return 1 + (random() >> (32 + random() % 32)); }},
};

Numbers numbers_of(const Sample& sample) {
  std::mt19937_64 random(1);
  Numbers numbers(count);
  for (uint64_t& number : numbers) number = sample.draw(random);
  return numbers;
}

template <class Decode>
void measure(benchmark::State& state, const Numbers& numbers, Decode decode) {
  Numbers decoded(count);
  for ([[maybe_unused]] auto round : state) {
    decode(decoded);
    benchmark::ClobberMemory();
  }
  if (decoded != numbers) state.SkipWithError("the numbers did not come back");
  state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(count));
}

template <Elias code>
void ours(benchmark::State& state, const Sample& sample, bool interleaved) {
  const lakekit::EliasOptions options = {.mapping = lakekit::EliasMapping::positive, .interleaved = interleaved};
  const Numbers numbers = numbers_of(sample);
  lakekit::Buffer codes;
  (void)lakekit::elias_encode<code>(numbers, codes, options);
  measure(state, numbers, [&](Numbers& out) { (void)lakekit::elias_decode<code>(codes.bytes(), out, options); });
  state.counters["bits"] = 8.0 * static_cast<double>(codes.size()) / count;
}

#if WITH_SDSL
template <Elias code>
void theirs(benchmark::State& state, const Sample& sample) {
  using Coder = std::conditional_t<code == Elias::gamma, sdsl::coder::elias_gamma, sdsl::coder::elias_delta>;
  const Numbers numbers = numbers_of(sample);
  Numbers words(2 * count);
  uint64_t* at = words.data();
  uint8_t offset = 0;
  for (const uint64_t number : numbers) Coder::encode(number, at, offset);
  measure(state, numbers,
          [&](Numbers& out) { Coder::template decode<false, true>(words.data(), 0, count, out.data()); });
}
#endif

template <Elias code>
void add_benchmarks(const std::string& code_name) {
  for (const Sample& sample : samples) {
    const std::string name = code_name + "/" + sample.name;
#if WITH_SDSL
    benchmark::RegisterBenchmark((name + "/sdsl").c_str(), theirs<code>, sample);
#endif
    benchmark::RegisterBenchmark((name + "/single").c_str(), ours<code>, sample, false);
    benchmark::RegisterBenchmark((name + "/interleaved").c_str(), ours<code>, sample, true);
  }
}

}  // namespace

int main(int argc, char** argv) {
  add_benchmarks<Elias::gamma>("gamma");
  add_benchmarks<Elias::delta>("delta");
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
