// Properties, instants and the framing of log blocks. Whole tables are tested against a peer, in tests/interop.

#include "lakekit/api/data/value.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/hudi/format/access.hpp"
#include "lakekit/detail/hudi/view.hpp"
#include "support/check.hpp"

namespace format_test {

using namespace lakekit;
using namespace lakekit::detail;
using testing::must;
using Kind = hudi::LogBlock::Kind;

std::string big_endian(uint64_t number, size_t width) {
  std::string bytes;
  while (width-- > 0) bytes += static_cast<char>(number >> (8 * width));
  return bytes;
}

std::string block(std::string_view instant, std::string_view content, std::string_view schema = "") {
  const std::string body = concat(big_endian(1, 4), big_endian(3, 4), big_endian(2, 4), big_endian(2, 4),
                                  big_endian(schema.size(), 4), schema, big_endian(0, 4), big_endian(instant.size(), 4),
                                  instant, big_endian(content.size(), 8), content, big_endian(0, 4));
  return concat("#HUDI#", big_endian(body.size() + 8, 8), body, big_endian(body.size() + 14, 8));
}

std::vector<Version> whole_blocks(const std::string& bytes) {
  std::vector<Version> instants;
  for (const hudi::LogBlock& found :
       must(hudi::read_log_blocks(file_of(must(Buffer::copy_of(as_bytes(bytes))), "log")))) {
    if (found.kind != Kind::torn) instants.push_back(found.instant);
  }
  return instants;
}

TEST_CASE("a block torn at any byte is skipped, at the end or before another") {
  const std::string first = block("1", "aaa"), torn = block("2", "bbb"), last = block("3", "c#HUDI#c");
  for (size_t size = 0; size < torn.size(); ++size) {
    CHECK(whole_blocks(first + torn.substr(0, size)) == std::vector<Version>{1});
    CHECK(whole_blocks(first + torn.substr(0, size) + last) == std::vector<Version>{1, 3});
  }
}

TEST_CASE("a header may be long") {
  CHECK(whole_blocks(block("1", "a", std::string(200'000, ' ')) + block("2", "b")) == std::vector<Version>{1, 2});
}

TEST_CASE("properties are read as Java writes them") {
  const Properties expected = {{"a", "x:y=z"}, {"b c", "é😀\t"}, {"d", "onetwo"}, {"e", ""}};
  CHECK(hudi::parse_properties("#note\r\na=x\\:y\\=z\r\n b\\ c : \\u00E9\\uD83D\\uDE00\\t\nd one\\\n   two\ne=") ==
        expected);
}

TEST_CASE("instants are times") {
  CHECK(format_timestamp(hudi::time_of(20240131081500123)) == "2024-01-31T08:15:00.123000Z");
  CHECK(hudi::first_version_since(must(parse_timestamp("2024-01-31T08:15:00.1221Z"))) == 20240131081500123);
  CHECK(hudi::parse_instant("20240131081500") == 20240131081500000);
}

TEST_CASE("a write counts once it is complete, or archived") {
  const auto storage = memory_storage();
  for (const char* name : {"10.commit", "10.savepoint", "20.commit.requested", "20.inflight", "30.compaction.inflight",
                           "30_35.commit", "40.deltacommit.inflight", "50.clean", "hoodie.properties"}) {
    must(storage->replace(concat("t/", name), {}, Durability::none));
  }
  const hudi::Timeline timeline = must(hudi::list_timeline(*storage, "t"));
  for (const Version time : {5, 10, 15, 30}) CHECK(timeline.is_committed(time));
  for (const Version time : {20, 25, 40, 50}) CHECK(!timeline.is_committed(time));
}

}  // namespace format_test
