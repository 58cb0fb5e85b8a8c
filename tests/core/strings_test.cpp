#include "lakekit/detail/core/strings.hpp"

#include "lakekit/api/core/units.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "support/check.hpp"

namespace strings_test {
using namespace lakekit;
using namespace lakekit::detail;
using namespace std::chrono_literals;
using testing::check_fails;
using testing::must;

TEST_CASE("names match in any letter case") {
  CHECK(equals_ignoring_case("Größe_É", "größe_é"));
  CHECK(equals_ignoring_case("ИМЯ", "имя"));
  CHECK(equals_ignoring_case("Ώρα_Ÿ_Ệ", "ώρα_ÿ_ệ"));
  CHECK(!equals_ignoring_case("é", "è"));
  CHECK(!equals_ignoring_case("[", "{"));
}

TEST_CASE("malformed UTF-8 is noticed") {
  CHECK(is_utf8("plain text, é, 日本, 🦆"));
  for (const char* bad : {"\x80", "\xc0\xaf", "\xe0\x80\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "12345678\xe6\x97"}) {
    CHECK(!is_utf8(bad));
  }
  for (size_t before = 0; before < 70; ++before) {
    for (const size_t after : {0, 5, 40}) {
      const auto amid_ascii = [&](const char* text) {
        return std::string(before, 'a') + text + std::string(after, 'z');
      };
      CHECK(is_utf8(amid_ascii("\xc2\x80\xdf\xbf 日本 🦆")));
      for (const char* bad : {"\x80", "\xc1\xbf", "\xc3", "é\xa9", "\xc3\xc3"}) CHECK(!is_utf8(amid_ascii(bad)));
    }
  }
}

TEST_CASE("base64 follows RFC 4648") {
  for (const auto& [plain, coded] : {std::pair("", ""), {"f", "Zg=="}, {"fo", "Zm8="}, {"foobar", "Zm9vYmFy"}}) {
    std::string out;
    append_base64(out, as_bytes(plain));
    CHECK(out == coded);
    CHECK(decode_base64(coded) == plain);
  }
  CHECK(!decode_base64("Zg=a"));
  CHECK(!decode_base64("Z"));
}

TEST_CASE("percent escapes are decoded once") {
  CHECK(percent_encode("a/b% é", "/") == "a/b%25%20%C3%A9");
  CHECK(percent_decode("a%2520b+c%zz%4") == "a%20b+c%zz%4");
  CHECK(percent_decode("%41") == "A");
}

TEST_CASE("durations and sizes as people write them") {
  CHECK(must(parse_duration("90s")) == 90s);
  CHECK(must(parse_duration("1.5h")) == 90min);
  CHECK(must(parse_duration("INTERVAL 1 week 2 days")) == 216h);
  for (const char* bad : {"", "5", "-1s", "1 month", "1.2.3s", "99999999999d"}) {
    check_fails(parse_duration(bad), Errc::invalid_argument, "such as 30s");
  }
  CHECK(format_duration(168h) == "7d");
  CHECK(format_duration(1500ms) == "1500ms");

  CHECK(must(parse_size("16MiB")) == 16 << 20);
  CHECK(must(parse_size("1.5 gb")) == 1'500'000'000);
  for (const char* bad : {"", "MiB", "-1", "5 apples", "99999999999TB"}) {
    check_fails(parse_size(bad), Errc::invalid_argument, "16MiB");
  }
  CHECK(format_size(1536) == "1.5 KiB");
  CHECK(format_size(UINT64_MAX) == "16.0 EiB");
}

TEST_CASE("UUIDs") {
  const Uuid id = Uuid::random();
  CHECK(id.to_string()[14] == '4');
  CHECK(Uuid::parse(id.to_string()) == id);
  CHECK(!(Uuid::random() == id));
  CHECK(!Uuid::parse("123e4567-e89b-12d3-a456_426614174000"));
}

}  // namespace strings_test
