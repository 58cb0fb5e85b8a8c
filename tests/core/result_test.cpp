#include "support/check.hpp"

namespace result_test {
using namespace lakekit;
using testing::check_fails;

Result<std::unique_ptr<int>> positive(int number) {
  if (number <= 0) return detail::fail(Errc::invalid_data, number, " is not positive");
  return std::make_unique<int>(number);
}

Result<int> sum(int a, int b) {
  LAKEKIT_TRY(const auto first, positive(a));
  LAKEKIT_CHECK(positive(b));
  return *first + b;
}

TEST_CASE("an error passes up through both macros") {
  CHECK(*sum(1, 2) == 3);
  check_fails(sum(-1, 2), Errc::invalid_data, "-1 is not positive");
  check_fails(sum(1, 0), Errc::invalid_data, "0 is not positive");
}

TEST_CASE("places go in front of a message") {
  CHECK(sum(0, 1).error().at("line ", 3).at("a.csv").message() == "a.csv: line 3: 0 is not positive");
  CHECK(sum(0, 1).error().at("").message() == "0 is not positive");
}

TEST_CASE("every kind of part is joined, up to the most that one call takes") {
  const std::string text("a\0b", 3);
  CHECK(detail::concat(text, std::string_view("view").substr(1), std::string_view(), "!", '\xff') == text + "iew!\xff");
  CHECK(detail::concat(int8_t{-1}, ' ', INT64_MIN, ' ', UINT64_MAX, ' ', uint8_t{200}) ==
        "-1 -9223372036854775808 18446744073709551615 200");
  CHECK(detail::concat(1, 2, 3, 4, 5, 6, 7, 8, 9, 0, "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", 7u) ==
        "1234567890abcdefghij7");
}

TEST_CASE("a message is one line that cannot drive a terminal") {
  CHECK(Error(Errc::io, "a\nb\x1b[2J\xff é").message() == "a\\nb\\x1b[2J\\xff é");
}

TEST_CASE("a result can be assigned the other state") {
  Result<std::string> result = "text";
  result = Error(Errc::io, "lost");
  check_fails(result, Errc::io, "lost");
  result = std::string("again");
  CHECK(*result == "again");
}

}  // namespace result_test
