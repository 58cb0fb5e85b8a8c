#include "snapshot/made_log.hpp"

namespace commit_file_test {

using namespace testing;

Actions sample() {
  AddFile add = file_named("p=a%20b/f.parquet", R"({"numRecords":3})", {{"p", "a b"}, {"q", std::nullopt}});
  add.tags = {{"k", "v"}};
  add.deletion_vector = DeletionVector{'u', "abc", 1, 34, 2};
  add.base_row_id = 7;
  add.modification_time = 5;
  return {.info = CommitInfo{.timestamp = 9, .operation = "WRITE", .parameters = {{"mode", "Append"}}, .txn_id = "t"},
          .protocol = Protocol{},
          .metadata = metadata_of("p string"),
          .transactions = {{"app", 5, 6}},
          .domains = {{"d", "{}", false}},
          .adds = {add},
          .removes = {removal_of(add, 8)}};
}

TEST_CASE("a commit reads back as it was written") {
  const Actions written = sample();
  const Actions read = must(decode_commit(encode_commit(written)));
  CHECK(read.info == written.info);
  CHECK(read.metadata == written.metadata);
  CHECK(read.transactions == written.transactions);
  CHECK(read.domains == written.domains);
  CHECK(read.adds == written.adds);
  CHECK(file_key(read.removes.at(0)) == file_key(written.adds[0]));
}

TEST_CASE("the oldest protocol is written without feature lists") {
  CHECK(encode_commit(sample()).find(R"({"protocol":{"minReaderVersion":1,"minWriterVersion":2}})") !=
        std::string::npos);
}

TEST_CASE("every flipped bit and every cut of a sealed commit is noticed") {
  std::string text = encode_commit(sample());
  size_t accepted = 0;
  for (size_t bit = 0; bit < text.size() * 8; ++bit) {
    text[bit / 8] ^= static_cast<char>(1 << bit % 8);
    accepted += !!decode_commit(text);
    text[bit / 8] ^= static_cast<char>(1 << bit % 8);
  }
  for (size_t size = 0; size < text.size(); ++size) accepted += !!decode_commit(std::string_view(text).substr(0, size));
  CHECK(accepted == 0);
}

TEST_CASE("a commit that the first release sealed still opens") {
  const std::string path = "fixtures/commit/00000000000000000000.json";
  const Buffer bytes = must(local_storage()->read(path));
  CHECK(must(decode_commit(bytes.text())).adds.size() == 1);
  check_fails(decode_commit(std::string(bytes.text()) + "\n"), Errc::corrupt, "checksum");
}

TEST_CASE("unknown actions and fields, nulls and any commitInfo are taken in stride") {
  const Actions actions = must(decode_commit(
      "{\"future\":{\"a\":[1]}}\r\n\n{\"commitInfo\":{\"timestamp\":\"now\",\"operationParameters\":{\"n\":[1]}}}\n"
      R"({"add":{"path":"f","size":1,"stats":null,"new":{"x":1}},"remove":null})"));
  CHECK(actions.adds.at(0).path == "f");
  CHECK(actions.info->parameters.at("n") == "[1]");
  CHECK(!actions.info->timestamp);
}

TEST_CASE("an empty, torn or zeroed commit of another engine is refused") {
  check_fails(decode_commit(" \n"), Errc::corrupt, "empty");
  check_fails(decode_commit("{\"txn\":{}}\n{\"add\":{\"path\":\"f"), Errc::corrupt, "line 2");
  check_fails(decode_commit(std::string(64, '\0')), Errc::corrupt, "torn");
  check_fails(decode_commit(R"({"add":{"size":1}})"), Errc::corrupt, "path");
}

}  // namespace commit_file_test
