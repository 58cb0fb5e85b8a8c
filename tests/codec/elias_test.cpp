#include "lakekit/api/codec/elias.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "support/check.hpp"
#include "support/fenced.hpp"
#include "support/random.hpp"

namespace elias_test {

using namespace lakekit;
using namespace testing;
using Data = std::vector<uint8_t>;
using Numbers = std::vector<uint64_t>;

constexpr EliasOptions textbook = {.mapping = EliasMapping::positive};
constexpr EliasOptions gaps = {.mapping = EliasMapping::gaps};

Data from_bits(std::string bits) {
  std::erase(bits, ' ');
  Data bytes((bits.size() + 7) / 8);
  for (size_t i = 0; i < bits.size(); ++i) bytes[i / 8] |= static_cast<uint8_t>((bits[i] == '1') << (7 - i % 8));
  return bytes;
}

template <Elias code, class T>
Data round_trip(const std::vector<T>& values, EliasOptions options = {}) {
  Buffer out;
  must(elias_encode<code>(values, out, options));
  const Data bytes(out.data(), out.data() + out.size());
  Fenced<T> decoded(values.size());
  must(elias_decode<code>(Fenced(bytes).span(), decoded.span(), options));
  CHECK(decoded.holds(values));
  return bytes;
}

TEST_CASE("Elias codes are the textbook's bit strings") {
  const Numbers numbers = {1, 2, 3, 4, 5, 9, 17};
  CHECK(round_trip<Elias::gamma>(numbers, textbook) == from_bits("1 010 011 00100 00101 0001001 000010001"));
  CHECK(round_trip<Elias::delta>(numbers, textbook) == from_bits("1 0100 0101 01100 01101 00100001 001010001"));
}

TEST_CASE("zero, signed values and gaps map as documented") {
  CHECK(round_trip<Elias::gamma>(Numbers{0, 1, 2}) == from_bits("1 010 011"));
  CHECK(round_trip<Elias::gamma>(std::vector<int>{0, -1, 1, -2}) == from_bits("1 010 011 00100"));
  CHECK(round_trip<Elias::gamma>(std::vector<int16_t>{-1, -1, 1}, gaps) == from_bits("010 1 011"));
  const std::string zeros(64, '0');
  CHECK(round_trip<Elias::gamma>(Numbers{UINT64_MAX}) == from_bits(zeros + "1" + zeros));
  CHECK(round_trip<Elias::delta>(Numbers{UINT64_MAX}) == from_bits("000000 1000001" + zeros));
}

TEST_CASE_TEMPLATE("values of every size come back, in one stream or four", T, uint64_t, int64_t, uint32_t, int8_t) {
  Random random(1);
  for (unsigned widest : {1, 3, 8, 14, 28, 45, 64}) {
    for (size_t count : {0, 1, 5, 403}) {
      std::vector<T> values(count);
      for (T& value : values) {
        value = static_cast<T>(random.bits() >> (63 - random.below(widest)));
        if (random.one_in(100)) {
          value = random.one_in(2) ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min();
        }
      }
      for (bool interleaved : {false, true}) {
        round_trip<Elias::gamma>(values, {.interleaved = interleaved});
        round_trip<Elias::delta>(values, {.interleaved = interleaved});
        std::vector<T> sorted = values;
        std::sort(sorted.begin(), sorted.end());
        round_trip<Elias::delta>(sorted, {.mapping = EliasMapping::gaps, .interleaved = interleaved});
        std::erase_if(sorted, [](T value) { return value < 1; });
        round_trip<Elias::gamma>(sorted, {.mapping = EliasMapping::positive, .interleaved = interleaved});
      }
    }
  }
}

template <Elias code>
void check_cut_and_extended(bool interleaved) {
  Numbers values(90);
  for (size_t i = 0; i < values.size(); ++i) values[i] = i * i % 50;
  const EliasOptions options = {.interleaved = interleaved};
  Data bytes = round_trip<code>(values, options);
  bytes.push_back(0);
  check_fails(elias_decode<code>(bytes, values, options), Errc::corrupt, "goes on after its 90 values");
  for (bytes.pop_back(); !bytes.empty();) {
    bytes.pop_back();
    check_fails(elias_decode<code>(Fenced(bytes).span(), values, options), Errc::corrupt, "cut short");
  }
}

TEST_CASE("Elias-coded input that is cut, or goes on, is refused") {
  for (bool interleaved : {false, true}) {
    check_cut_and_extended<Elias::gamma>(interleaved);
    check_cut_and_extended<Elias::delta>(interleaved);
  }
}

TEST_CASE("an Elias code that is too large for its destination is refused") {
  const std::string zeros(64, '0');
  std::array<uint64_t, 1> one;
  check_fails(elias_decode<Elias::gamma>(from_bits(zeros + "01" + zeros + "0"), one), Errc::corrupt, "too long");
  check_fails(elias_decode<Elias::gamma>(from_bits(zeros + "11" + zeros), one), Errc::corrupt, "too long");
  check_fails(elias_decode<Elias::gamma>(from_bits(zeros + "1" + zeros), one, textbook), Errc::corrupt, "too long");
  check_fails(elias_decode<Elias::delta>(from_bits("000000 1000010" + zeros + "0"), one), Errc::corrupt, "too long");
  uint8_t small[2];
  check_fails(elias_decode<Elias::gamma>(round_trip<Elias::gamma>(Numbers{1, 256}), small), Errc::corrupt, "8 bits");
  check_fails(elias_decode<Elias::gamma>(round_trip<Elias::gamma>(Numbers{200, 56}), small, gaps), Errc::corrupt);
}

/// Each number has one code, so bytes that decode must be what their numbers encode to.
template <Elias code>
void check_only_true_codes_decode() {
  int accepted = 0;
  for (size_t zeros = 0; zeros <= 70; ++zeros) {
    for (size_t later = 0; later <= 80; ++later) {
      for (const char filler : {'0', '1'}) {
        const Data bytes = from_bits(std::string(zeros, '0') + '1' + std::string(later, filler));
        Numbers one(1);
        if (!elias_decode<code>(bytes, one)) continue;
        ++accepted;
        CHECK(round_trip<code>(one) == bytes);
      }
    }
  }
  CHECK(accepted > 10);
}

TEST_CASE("bits that are no Elias code are never taken for one") {
  check_only_true_codes_decode<Elias::gamma>();
  check_only_true_codes_decode<Elias::delta>();
}

TEST_CASE("values that do not suit the mapping are refused by position") {
  Buffer out;
  check_fails(elias_encode<Elias::gamma>(Numbers{1, 0}, out, textbook), Errc::invalid_argument, "value 1");
  check_fails(elias_encode<Elias::gamma>(Numbers{1, 5, 4}, out, gaps), Errc::invalid_argument, "value 2");
  CHECK(out.empty());
}

}  // namespace elias_test
