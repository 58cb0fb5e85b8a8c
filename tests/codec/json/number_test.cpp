// Numbers to and from text, against the standard library.

#include "lakekit/detail/codec/json/number.hpp"

#include <bit>
#include <charconv>
#include <cmath>

#include "support/check.hpp"
#include "support/random.hpp"

namespace number_test {

using namespace lakekit::detail;

template <class T>
std::string text_of(T number) {
  char text[max_scalar_text];
  return {text, write_real(text, number)};
}

std::string significant_digits(std::string text) {
  text.resize(std::min(text.size(), text.find('e')));
  std::erase_if(text, [](char letter) { return !is_digit(letter); });
  text.erase(0, text.find_first_not_of('0'));
  return text.substr(0, text.find_last_not_of('0') + 1);
}

template <class T>
bool agrees_with_charconv(T number) {
  if (!std::isfinite(number)) return true;
  char expected[64];
  char* end = std::to_chars(expected, std::end(expected), number, std::chars_format::scientific).ptr;
  T back = 1;
  return significant_digits(text_of(number)) == significant_digits({expected, end}) &&
         parse_real(text_of(number), back) && back == number && std::signbit(back) == std::signbit(number);
}

TEST_CASE("floats are spelled plainly near one, and with an exponent far from it") {
  CHECK(text_of(1.0) == "1.0");
  CHECK(text_of(-0.0) == "-0.0");
  CHECK(text_of(1234.5) == "1234.5");
  CHECK(text_of(0.1f) == "0.1");
  CHECK(text_of(0.00001) == "0.00001");
  CHECK(text_of(0.0000015) == "1.5e-6");
  CHECK(text_of(1e15) == "1000000000000000.0");
  CHECK(text_of(1e16) == "1e16");
  CHECK(text_of(5e-324) == "5e-324");
  CHECK(text_of(-HUGE_VAL) == "-Infinity");
  CHECK(text_of(-std::nanf("")) == "NaN");
}

TEST_CASE("floats print with the fewest digits and read back the same") {
  testing::Random random(1);
  int wrong = 0;
  for (int round = 0; round < 40'000; ++round) {
    const uint64_t bits = random.bits();
    wrong += !agrees_with_charconv(std::bit_cast<double>(bits)) +
             !agrees_with_charconv(std::bit_cast<float>(static_cast<uint32_t>(bits)));
    wrong += !agrees_with_charconv(random.below(1'000'000) / 100.0);
  }
  for (int exponent = -1074; exponent < 1024; ++exponent) {
    wrong += !agrees_with_charconv(std::ldexp(1.0, exponent)) + !agrees_with_charconv(std::ldexp(1.0f, exponent));
  }
  CHECK(wrong == 0);
}

TEST_CASE("floats are read as the C library reads them, ties included") {
  testing::Random random(2);
  for (int round = 0; round < 40'000; ++round) {
    const uint64_t tie = (uint64_t{1} << (random.one_in(2) ? 53 : 24) | random.below(1 << 20)) | 1;
    const std::string text = random.one_in(4)
                                 ? concat(tie, random.one_in(2) ? "" : ".0000000000000000000001")
                                 : concat(random.bits() >> random.below(64), 'e', int64_t{random.below(680)} - 350);
    double wide = 0;
    float narrow = 0;
    const double expected_wide = std::strtod(text.c_str(), nullptr);
    const float expected_narrow = std::strtof(text.c_str(), nullptr);
    if (!(parse_real(text, wide) ? wide == expected_wide : std::isinf(expected_wide))) FAIL_CHECK(text);
    if (!(parse_real(text, narrow) ? narrow == expected_narrow : std::isinf(expected_narrow))) FAIL_CHECK(text);
  }
}

TEST_CASE("malformed and overlarge numbers are refused") {
  double real;
  for (const char* text : {"", "-", ".", "1e", "e5", "1.2.3", " 1", "1,5", "0x10", "1e999", "infinite"})
    CHECK(!parse_real(text, real));
  CHECK((parse_real("-INF", real) && real == -HUGE_VAL));
  CHECK((parse_real("0e99999999999999999999", real) && real == 0));
  int64_t integer;
  CHECK((parse_integer("-9223372036854775808", integer) && integer == INT64_MIN));
  CHECK((parse_integer("+000000000000000000000012", integer) && integer == 12));
  for (const char* text : {"", "+", "9223372036854775808", "18446744073709551617", "1.0"})
    CHECK(!parse_integer(text, integer));
}

TEST_CASE("integers print as the standard library prints them") {
  testing::Random random(3);
  for (int round = 0; round < 10'000; ++round) {
    const int64_t number = round == 0 ? INT64_MIN : static_cast<int64_t>(random.bits()) >> random.below(64);
    char text[max_scalar_text];
    if (std::string(text, write_integer(text, number)) != std::to_string(number)) FAIL_CHECK(number);
  }
}

}  // namespace number_test
