// Thrift's compact protocol, against bytes worked out from its specification.

#include "lakekit/detail/codec/thrift/thrift.hpp"
#include "support/check.hpp"

namespace thrift_test {

using namespace lakekit;
using namespace lakekit::detail;
using namespace std::string_literals;
using thrift::Wire;

// 1: i32 -2, 2: true, 40: "hi", 41: {1: i64 300}, 42: [false, true]
const std::string sample = "\x15\x03\x11\x08\x50\x02hi\x1c\x16\xd8\x04\x00\x19\x21\x02\x01\x00"s;

thrift::Reader skipped(const std::string& bytes) {
  thrift::Reader in(as_bytes(bytes));
  in.skip(Wire::structure);
  return in;
}

TEST_CASE("the writer uses short and long field headers") {
  std::string bytes;
  thrift::Writer out(bytes);
  out.i32(1, -2);
  out.boolean(2, true);
  out.binary(40, "hi");
  out.begin(41);
  out.i64(1, 300);
  out.end();
  out.list(42, Wire::yes, 2);
  out.boolean_element(false);
  out.boolean_element(true);
  out.end();
  CHECK(bytes == sample);
}

TEST_CASE("the reader gives each field, and skips what it is not asked for") {
  thrift::Reader in(as_bytes(sample));
  thrift::FieldHeader field;
  CHECK((in.next(field) && in.i32(field.type) == -2));
  CHECK((in.next(field) && in.boolean(field.type)));
  CHECK((in.next(field) && field.id == 40 && in.binary(field.type) == "hi"));
  CHECK(in.next(field));
  in.skip(field.type);
  CHECK((in.next(field) && field.id == 42 && in.list(field.type).size == 2));
  CHECK((!in.boolean_element() && in.boolean_element()));
  CHECK_FALSE(in.next(field));
  CHECK((in.status() && in.position() == sample.size()));
}

TEST_CASE("maps, sets, doubles and UUIDs are skipped") {
  const std::string bytes =
      "\x1b\x01\x81\x01k\x01\x1a\x15\x02\x17"s + std::string(8, 'd') + "\x1d" + std::string(16, 'u') + '\0';
  CHECK(skipped(bytes).position() == bytes.size());
  CHECK_FALSE(skipped(bytes).failed());
}

TEST_CASE("input that ends early is told apart from input that is wrong") {
  for (size_t size = 0; size < sample.size(); ++size) CHECK(skipped(sample.substr(0, size)).truncated());
  testing::check_fails(skipped("\x1e\x00"s).status(), Errc::corrupt, "unknown type at byte 1");
  CHECK_FALSE(skipped("\x1e\x00"s).truncated());
}

TEST_CASE("sizes and depths are bounded by the input") {
  testing::check_fails(skipped("\x19\xf5\xff\xff\xff\xff\x07\x00"s).status(), Errc::corrupt, "unexpected end");
  testing::check_fails(skipped(std::string(100'000, '\x1c')).status(), Errc::corrupt, "too deeply");
  testing::check_fails(skipped("\x16" + std::string(11, '\x80')).status(), Errc::corrupt, "overlong");
  testing::check_fails(skipped("\x16" + std::string(9, '\x80') + "\x02\x00"s).status(), Errc::corrupt, "overlong");
}

}  // namespace thrift_test
