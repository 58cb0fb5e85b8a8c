// Avro schemas, values and containers.

#include "lakekit/detail/hudi/avro/avro.hpp"
#include "support/check.hpp"

namespace avro_test {

using namespace lakekit;
using namespace lakekit::detail;
using namespace std::string_literals;
using testing::check_fails;
using testing::must;

std::string sized(std::string_view bytes) {
  std::string out;
  append_varint(out, zigzag_encode(static_cast<int64_t>(bytes.size())));
  return out += bytes;
}

std::string container(std::string_view schema, std::string_view record, std::string_view codec = "null") {
  const std::string sync(16, 's');
  return concat("Obj\x01\x04", sized("avro.schema"), sized(schema), sized("avro.codec"), sized(codec), '\0', sync, '\2',
                sized(record), sync);
}

Result<std::string> as_json(const std::string& file) {
  return avro::container_as_json(as_bytes(file));
}

constexpr const char* record = R"({"type":"record","name":"r","namespace":"n","fields":[
  {"name":"a","type":"long"},{"name":"b","type":["null","string"]},{"name":"none","type":["null","int"]},
  {"name":"c","type":{"type":"array","items":"int"}},{"name":"d","type":{"type":"enum","name":"e","symbols":["x","y"]}},
  {"name":"m","type":{"type":"map","values":"n.e"}},{"name":"f","type":"float"}]})";
// The array comes in two blocks, the second with its size in bytes.
const std::string encoded =
    "\x7f\x02\x06"
    "foo\x00\x02\x06\x01\x02\x36\x00\x02\x02\x02k\x00\x00\x00\x00\xc0\x3f"s;

TEST_CASE("a container's record is printed as JSON") {
  CHECK(must(as_json(container(record, encoded))) == R"({"a":-64,"b":"foo","c":[3,27],"d":"y","m":{"k":"x"},"f":1.5})");
  avro::Decoder decoder(as_bytes(encoded));
  decoder.skip(*must(avro::parse_schema(record)));
  CHECK((decoder.at_end() && !decoder.broken()));
}

TEST_CASE("every cut of a container is refused") {
  const std::string whole = container(record, encoded);
  for (size_t size = 0; size < whole.size(); ++size) check_fails(as_json(whole.substr(0, size)), Errc::corrupt);
  for (size_t size = 0; size < encoded.size(); ++size) {
    check_fails(as_json(container(record, encoded.substr(0, size))), Errc::corrupt);
  }
}

TEST_CASE("what cannot be read is refused by name") {
  check_fails(as_json(container(record, encoded, "deflate")), Errc::unsupported, "deflate");
  check_fails(avro::parse_schema(R"({"type":"record","name":"r","fields":[{"name":"next","type":["null","r"]}]})"),
              Errc::unsupported, "recursive");
  check_fails(avro::parse_schema(R"({"type":"array","items":"nope"})"), Errc::corrupt, "'nope'");
}

TEST_CASE("a huge count of empty items ends quickly") {
  check_fails(as_json(container(R"({"type":"array","items":"null"})", "\xfe\xff\xff\xff\xff\xff\xff\x7f\x00"s)),
              Errc::corrupt);
}

TEST_CASE("a long name in the schema is not multiplied by the items") {
  const std::string name(20'000, 'n');
  const auto array_of = [](const std::string& item, int count) {
    std::string items;
    append_varint(items, zigzag_encode(count));
    return container(concat(R"({"type":"array","items":)", item, '}'), items + std::string(count + 1, '\0'));
  };
  for (const std::string& item :
       {concat(R"({"type":"enum","name":"e","symbols":[")", name, R"("]})"),
        concat(R"({"type":"record","name":"r","fields":[{"type":"int","name":")", name, R"("}]})")}) {
    CHECK(must(as_json(array_of(item, 2))).size() > 2 * name.size());
    check_fails(as_json(array_of(item, 1000)), Errc::corrupt);
  }
}

}  // namespace avro_test
