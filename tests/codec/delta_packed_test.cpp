#include "lakekit/detail/codec/integers/delta_packed.hpp"

#include <vector>

#include "lakekit/detail/codec/integers/varint.hpp"
#include "support/check.hpp"
#include "support/fenced.hpp"
#include "support/random.hpp"

namespace delta_packed_test {

using namespace lakekit;
using namespace lakekit::detail;
using namespace testing;
using Encoded = std::vector<uint8_t>;

TEST_CASE("delta-packed blocks decode as in the specification's example, whatever unused widths hold") {
  const Encoded bytes = {0x80, 0x01, 4, 8, 14, 3, 2, 0xff, 0xff, 0xff, 0xc0, 0x3f, 0, 0, 0, 0, 0, 0, 42};
  auto decoder = must(DeltaPackedDecoder::open(bytes));
  CHECK(must(decoder.trailing_bytes()).size() == 1);
  std::vector<int32_t> values(8);
  must(decoder.read(values.data(), 8));
  CHECK(values == std::vector<int32_t>{7, 5, 3, 1, 2, 3, 4, 5});
  check_fails(decoder.skip(1), Errc::corrupt);
}

TEST_CASE_TEMPLATE("delta-packed values come back for gaps of every width, wrapping included", T, int32_t, int64_t) {
  Random random(1);
  for (unsigned width = 1; width <= sizeof(T) * 8; ++width) {
    std::vector<T> values(width < 4 ? width - 1 : width == 4 ? 1025 : random.below(2200));
    uint64_t sum = random.bits();
    for (T& value : values) value = static_cast<T>(sum += (random.bits() >> (64 - width)) - 3);
    Buffer out;
    must(delta_packed_encode(values, out));
    Encoded bytes(out.data(), out.data() + out.size());
    bytes.resize(bytes.size() + width % 3);
    Fenced encoded(bytes);
    auto decoder = must(DeltaPackedDecoder::open(encoded.span()));
    for (auto at = values.begin(); at != values.end();) {
      CHECK(decoder.remaining() == size_t(values.end() - at));
      CHECK(must(decoder.trailing_bytes()).size() == width % 3);
      const std::vector<T> piece(at, at + std::min<ptrdiff_t>(random.below(300), values.end() - at));
      at += static_cast<ptrdiff_t>(piece.size());
      Fenced<T> read(piece.size());
      const bool skipped = random.one_in(4);
      must(skipped ? decoder.skip(piece.size()) : decoder.read(read.data(), piece.size()));
      CHECK((skipped || read.holds(piece)));
    }
  }
}

TEST_CASE("32-bit values whose differences were taken in 64 bits are read") {
  const std::vector<int64_t> wide = {INT32_MIN, INT32_MAX, INT32_MIN, 0};
  Buffer out;
  must(delta_packed_encode(wide, out));
  std::vector<int32_t> values(4);
  must(must(DeltaPackedDecoder::open(out.bytes())).read(values.data(), 4));
  CHECK(values == std::vector<int32_t>(wide.begin(), wide.end()));
}

TEST_CASE("damaged delta-packed data is refused") {
  check_fails(DeltaPackedDecoder::open(Encoded{0x80, 0x01, 4}), Errc::corrupt, "ends too soon");
  check_fails(DeltaPackedDecoder::open(Encoded{0x80, 0x01, 0, 5, 0}), Errc::corrupt, "0 miniblocks");
  check_fails(DeltaPackedDecoder::open(Encoded{0, 1, 5, 0}), Errc::corrupt, "0 values");
  for (uint8_t width : {9, 65}) {
    const Encoded bytes = {0x80, 0x01, 1, 5, 0, 0, width, 1, 2, 3, 4};
    check_fails(must(DeltaPackedDecoder::open(bytes)).skip(5), Errc::corrupt);
    check_fails(must(DeltaPackedDecoder::open(bytes)).trailing_bytes(), Errc::corrupt);
  }
}

TEST_CASE("varints cover 64 bits, and refuse more") {
  for (int64_t number : {int64_t{0}, int64_t{-1}, int64_t{64}, INT64_MAX, INT64_MIN}) {
    uint8_t bytes[max_varint_size];
    const uint8_t* end = write_varint(bytes, zigzag_encode(number));
    const uint8_t* at = bytes;
    uint64_t code = 0;
    CHECK((read_varint(at, end, code) && at == end && zigzag_decode(code) == number));
    CHECK(!read_varint(at = bytes, end - 1, code));
  }
  const Encoded overlong = {0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x02};
  const uint8_t* at = overlong.data();
  uint64_t code = 0;
  CHECK(!read_varint(at, at + overlong.size(), code));
}

}  // namespace delta_packed_test
