#include "lakekit/api/codec/compression.hpp"

#include <vector>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/compression/block_codecs.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "support/check.hpp"
#include "support/fenced.hpp"
#include "support/random.hpp"

namespace compression_test {

using namespace lakekit;
using namespace lakekit::detail;
using namespace testing;
using Data = std::vector<uint8_t>;

/// Noise, and repeats of every short period and of any length.
Data compressible(Random& random, size_t size) {
  Data data;
  while (data.size() < size) {
    const size_t length = random.below(random.one_in(20) ? 400 : 12) + 1;
    const size_t back = random.below(random.one_in(2) ? 20 : 70000) + 1;
    for (size_t i = 0, had = data.size(); i < length; ++i) {
      data.push_back(back <= had ? data[data.size() - back] : static_cast<uint8_t>(random.bits()));
    }
    if (random.one_in(2)) data.push_back(static_cast<uint8_t>(random.bits()));
  }
  data.resize(size);
  return data;
}

Result<std::string> decompressed(Compression codec, const Data& input, size_t size) {
  Fenced<uint8_t> out(size);
  LAKEKIT_CHECK(Decompressor().decompress(codec, Fenced(input).span(), out.span()));
  return std::string(as_text(out.span()));
}

Data joined(std::initializer_list<Data> parts) {
  Data all;
  for (const Data& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

TEST_CASE("each codec that can be written comes back, and only at its true size") {
  Random random(1);
  Compressor compressor;
  for (const char* name : {"none", "Snappy", "ZSTD", "gzip", "brotli"}) {
    const auto codec = parse_compression(name);
    if (!codec) {
      check_fails(codec, Errc::unsupported, "LAKEKIT_WITH_");
      continue;
    }
    for (size_t size : {0, 1, 15, 17, 100, 5000, 140000}) {
      INFO(std::string(name), ", size ", size);
      const Data data = compressible(random, size);
      Buffer out = must(Buffer::copy_of(as_bytes("kept")));
      must(compressor.compress(*codec, 0, Fenced(data).span(), out, {size % 3 * 7, static_cast<Search>(size % 7 % 3)}));
      CHECK(out.text().starts_with("kept"));
      Data packed(out.data() + 4, out.data() + out.size());
      CHECK(size <= max_decompressed_size(*codec, packed.size()));
      CHECK((must(decompressed(*codec, packed, size)) == as_text(data)));
      check_fails(decompressed(*codec, packed, size + 1), Errc::corrupt, "damaged");
      if (size == 0) continue;
      check_fails(decompressed(*codec, packed, size - 1), Errc::corrupt, "damaged");
      packed.pop_back();
      check_fails(decompressed(*codec, packed, size), Errc::corrupt, "damaged");
      if (size > 1000 && *codec != Compression::none) CHECK(packed.size() < size * 9 / 10);
    }
  }
}

TEST_CASE("Snappy decodes ascending and repeated 64-bit values, wherever they start and end") {
  Random random(3);
  for (unsigned step_bits : {0, 1, 12, 20, 28, 36}) {
    Data data(step_bits % 7);
    uint64_t value = random.bits();
    while (data.size() < 9000 + step_bits) {
      if (!random.one_in(50)) value += random.bits() % (uint64_t{1} << step_bits);
      for (size_t byte = 0; byte < 8; ++byte) data.push_back(static_cast<uint8_t>(value >> (8 * byte)));
    }
    Buffer out;
    must(Compressor().compress(Compression::snappy, 0, data, out));
    CHECK(
        (must(decompressed(Compression::snappy, {out.data(), out.data() + out.size()}, data.size())) == as_text(data)));
  }
}

TEST_CASE("zeros stay within the limit on how far data can expand") {
  const Data zeros(1 << 20);
  for (Compression codec : {Compression::snappy, Compression::zstd, Compression::gzip, Compression::brotli}) {
    Buffer out;
    if (Compressor().compress(codec, 0, zeros, out)) CHECK(zeros.size() <= max_decompressed_size(codec, out.size()));
  }
}

TEST_CASE("Snappy's rarer elements are read") {
  const Data long_form_literal = {0xfc, 1, 0, 0, 0, 'a', 'b'};
  const Data far_copy = {0x13, 2, 0, 0, 0};
  CHECK(must(decompressed(Compression::snappy, joined({{7}, long_form_literal, far_copy}), 7)) == "abababa");
}

TEST_CASE("a copy from before the start, or from nowhere, is refused") {
  for (uint8_t offset : {0, 2}) {
    check_fails(decompressed(Compression::snappy, {5, 0x00, 'a', 0x01, offset}, 5), Errc::corrupt);
    check_fails(decompressed(Compression::lz4_raw, {0x10, 'a', offset, 0, 0x00}, 5), Errc::corrupt);
  }
}

TEST_CASE("Snappy goes as far as it is asked, and not much further") {
  Random random(5);
  const Data data = compressible(random, 200'000);
  Buffer packed;
  must(Compressor().compress(Compression::snappy, 0, data, packed));
  Fenced<uint8_t> out(data.size());
  snappy::Decoder decoder;
  REQUIRE(decoder.start(packed.bytes(), out.span()));
  for (size_t wanted = 1; wanted < data.size(); wanted += random.below(30'000)) {
    REQUIRE(decoder.decode_to(out.data() + wanted));
    CHECK(std::equal(out.data(), out.data() + wanted, data.begin()));
    CHECK(static_cast<size_t>(decoder.position() - out.data()) < wanted + 70'000);
  }
  REQUIRE(decoder.decode_to(out.data() + data.size()));
  CHECK(out.holds(data));
}

TEST_CASE("damaged Snappy data never leads outside the buffers") {
  Random random(2);
  const Data data = compressible(random, 3000);
  Buffer out;
  must(Compressor().compress(Compression::snappy, 0, data, out));
  size_t refused = 0;
  for (int round = 0; round < 300; ++round) {
    Data packed(out.data(), out.data() + out.size());
    packed[random.below(packed.size())] = static_cast<uint8_t>(random.bits());
    refused += !decompressed(Compression::snappy, packed, data.size());
  }
  CHECK(refused > 0);
}

TEST_CASE("LZ4 is read bare, in Hadoop's framing and in a frame") {
  const Data block = {0x2f, 'a', 'b', 2, 0, 1, 0x50, 'v', 'w', 'x', 'y', 'z'};
  const std::string text = "abababababababababababvwxyz";
  CHECK(must(decompressed(Compression::lz4_raw, block, 27)) == text);
  CHECK(must(decompressed(Compression::lz4_hadoop, block, 27)) == text);
  const Data sized = joined({{0, 0, 0, 12}, block});
  const Data hadoop = joined({{0, 0, 0, 54}, sized, sized, {0, 0, 0, 27}, sized});
  CHECK(must(decompressed(Compression::lz4_hadoop, hadoop, 81)) == text + text + text);
  const Data frame =
      joined({{0x04, 0x22, 0x4d, 0x18, 0x60, 0x40, 0x82, 12, 0, 0, 0}, block, {1, 0, 0, 0x80, '!', 0, 0, 0, 0}});
  CHECK(must(decompressed(Compression::lz4_hadoop, frame, 28)) == text + "!");
  check_fails(decompressed(Compression::lz4_hadoop, hadoop, 80), Errc::corrupt, "lz4");
}

#if LAKEKIT_WITH_GZIP
TEST_CASE("gzip members in a row are one page") {
  Buffer out;
  for (const char* part : {"one ", "two"}) must(Compressor().compress(Compression::gzip, 0, as_bytes(part), out));
  CHECK(must(decompressed(Compression::gzip, {out.data(), out.data() + out.size()}, 7)) == "one two");
}
#endif

TEST_CASE("a codec or level that cannot be used is named") {
  Buffer out;
  check_fails(parse_compression("zip"), Errc::invalid_argument, "'zip'; use zstd");
  check_fails(parse_compression("lz4"), Errc::unsupported, "read but not written");
  check_fails(decompressed(Compression::lzo, {1}, 1), Errc::unsupported, "lzo");
  check_fails(decompressed(static_cast<Compression>(99), {1}, 1), Errc::unsupported, "unknown");
  check_fails(Compressor().compress(Compression::zstd, 23, {}, out), Errc::invalid_argument, "no level 23");
}

TEST_CASE("hashes have their published values") {
  CHECK(xxh64({}) == 0xef46db3751d8e999);
  CHECK(xxh3({}) == 0x2d06800538d394c2);
  CHECK(crc32(as_bytes("6789"), crc32(as_bytes("12345"))) == 0xcbf43926);
}

}  // namespace compression_test
