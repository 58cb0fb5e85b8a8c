#include "lakekit/api/codec/codecs.hpp"

#include <array>
#include <set>

#include "support/check.hpp"
#include "support/fenced.hpp"
#include "support/random.hpp"

namespace codecs_test {
using namespace lakekit;
using namespace testing;
using Encoded = std::vector<uint8_t>;

/// Encodes into the bound, then into exactly enough room, and sees one byte less refused.
template <class Encode>
Encoded encoded(uint64_t bound, Encode encode) {
  Fenced<uint8_t> roomy(static_cast<size_t>(bound));
  const size_t size = must(encode(roomy.span()));
  const Encoded bytes(roomy.data(), roomy.data() + size);
  Fenced<uint8_t> exact(size);
  CHECK(must(encode(exact.span())) == size);
  CHECK(exact.holds(bytes));
  if (size != 0) check_fails(encode(exact.span().subspan(1)), Errc::invalid_argument, "room for");
  return bytes;
}

/// The bytes give `values` back, and damaged ones are never read or written past their ends.
template <class T, class Decode>
void check_decoding(Random& random, Encoded bytes, const std::vector<T>& values, Decode decode) {
  Fenced<T> out(values.size());
  must(decode(Fenced<uint8_t>(bytes).span(), out.span()));
  CHECK(out.holds(values));
  for (int round = 0; round < 4 && !bytes.empty(); ++round) {
    bytes[random.below(round % 2 == 0 ? bytes.size() : std::min<size_t>(bytes.size(), 8))] ^= 1 + random.below(255);
    if (round == 2) bytes.resize(random.below(bytes.size()));
    const auto result = decode(Fenced<uint8_t>(bytes).span(), out.span());
    CHECK((result || result.error().code() == Errc::corrupt || result.error().code() == Errc::invalid_argument));
  }
}

/// Runs and noise of `width` bits.
template <class T>
std::vector<T> random_values(Random& random, unsigned width) {
  const size_t counts[] = {0, 1, 2, 7, 129, 1026, random.below(2500)};
  std::vector<T> values(counts[random.below(7)]);
  const uint32_t run = random.one_in(2) ? 1 : 20;
  uint64_t value = 0;
  for (T& slot : values) {
    if (random.one_in(run)) value = width == 0 ? 0 : random.bits() >> (64 - width);
    slot = static_cast<T>(value);
  }
  return values;
}

TEST_CASE_TEMPLATE("public codecs: bit-packing, deltas and sets survive a round trip", Word, uint32_t, uint64_t) {
  Random random(sizeof(Word));
  for (unsigned width = 0; width <= sizeof(Word) * 8; ++width) {
    const auto values = random_values<Word>(random, width);
    const Encoded packed =
        encoded(bit_pack_bound(values.size(), width), [&](auto out) { return bit_pack(values, width, out); });
    check_decoding(random, packed, values, [&](Bytes in, auto out) { return bit_unpack(in, width, out); });

    const auto numbers = random_values<std::make_signed_t<Word>>(random, width);
    const Encoded deltas = encoded(delta_bound(numbers.size()), [&](auto out) { return delta_encode(numbers, out); });
    CHECK(must(delta_count(deltas)) == numbers.size());
    check_decoding(random, deltas, numbers, [](Bytes in, auto out) { return delta_decode(in, out); });

    if (width % 8 != 0) continue;
    const std::set<Word> set(values.begin(), values.end());
    const Encoded bitmap = encoded(roaring_bound(set.size()), [&](auto out) { return roaring_encode(values, out); });
    CHECK(must(roaring_count(bitmap, sizeof(Word) * 8)) == set.size());
    check_decoding(random, bitmap, std::vector<Word>(set.begin(), set.end()),
                   [](Bytes in, auto out) { return roaring_decode(in, out); });
  }
}

TEST_CASE("public codecs: the bounds hold for the worst values") {
  Random random(3);
  for (const size_t count : {0, 1, 2, 130, 1025, 1026, 5000}) {
    std::vector<int64_t> numbers(count);
    for (int64_t& number : numbers) number = static_cast<int64_t>(random.bits());
    encoded(delta_bound(count), [&](auto out) { return delta_encode(numbers, out); });
    const std::vector<uint64_t> scattered(numbers.begin(), numbers.end());
    encoded(roaring_bound(count), [&](auto out) { return roaring_encode(scattered, out); });
  }
}

TEST_CASE("public codecs: RLE and Snappy survive a round trip") {
  Random random(4);
  for (unsigned width = 0; width <= 32; ++width) {
    const auto values = random_values<uint32_t>(random, width);
    const Encoded runs =
        encoded(rle_bound(values.size(), width), [&](auto out) { return rle_encode(values, width, out); });
    check_decoding(random, runs, values, [&](Bytes in, auto out) { return rle_decode(in, width, out); });

    const auto plain = random_values<uint8_t>(random, width % 9);
    Fenced<uint8_t> input(plain);
    const Encoded block =
        encoded(snappy_bound(plain.size()), [&](auto out) { return snappy_encode(input.span(), out); });
    CHECK(must(snappy_count(block)) == plain.size());
    check_decoding(random, block, plain, snappy_decode);
  }
}

TEST_CASE("public codecs: Morton keys come apart again") {
  Random random(5);
  for (size_t dimensions = 1; dimensions <= 8; ++dimensions) {
    std::vector<std::vector<uint32_t>> given(dimensions, std::vector<uint32_t>(50));
    std::vector<std::vector<uint32_t>> found = given;
    for (auto& values : given) {
      for (uint32_t& value : values) value = random.below(uint64_t{1} << std::min<size_t>(32, 64 / dimensions));
    }
    std::vector<uint64_t> keys(50);
    must(morton_encode(std::vector<std::span<const uint32_t>>(given.begin(), given.end()), keys));
    must(morton_decode(keys, std::vector<std::span<uint32_t>>(found.begin(), found.end())));
    CHECK(found == given);
  }
}

TEST_CASE("public codecs: the bytes are those of the specifications") {
  const std::vector<uint32_t> counting = {0, 1, 2, 3, 4, 5, 6, 7};
  CHECK(encoded(3, [&](auto out) { return bit_pack(counting, 3, out); }) == Encoded{0x88, 0xc6, 0xfa});
  CHECK(encoded(4, [&](auto out) { return rle_encode(counting, 3, out); }) == Encoded{0x03, 0x88, 0xc6, 0xfa});

  std::array<int32_t, 5> numbers = {};
  must(delta_decode(Encoded{0x80, 0x01, 0x04, 0x05, 0x02, 0x02, 0, 0, 0, 0}, numbers));
  CHECK(numbers == std::array<int32_t, 5>{1, 2, 3, 4, 5});

  Encoded text(7);
  must(snappy_decode(Encoded{7, 2 << 2, 'x', 'a', 'b', 0x01, 2}, text));
  CHECK(text == Encoded{'x', 'a', 'b', 'a', 'b', 'a', 'b'});

  const std::vector<uint32_t> set = {5, 1, 5};
  CHECK(encoded(64, [&](auto out) { return roaring_encode(set, out); }) ==
        Encoded{0x3a, 0x30, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 16, 0, 0, 0, 1, 0, 5, 0});

  const uint32_t x[] = {0b11};
  const uint32_t y[] = {0b01};
  const std::span<const uint32_t> point[] = {x, y};
  uint64_t key[1] = {};
  must(morton_encode(point, key));
  CHECK(key[0] == 0b1011);
}

TEST_CASE("public codecs: wrong arguments and short input are refused") {
  std::vector<uint32_t> values = {1, 8};
  Encoded room(100);
  check_fails(bit_pack(values, 3, room), Errc::invalid_argument, "8 does not fit 3 bits");
  check_fails(rle_encode(values, 0, room), Errc::invalid_argument, "does not fit 0 bits");
  check_fails(rle_encode(values, 33, room), Errc::invalid_argument, "33 bits");
  check_fails(bit_unpack(room, 33, values), Errc::invalid_argument, "33 bits");
  check_fails(bit_unpack(Encoded{1}, 5, values), Errc::corrupt, "1 bytes, and not 2");
  check_fails(rle_decode(Encoded{2, 1}, 5, values), Errc::corrupt);
  check_fails(snappy_count(Encoded{0xff, 0xff, 0x7f}), Errc::corrupt);
  check_fails(delta_count({}), Errc::corrupt);
  check_fails(roaring_count(room, 16), Errc::invalid_argument);
  check_fails(roaring_count(room, 32), Errc::corrupt);

  std::vector<uint64_t> keys = {0, uint64_t{1} << 63};
  check_fails(morton_encode({}, keys), Errc::invalid_argument, "1 to 8");
  const std::vector<std::span<uint32_t>> three(3, values);
  check_fails(morton_decode(keys, three), Errc::corrupt, "63 bits");
  check_fails(morton_decode(std::span(keys).first(1), three), Errc::invalid_argument, "2 values for 1 keys");
  values[0] = 256;
  check_fails(morton_encode(std::vector<std::span<const uint32_t>>(8, values), keys), Errc::invalid_argument, "8 bits");
}

}  // namespace codecs_test
