// The built-in Snappy and LZ4 beside the reference libraries, on made-up pages and on any files given as arguments.
#include <benchmark/benchmark.h>
#include <lz4.h>
#include <snappy.h>

#include <cstdio>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <vector>

#include "lakekit/detail/codec/compression/block_codecs.hpp"

namespace {

namespace detail = lakekit::detail;
using Pages = std::vector<std::string>;

constexpr size_t page_size = 1 << 20;

template <class Next>
Pages page_of_words(Next next) {
  std::string page;
  while (page.size() < page_size) {
    const uint64_t word = next();
    page.append(reinterpret_cast<const char*>(&word), sizeof word);
  }
  return {page};
}

Pages page_of_text(std::mt19937_64& random) {
  std::vector<std::string> words(2000);
  for (std::string& word : words) {
    for (size_t length = 2 + random() % 8; length > 0; --length) word += static_cast<char>('a' + random() % 26);
  }
  std::string page;
  while (page.size() < page_size) page += words[random() % (1 + random() % (1 + random() % words.size()))] + ' ';
  return {page};
}

Pages pages_of_file(const char* path) {
  std::ifstream file(path, std::ios::binary);
  Pages pages;
  for (std::string page(page_size, 0); file.read(page.data(), page_size).gcount() > 0;) {
    pages.push_back(page.substr(0, static_cast<size_t>(file.gcount())));
  }
  return pages;
}

std::span<uint8_t> writable(std::string& text) {
  return {reinterpret_cast<uint8_t*>(text.data()), text.size()};
}

/// Turns `in` into `out`, which for a decoder has the right size already.
using Transform = void (*)(const std::string& in, std::string& out);

void our_snappy_encode(const std::string& in, std::string& out) {
  out.resize(detail::snappy::compressed_bound(in.size()));
  uint8_t* start = writable(out).data();
  out.resize(static_cast<size_t>(detail::snappy::compress(detail::as_bytes(in), start) - start));
}

void our_snappy_decode(const std::string& in, std::string& out) {
  (void)detail::snappy::decompress(detail::as_bytes(in), writable(out));
}

void our_lz4_decode(const std::string& in, std::string& out) {
  (void)detail::lz4::decompress_raw(detail::as_bytes(in), writable(out));
}

void snappy_encode(const std::string& in, std::string& out) {
  snappy::Compress(in.data(), in.size(), &out);
}

void snappy_decode(const std::string& in, std::string& out) {
  snappy::RawUncompress(in.data(), in.size(), out.data());
}

void lz4_encode(const std::string& in, std::string& out) {
  const int size = static_cast<int>(in.size());
  out.resize(static_cast<size_t>(LZ4_compressBound(size)));
  out.resize(static_cast<size_t>(LZ4_compress_default(in.data(), out.data(), size, static_cast<int>(out.size()))));
}

void lz4_decode(const std::string& in, std::string& out) {
  LZ4_decompress_safe(in.data(), out.data(), static_cast<int>(in.size()), static_cast<int>(out.size()));
}

/// One side is always the reference library, so each run also checks that the two agree.
void measure(benchmark::State& state, const Pages* pages, Transform encode, Transform decode, bool times_encoding) {
  Pages packed(pages->size());
  std::string scratch;
  size_t plain_size = 0;
  size_t packed_size = 0;
  for (size_t i = 0; i < packed.size(); ++i) {
    encode((*pages)[i], packed[i]);
    decode(packed[i], scratch.assign((*pages)[i].size(), 0));
    if (scratch != (*pages)[i]) return state.SkipWithError("the bytes did not come back");
    plain_size += scratch.size();
    packed_size += packed[i].size();
  }
  for ([[maybe_unused]] auto round : state) {
    for (size_t i = 0; i < packed.size(); ++i) {
      if (!times_encoding) scratch.resize((*pages)[i].size());
      times_encoding ? encode((*pages)[i], scratch) : decode(packed[i], scratch);
    }
  }
  state.SetBytesProcessed(state.iterations() * static_cast<int64_t>(plain_size));
  state.counters["ratio"] = static_cast<double>(plain_size) / static_cast<double>(packed_size);
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  std::mt19937_64 random(1);
  uint64_t time = 1'700'000'000'000'000;
  std::vector<std::pair<std::string, Pages>> samples = {
      {"timestamps", page_of_words([&] { return time += 900 + random() % 200; })},
      {"keys", page_of_words([&] { return random() % 200'000; })},
      {"text", page_of_text(random)},
      {"noise", page_of_words(std::ref(random))},
  };
  for (const char* path : std::span(argv + 1, argv + argc)) {
    if (!samples.emplace_back(path, pages_of_file(path)).second.empty()) continue;
    std::fprintf(stderr, "%s is empty or cannot be read\n", path);
    return 2;
  }
  for (const auto& sample : samples) {
    const auto add = [&](const char* name, Transform encode, Transform decode, bool times_encoding) {
      benchmark::RegisterBenchmark((sample.first + name).c_str(), measure, &sample.second, encode, decode,
                                   times_encoding);
    };
    add("/snappy_decode/reference", snappy_encode, snappy_decode, false);
    add("/snappy_decode/lakekit", snappy_encode, our_snappy_decode, false);
    add("/snappy_encode/reference", snappy_encode, snappy_decode, true);
    add("/snappy_encode/lakekit", our_snappy_encode, snappy_decode, true);
    add("/lz4_decode/reference", lz4_encode, lz4_decode, false);
    add("/lz4_decode/lakekit", lz4_encode, our_lz4_decode, false);
  }
  benchmark::RunSpecifiedBenchmarks();
}
