// Folders, patterns and compressed text.

#include <map>

#include "input/reading.hpp"

namespace files_test {

using namespace lakekit;
using namespace testing;

Read read_among(const std::map<std::string, std::string>& files, const std::vector<std::string>& paths,
                InputOptions options = {}) {
  options.storage = memory_storage();
  for (const auto& [path, text] : files) must(options.storage->replace(path, detail::as_bytes(text), Durability::none));
  return read_with(options, [&](const InputOptions& reading) { return open_inputs(paths, reading); });
}

std::string compressed(const std::string& csv, Compression codec) {
  InputOptions options;
  const auto rows = must(open_input(store({csv}, options)[0], options));
  std::string file;
  const auto sink = [&file](Bytes bytes) {
    file += detail::as_text(bytes);
    return Status();
  };
  must(write_text(*rows, sink, {.compression = codec}));
  return file;
}

const std::map<std::string, std::string> hive = {{"h/day=2024-01-31/shop=007/a.csv", "id\n1\n"},
                                                 {"h/day=2024-02-01/shop=a%2Fb/b.jsonl", "{\"id\":2}\n"},
                                                 {"h/day=__HIVE_DEFAULT_PARTITION__/shop=9/000000_0", "id\n3\n"},
                                                 {"h/_SUCCESS", ""},
                                                 {"h/.a.csv.crc", "x"},
                                                 {"h/README.md", "# Sales"}};

TEST_CASE("a folder gives its data files, and columns from the names of its folders") {
  const Read read = read_among(hive, {"h"});
  CHECK(read.schema == "id long, day date, shop string");
  CHECK(rows_from(read) == "1,2024-01-31,007\n2,2024-02-01,a/b\n3,,9\n");
  check_remarked(read, "skipped 1 file of no known format, such as 'README.md'");
  CHECK(rows_from(read_among(hive, {"h"}, into("id long, shop string, day date"))) == read.rows);
  check_refused(read_among(hive, {"h"}, into("shop int")), "the folder's column 'shop'");
  CHECK(rows_from(read_among({{"h/day=2024-01/a.csv", "day\n2024-01-31\n"}}, {"h"})) == "2024-01-31\n");
}

TEST_CASE("a folder that is spelled out gives a column only where one is expected") {
  const std::string one = "h/day=2024-01-31/shop=007/a.csv";
  CHECK(rows_from(read_among(hive, {one, "h/day=2024-02-01/shop=a%2Fb/b.jsonl"})) ==
        "1,2024-01-31,007\n2,2024-02-01,a/b\n");
  CHECK(rows_from(read_among(hive, {one}, into("id long, day date"))) == "1,2024-01-31\n");
  const Read alone = read_among(hive, {one});
  CHECK(alone.schema == "id long");
  check_remarked(alone, "is left out");
}

TEST_CASE("a pattern matches within a folder's name, and ** across folders") {
  CHECK(rows_from(read_among(hive, {"h/day=2024-0[12]-*/*/*.csv"})) == "1,2024-01-31,007\n");
  CHECK(rows_from(read_among(hive, {"h/**/?.jsonl"})) == "2,2024-02-01,a/b\n");
  CHECK(rows_from(read_among(hive, {"h/day=2*"})) == "1,2024-01-31,007\n2,2024-02-01,a/b\n");
  CHECK(rows_from(read_among({{"d/a[1].csv", "id\n1\n"}, {"d/a1.csv", "id\n2\n"}}, {"d/a[1].csv"})) == "1\n");
  check_refused(read_among(hive, {"h/*.csv"}), "no file matches");
}

TEST_CASE("the files of a table are not taken for its rows") {
  const std::map<std::string, std::string> files = {{"d/t/_delta_log/0.json", "{}"}, {"d/t/p=1/a.csv", "id\n1\n"}};
  check_refused(read_among(files, {"d"}), "d/t: this is a Delta table");
  check_refused(read_among(files, {"d/t"}), "is a table");
  check_remarked(read_among(files, {"d/t/p=1"}), "may hold deleted rows");
}

TEST_CASE("compressed text reads as plain text does, and damage is refused") {
  const std::string rows = repeated("1234567\n", 140'000);
  for (const Compression codec : {Compression::gzip, Compression::zstd}) {
    if (!parse_compression(compression_name(codec))) continue;
    const std::string file = compressed("a\n1\n2\n", codec);
    CHECK(rows_from(read_text(file)) == "1\n2\n");
    CHECK(rows_from(read_text(file + compressed("b\nx\n", codec))) == "1\n2\nb\nx\n");
    const Read late = read_text(compressed("a\n" + rows, codec) + compressed("x\n", codec));
    CHECK(late.restarts == 1);
    CHECK((late.rows == rows + "x\n"));
    for (size_t size = 4; size < file.size(); ++size) check_refused(read_text(file.substr(0, size)), "cut short");
    check_refused(read_text(file + "garbage"), "is damaged");
  }
}

}  // namespace files_test
