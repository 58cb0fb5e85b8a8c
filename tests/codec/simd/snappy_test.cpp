// Snappy's vector kernels, against the decoder that takes one element at a time.
#include <optional>
#include <vector>

#include "lakekit/detail/codec/compression/block_codecs.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "support/check.hpp"
#include "support/fenced.hpp"
#include "support/random.hpp"

namespace snappy_test {

using namespace lakekit::detail;
using namespace testing;
using Data = std::vector<uint8_t>;

/// Literals and repeats of up to `longest` bytes, from up to `farthest` back.
Data phrases(Random& random, size_t size, size_t longest, size_t farthest) {
  Data data(8, 'a');
  while (data.size() < size) {
    const size_t back = random.one_in(3) ? 0 : 1 + random.below(std::min(farthest, data.size()));
    for (size_t left = 1 + random.below(longest); left != 0; --left) {
      data.push_back(back == 0 ? static_cast<uint8_t>(random.bits()) : data[data.size() - back]);
    }
  }
  return data;
}

std::optional<Data> decode(const Data& packed, size_t size, simd::SnappyKernel kernel) {
  Fenced in(packed);
  Fenced<uint8_t> out(size);
  snappy::Decoder decoder;
  if (!decoder.start(in.span(), out.span(), kernel) || !decoder.decode_to(out.data() + size)) return std::nullopt;
  const Data plain(out.data(), out.data() + size);
  CHECK(out.holds(plain));
  return plain;
}

simd::SnappyKernel watched = nullptr;
size_t taken_by_vectors = 0;

simd::SnappyProgress counting(const simd::SnappyStretch& stretch) {
  const simd::SnappyProgress done = watched(stretch);
  taken_by_vectors += done.produced;
  return done;
}

TEST_CASE("each Snappy kernel that this CPU can run agrees with its portable twin, on damaged data too") {
  for (const char* name : {"avx2", "avx512", "neon"}) {
    if (!simd::kernels_named(name)) continue;
    watched = snappy::kernel_for(name);
    taken_by_vectors = 0;
    Random random(1);
    for (const size_t longest : {6, 14, 30, 70}) {
      for (const size_t farthest : {20, 3000, 65'000}) {
        INFO(name, ": ", longest, " bytes from ", farthest);
        const Data data = phrases(random, farthest + 6000, longest, farthest);
        Data packed(snappy::compressed_bound(data.size()));
        packed.resize(static_cast<size_t>(snappy::compress(data, packed.data()) - packed.data()));
        CHECK((decode(packed, data.size(), counting) == data));
        for (int round = 0; round < 8; ++round) {
          Data damaged = packed;
          damaged[random.below(damaged.size())] = static_cast<uint8_t>(random.bits());
          CHECK((decode(damaged, data.size(), watched) == decode(damaged, data.size(), nullptr)));
        }
      }
    }
    CHECK(taken_by_vectors > 50'000);
  }
}

}  // namespace snappy_test
