#include "lakekit/detail/codec/integers/rle.hpp"

#include <algorithm>
#include <vector>

#include "lakekit/detail/core/bits.hpp"
#include "support/check.hpp"
#include "support/fenced.hpp"
#include "support/random.hpp"

namespace rle_test {

using namespace lakekit;
using namespace lakekit::detail;
using namespace testing;
using Values = std::vector<uint32_t>;
using Encoded = std::vector<uint8_t>;

/// Runs of every length among noise.
Values random_runs(Random& random, size_t count, unsigned width) {
  Values values;
  while (values.size() < count) {
    const size_t length = random.one_in(12) ? random.below(random.one_in(3) ? 200 : 20) : 1;
    values.insert(values.end(), length, random.below(uint64_t{1} << width));
  }
  values.resize(count);
  return values;
}

Encoded bytes_of(const Buffer& buffer) {
  return {buffer.data(), buffer.data() + buffer.size()};
}

TEST_CASE("run-length coding gives the specification's bytes") {
  Buffer out;
  must(rle_encode(Values{0, 1, 2, 3, 4, 5, 6, 7}, 3, out));
  must(rle_encode(Values(100, 5), 3, out));
  CHECK(bytes_of(out) == Encoded{0x03, 0x88, 0xc6, 0xfa, 0xc8, 0x01, 0x05});
}

TEST_CASE("runs come back at every width, read and skipped in pieces of any size") {
  Random random(1);
  for (unsigned width = 0; width <= 32; ++width) {
    const Values values = random_runs(random, 2000 + width, width);
    Buffer out;
    must(rle_encode(std::span(values).first(800), width, out));
    must(rle_encode(std::span(values).subspan(800), width, out));
    Fenced encoded(bytes_of(out));
    RleDecoder decoder(encoded.span(), width);
    for (auto at = values.begin(); at != values.end();) {
      const Values piece(at, at + std::min<ptrdiff_t>(random.below(150), values.end() - at));
      at += static_cast<ptrdiff_t>(piece.size());
      if (random.one_in(5)) {
        must(decoder.skip(piece.size()));
      } else if (random.one_in(5)) {
        CHECK(must(decoder.skip_counting(piece.size(), 0)) == size_t(std::count(piece.begin(), piece.end(), 0u)));
      } else {
        Fenced<uint32_t> read(piece.size());
        must(decoder.read(read.data(), piece.size()));
        CHECK(read.holds(piece));
      }
    }
  }
}

/// Short runs of both kinds, empty ones too, as other writers make them of nulls and skewed values.
Encoded short_runs(Random& random, unsigned width, Values& values) {
  Buffer out;
  while (values.size() < 5000) {
    const auto any = [&] { return random.below(uint64_t{1} << width); };
    const bool packed = random.one_in(2);
    const uint8_t length = random.below(random.one_in(8) ? 64 : packed ? 3 : 20);
    const uint8_t header = length * 2 + packed;
    must(out.append({&header, 1}));
    if (packed) {
      Encoded bits(size_t{length} * width);
      for (size_t bit = 0; bit < bits.size() * 8; ++bit) {
        if (bit % width == 0) values.push_back(any());
        set_bit(bits.data(), bit, values.back() >> bit % width & 1);
      }
      must(out.append(bits));
    } else {
      const uint8_t value = any();
      values.insert(values.end(), length, value);
      must(out.append({&value, 1}));
    }
  }
  return bytes_of(out);
}

TEST_CASE("many short runs read the same as they would one by one") {
  Random random(4);
  for (unsigned round = 0; round < 40; ++round) {
    const unsigned width = 1 + round % 5;
    Values values;
    Fenced encoded(short_runs(random, width, values));
    RleDecoder decoder(encoded.span(), width);
    for (auto at = values.begin(); at != values.end();) {
      const Values piece(at, at + std::min<ptrdiff_t>(random.below(2500), values.end() - at));
      at += static_cast<ptrdiff_t>(piece.size());
      if (random.one_in(3)) {
        CHECK(must(decoder.skip_counting(piece.size(), 1)) == size_t(std::count(piece.begin(), piece.end(), 1u)));
      } else {
        Fenced<uint32_t> read(piece.size());
        must(decoder.read(read.data(), piece.size()));
        CHECK(read.holds(piece));
      }
    }
    check_fails(decoder.skip(1), Errc::corrupt);
  }
}

TEST_CASE("a value too wide is refused among short runs too") {
  Encoded runs;
  for (int run = 0; run < 200; ++run) runs.insert(runs.end(), {2 * 9, static_cast<uint8_t>(run == 100 ? 4 : 3)});
  Values read(size_t{200} * 9);
  check_fails(RleDecoder(runs, 2).read(read.data(), read.size()), Errc::corrupt);
}

TEST_CASE("packed values of each width become runs that hold the same values") {
  Random random(5);
  for (unsigned width = 1; width <= 8; ++width) {
    for (const size_t count : {1, 7, 8, 63, 64, 72, 1000, 4099}) {
      for (const Values& values : {random_runs(random, count, width), Values(count, (1u << width) - 1)}) {
        Encoded packed(bytes_for_bits(count * width), 0xff);
        for (size_t bit = 0; bit < count * width; ++bit)
          set_bit(packed.data(), bit, values[bit / width] >> bit % width & 1);
        Buffer out;
        must(rle_encode_packed(Fenced(packed).data(), count, width, out));
        Fenced<uint32_t> decoded(count);
        must(RleDecoder(out.bytes(), width).read(decoded.data(), count));
        CHECK(decoded.holds(values));
        if (values == Values(count, values[0])) CHECK(out.size() <= 12);
      }
    }
  }
}

TEST_CASE("levels are counted as they are read or skipped, and one above the greatest is refused") {
  Random random(6);
  for (unsigned width = 1; width <= 8; ++width) {
    const Values values = random_runs(random, 3001, width);
    const auto greatest = static_cast<uint8_t>(*std::max_element(values.begin(), values.end()));
    Buffer runs;
    must(rle_encode(values, width, runs));
    RleDecoder decoder(runs.bytes(), width);
    for (auto next = values.begin(); next != values.end();) {
      const auto end = next + std::min<ptrdiff_t>(1 + random.below(200), values.end() - next);
      Encoded levels(300);
      uint8_t* const out = random.one_in(3) ? nullptr : levels.data();
      const size_t found = must(decoder.read_levels(out, static_cast<size_t>(end - next), greatest));
      CHECK(found == static_cast<size_t>(std::count(next, end, greatest)));
      CHECK((!out || std::equal(next, end, out)));
      next = end;
    }
    const auto lower = static_cast<uint8_t>(greatest - 1);
    if (lower != 0) check_fails(RleDecoder(runs.bytes(), width).read_levels(nullptr, 3001, lower), Errc::corrupt);
  }
}

TEST_CASE("levels and bitmaps are the same stream as values of width 1") {
  Random random(2);
  for (size_t count : {1, 7, 64, 1000, 4099}) {
    const Values values = random_runs(random, count, 1);
    const Encoded levels(values.begin(), values.end());
    Encoded bitmap(bytes_for_bits(count));
    for (size_t i = 0; i < count; ++i) set_bit(bitmap.data(), i, values[i]);
    Buffer from_levels;
    Buffer from_bitmap;
    must(rle_encode(levels, 1, from_levels));
    must(rle_encode_bits(bitmap.data(), count, from_bitmap));
    for (const Buffer& out : {from_levels, from_bitmap}) {
      Fenced encoded(bytes_of(out));
      Fenced<uint8_t> read_levels(count);
      must(RleDecoder(encoded.span(), 1).read(read_levels.data(), count));
      CHECK(read_levels.holds(levels));
      Fenced<uint8_t> bits(bitmap.size());
      RleDecoder decoder(encoded.span(), 1);
      for (size_t done = 0, piece = 0; done < count; done += piece) {
        piece = std::min<size_t>(random.below(300), count - done);
        const auto ones = static_cast<size_t>(std::count(&levels[done], &levels[done] + piece, 1));
        CHECK(must(decoder.read_bits(bits.data(), done, piece)) == ones);
      }
      CHECK(bits.holds(bitmap));
    }
  }
}

TEST_CASE("dictionary entries of any size are gathered, and an index outside the dictionary is refused") {
  Random random(3);
  Values indices = random_runs(random, 3000, 4);
  indices.insert(indices.begin() + 900, 3500, 7);
  Buffer out;
  must(rle_encode(indices, 4, out));
  for (size_t size : {1, 4, 8, 12}) {
    Encoded dictionary(16 * size);
    for (uint8_t& byte : dictionary) byte = static_cast<uint8_t>(random.bits());
    Encoded expected;
    for (uint32_t index : indices) std::copy_n(&dictionary[index * size], size, std::back_inserter(expected));
    Fenced<uint8_t> read(expected.size());
    must(RleDecoder(out.bytes(), 4).read_gathered(dictionary.data(), 16, size, read.data(), indices.size()));
    CHECK(read.holds(expected));
    check_fails(RleDecoder(out.bytes(), 4).read_gathered(dictionary.data(), 15, size, read.data(), indices.size()),
                Errc::corrupt, "dictionary of 15 entries");
  }
}

TEST_CASE("a page without nulls is seen to be one run") {
  Buffer out;
  must(rle_encode_run(1, 1000, 1, out));
  RleDecoder decoder(out.bytes(), 1);
  CHECK(!decoder.skip_if_repeated(10, 0));
  CHECK(decoder.skip_if_repeated(600, 1));
  CHECK(!decoder.skip_if_repeated(401, 1));
  CHECK(decoder.skip_if_repeated(400, 1));
  check_fails(decoder.skip(1), Errc::corrupt);
}

TEST_CASE("a last run without its padding is read, and damaged runs are refused") {
  Values read(8);
  const Encoded unpadded = {0x03, 7, 9};
  must(RleDecoder(unpadded, 8).read(read.data(), 2));
  CHECK(read[1] == 9);
  check_fails(RleDecoder(unpadded, 8).read(read.data(), 3), Errc::corrupt, "ends too soon");
  check_fails(RleDecoder(unpadded, 33).read(read.data(), 1), Errc::corrupt, "bit width of 33");
  check_fails(RleDecoder(Encoded{0x10, 2}, 1).read(read.data(), 1), Errc::corrupt);
  check_fails(RleDecoder(Encoded{0x10, 2}, 9).read(read.data(), 1), Errc::corrupt);
  must(RleDecoder({}, 0).read(read.data(), 8));
  CHECK(read == Values(8, 0));
}

}  // namespace rle_test
