// The JSON reader, tree and writer.

#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "support/check.hpp"
#include "support/random.hpp"

namespace json_test {

using namespace lakekit;
using namespace lakekit::detail;
using testing::check_fails;
using testing::must;

TEST_CASE("a document is pulled value by value") {
  json::Reader reader(R"({"size": 12, "tags":[ "a\tb", null ], "skip": {"x": [1, {}]} ,"ok":true})");
  std::string_view key;
  reader.enter_object();
  CHECK(!reader.take_key("siz"));
  CHECK(reader.take_key("size"));
  CHECK(reader.integer() == 12);
  CHECK(reader.take_key("tags"));
  reader.enter_array();
  CHECK((reader.next_element() && reader.string() == "a\tb"));
  CHECK((reader.next_element() && reader.take_null() && !reader.next_element()));
  CHECK((reader.next_key(key) && key == "skip"));
  CHECK(reader.skip() == R"({"x": [1, {}]})");
  CHECK((reader.next_key(key) && reader.boolean() && !reader.next_key(key)));
  must(reader.finish());
}

TEST_CASE("malformed JSON is refused with its place") {
  for (const char* text :
       {"",    "{",   "[1,]", "[,1]",  "{\"a\":1,}", "{a:1}",     "{\"a\" 1}", "01",    "1.",  "-",
        "tru", "nul", "\"a",  "\"a\\", "\"\\x\"",    "\"\\u12\"", "\"a\nb\"",  "[1 2]", "[1}", "1 2"}) {
    check_fails(json::parse(text), Errc::corrupt, "bad JSON at byte");
  }
  check_fails(json::parse("[1, x]", Errc::invalid_data), Errc::invalid_data, "byte 4: expected a value, found 'x]'");
  check_fails(json::parse(std::string(100'000, '[')), Errc::corrupt, "512 levels");
  json::Reader reader("9223372036854775808");
  reader.integer();
  check_fails(reader.status(), Errc::corrupt, "64-bit integer");
}

TEST_CASE("escapes are decoded, and a lone surrogate is replaced") {
  CHECK(must(json::parse(R"("\u00e9\ud83d\ude00\/\u0000")")).text == std::string("é😀/\0", 8));
  CHECK(must(json::parse(R"("\ud83dx")")).text == "\xef\xbf\xbdx");
  CHECK(json::quoted("a\"\\\n\x01é\xff") == "\"a\\\"\\\\\\n\\u0001é\xef\xbf\xbd\"");
}

TEST_CASE("strings of any length survive writing and reading") {
  testing::Random random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text(random.below(round % 50 == 0 ? 2000 : 70), 'a');
    for (char& letter : text) letter = random.one_in(9) ? "\"\\\n\x02"[random.below(4)] : 'x';
    CHECK(must(json::parse(json::quoted(text))).text == text);
  }
}

TEST_CASE("a tree keeps numbers as spelled, and look-ups chain") {
  const char* text = R"({"a":{"b":[1.50,99999999999999999999,null,false]},"a2":7,"a2":8})";
  const json::Node node = must(json::parse(text));
  CHECK(node.to_json() == text);
  CHECK(node["a2"].integer() == 8);
  CHECK(!node["a"]["b"].children[1].integer());
  CHECK(!node["none"]["deeper"].has_value());
}

TEST_CASE("the writer places commas") {
  std::string out;
  json::Writer(out)
      .begin_object()
      .key("a")
      .begin_array()
      .integer(-1)
      .real(0.5)
      .real(__builtin_inf())
      .end_array()
      .key("b")
      .null()
      .end_object();
  CHECK(out == R"({"a":[-1,0.5,"Infinity"],"b":null})");
}

}  // namespace json_test
