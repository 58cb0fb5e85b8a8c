#include "lakekit/detail/codec/alp/alp.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include "support/check.hpp"
#include "support/fenced.hpp"
#include "support/random.hpp"

namespace alp_test {

using namespace lakekit;
using namespace lakekit::detail;
using namespace testing;
using Encoded = std::vector<uint8_t>;

/// The worked example of AlpEncoding.md: 1500.0, NaN, 2500.0 and 333.5.
const Encoded example = {0,    0,    10,   4, 0, 0, 0, 4, 0, 0,  0,    4,    3,    1,
                         0,    0x07, 0x0d, 0, 0, 0, 0, 0, 0, 15, 0x91, 0xad, 0xc8, 0x56,
                         0x28, 0x15, 0x00, 0, 1, 0, 0, 0, 0, 0,  0,    0,    0xf8, 0x7f};

Status decode(const Encoded& page, std::vector<double>& out) {
  Fenced bytes(page);
  AlpDecoder decoder;
  LAKEKIT_CHECK(decoder.open(bytes.span(), sizeof(double)));
  return decoder.read(out.data(), out.size());
}

/// Returns the bits of each value, once the values are seen to come back in pieces, bit for bit.
template <class Real>
double round_trip(const std::vector<Real>& values, Random& random) {
  Buffer page;
  must(alp_encode({reinterpret_cast<const uint8_t*>(values.data()), values.size() * sizeof(Real)}, sizeof(Real), page));
  Fenced bytes(Encoded(page.data(), page.data() + page.size()));
  AlpDecoder decoder;
  must(decoder.open(bytes.span(), sizeof(Real)));
  for (size_t done = 0, piece = 0; done < values.size(); done += piece) {
    piece = std::min<size_t>(1 + random.below(1500), values.size() - done);
    Fenced<Real> out(piece);
    const bool skipped = random.one_in(5);
    must(skipped ? decoder.skip(piece) : decoder.read(out.data(), piece));
    CHECK((skipped || std::memcmp(out.data(), &values[done], piece * sizeof(Real)) == 0));
  }
  check_fails(decoder.skip(1), Errc::corrupt);
  return 8.0 * static_cast<double>(page.size()) / static_cast<double>(std::max<size_t>(values.size(), 1));
}

TEST_CASE("ALP decodes the specification's example") {
  std::vector<double> out(4);
  must(decode(example, out));
  CHECK(out[0] == 1500.0);
  CHECK(std::isnan(out[1]));
  CHECK(out[2] == 2500.0);
  CHECK(out[3] == 333.5);
}

TEST_CASE("ALP refuses a page that is cut short, or has a field out of range") {
  std::vector<double> out(4);
  for (size_t size = 0; size < example.size(); ++size) {
    check_fails(decode(Encoded(example.data(), example.data() + size), out), Errc::corrupt);
  }
  const std::pair<size_t, uint8_t> edits[] = {{0, 1},  {1, 1},   {2, 2},  {2, 16}, {3, 3},   {6, 0x80},
                                              {7, 40}, {11, 19}, {12, 5}, {13, 5}, {23, 65}, {32, 4}};
  for (const auto& [place, byte] : edits) {
    Encoded page = example;
    page[place] = byte;
    check_fails(decode(page, out), place < 2 ? Errc::unsupported : Errc::corrupt);
  }
}

TEST_CASE_TEMPLATE("ALP keeps every bit, and stores decimals in about the bits of their digits", Real, float, double) {
  using Limits = std::numeric_limits<Real>;
  using Word = std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>;
  Random random(1);
  const auto made = [&](size_t count, auto value) {
    std::vector<Real> values(count);
    std::generate(values.begin(), values.end(), value);
    return round_trip(values, random);
  };
  const auto decimal = [&] { return static_cast<Real>((static_cast<int>(random.below(4000)) - 2000) / 100.0); };
  const Real edges[] = {-Real{0},    Limits::infinity(), Limits::quiet_NaN(), Limits::max(), Limits::denorm_min(),
                        Real{2e9},   Real{-2e9},         Real{8.9e18},        Real{-8.9e18}, Real{0x1p31},
                        Real{0x1p63}};
  for (const size_t count : {0, 1, 9, 1023, 1024, 1025, 5000}) {
    made(count, [&] { return std::bit_cast<Real>(static_cast<Word>(random.bits())); });
    made(count, [&] { return edges[random.below(std::size(edges))]; });
    made(count, [&] { return random.one_in(9) ? edges[random.below(std::size(edges))] : decimal(); });
    made(count, [] { return Limits::quiet_NaN(); });
  }
  CHECK(made(5000, decimal) < (sizeof(Real) == 8 ? 12.5 : 16));
  CHECK(made(5000, [] { return Real{21.5}; }) < 0.2);
}

}  // namespace alp_test
