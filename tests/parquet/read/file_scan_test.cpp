// Many files as one table: constants, deleted rows, positions, and schemas that have changed.

#include "lakekit/detail/parquet/read/scan/file_scan.hpp"
#include "lakekit/api/query/dataset.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "support/parquet_files.hpp"

namespace file_scan_test {

using namespace lakekit;
using namespace lakekit::detail;
using namespace testing;

struct Folder {
  std::shared_ptr<Storage> storage = memory_storage();

  void put(std::string_view path, const Batch& rows, const ParquetWriteOptions& options = {}) const {
    must(storage->replace(path, as_bytes(parquet_bytes(rows, options)), Durability::none));
  }

  FileScan table(std::string_view schema, std::vector<ScanFile> files) const {
    return {.storage = storage, .schema = must(Schema::parse(schema)), .next_file = each_file(std::move(files))};
  }
};

std::string text_of(FileScan files, const ScanOptions& options = {}) {
  return must(scanned_text(scan_files(std::move(files), options)));
}

std::shared_ptr<const RoaringBitmap> positions(std::initializer_list<uint64_t> rows) {
  auto bitmap = std::make_shared<RoaringBitmap>();
  for (const uint64_t row : rows) bitmap->add(row);
  return bitmap;
}

Batch counting(int64_t rows) {
  BatchBuilder builder(must(Schema::parse("id long")));
  for (int64_t id = 0; id < rows; ++id) builder.column(0).append_number(id);
  return must(builder.finish());
}

TEST_CASE("a constant column comes from the list, even where the file has a column of that name") {
  const Folder folder;
  folder.put("a", batch_of("x long, p string", {{1, "stale"}}));
  folder.put("b", batch_of("x long", {{2}, {3}}));
  FileScan files =
      folder.table("p string, x long", {{.path = "a", .constants = {"one"}}, {.path = "b", .constants = {Value()}}});
  files.constant_columns = {0};
  CHECK(text_of(files) == "one 1; NULL 2; NULL 3");
  CHECK(text_of(files, {.columns = {"x"}, .where = sql("p = 'one' OR x = 3")}) == "1; 3");
  CHECK(must(count_files(files, {.where = sql("p IS NULL")})) == 2);
}

TEST_CASE("skipping row groups and pages does not shift deleted rows, on one thread or several") {
  const Folder folder;
  folder.put("a", counting(1000), {.row_group_rows = 300, .page_rows = 50});
  FileScan files = folder.table("id long", {{.path = "a", .deleted = positions({0, 701, 703}), .number = 9}});
  files.with_positions = true;
  for (const unsigned threads : {1u, 2u}) {
    CHECK(text_of(files, {.where = sql("id BETWEEN 700 AND 704"), .resources = {.threads = threads}}) ==
          "700 9 700; 702 9 702; 704 9 704");
  }
  CHECK(must(count_files(files, {})) == 997);
  files.no_columns = true;
  CHECK(text_of(files, {.limit = 2}) == "9 1; 9 2");
}

TEST_CASE("threads that share a row group agree on its deleted rows") {
  const Folder folder;
  folder.put("a", counting(50'000));
  auto deleted = std::make_shared<RoaringBitmap>();
  for (uint64_t row = 0; row < 50'000; ++row) {
    if (row % 10'000 != 9999) deleted->add(row);
  }
  FileScan files = folder.table("id long", {{.path = "a", .deleted = deleted}});
  files.with_positions = true;
  CHECK(text_of(files, {.resources = {.threads = 3}}) ==
        "9999 0 9999; 19999 0 19999; 29999 0 29999; 39999 0 39999; 49999 0 49999");
}

TEST_CASE("only the chosen rows are read") {
  const Folder folder;
  folder.put("a", counting(1000), {.row_group_rows = 100});
  const FileScan files =
      folder.table("id long", {{.path = "a", .deleted = positions({6}), .only = positions({5, 6, 950})}});
  CHECK(text_of(files) == "5; 950");
  Scan scan = must(scan_files(files, {}));
  must(read_all(scan));
  CHECK(scan.metrics().row_groups_read == 2);
}

TEST_CASE("a deletion vector that names a row the file lacks is an error") {
  const Folder folder;
  folder.put("a", counting(3));
  check_fails(count_files(folder.table("id long", {{.path = "a", .deleted = positions({3})}}), {}), Errc::corrupt,
              "row 3");
}

TEST_CASE("columns and fields added later are null, and narrower types are widened") {
  const Folder folder;
  const Type old_struct = must(Type::parse("struct<gone: int>"));
  const Type old_list = must(Type::parse("array<struct<gone: int>>"));
  const Value item = Value::from_children(old_struct, {1});
  folder.put("a", batch_of("X int, s struct<gone: int>, l array<struct<gone: int>>",
                           {{7, item, Value::from_children(old_list, {item, Value::null(old_struct)})}, {8, {}, {}}}));
  const FileScan files =
      folder.table("added string, x long, s struct<added: long>, l array<struct<added: long>>", {{.path = "a"}});
  CHECK(text_of(files) == "NULL 7 {NULL} [{NULL}, NULL]; NULL 8 NULL NULL");
  CHECK(text_of(files, {.columns = {"x"}, .where = sql("added IS NULL AND s.added IS NULL AND x > 7")}) == "8");
  CHECK(text_of(files, {.columns = {"x"}, .where = sql("s IS NULL")}) == "8");
  CHECK(text_of(files, {.where = sql("added = 'a'")}).empty());
  check_fails(scanned_text(scan_files(folder.table("s long", {{.path = "a"}}), {})), Errc::corrupt,
              "cannot be read as");
}

TEST_CASE("mapped columns are found by physical name or by id") {
  const Folder folder;
  Batch rows = batch_of("a long, b long", {{1, 2}});
  folder.put("without-ids", rows);
  rows.schema = {{"col-1", TypeId::int64, true, 1}, {"col-2", TypeId::int64, true, 2}};
  folder.put("a", rows);
  FileScan files = folder.table("first long, second long", {{.path = "a"}});
  files.physical = Schema{{"col-2", TypeId::int64, true, 1}, {"col-9", TypeId::int64, true, 2}};
  CHECK(text_of(files, {.where = sql("first = 2")}) == "2 NULL");
  files.match_by_id = true;
  CHECK(text_of(files, {.where = sql("first = 1")}) == "1 2");
  files.next_file = each_file({{.path = "without-ids"}});
  check_fails(scanned_text(scan_files(files, {})), Errc::corrupt, "no field ids");
}

TEST_CASE("a missing file is an error in its turn, and stays one, on one thread or several") {
  const Folder folder;
  folder.put("a", counting(2));
  for (const unsigned threads : {1u, 3u}) {
    const FileScan files = folder.table("id long", {{.path = "a"}, {.path = "gone"}, {.path = "a"}});
    Scan scan = must(scan_files(files, {.resources = {.threads = threads}}));
    CHECK(must(scan.next())->rows == 2);
    check_fails(scan.next(), Errc::not_found, "gone");
    check_fails(scan.next(), Errc::not_found, "gone");
    CHECK(text_of(files, {.limit = 2, .resources = {.threads = threads}}) == "0; 1");
  }
}

TEST_CASE("a Parquet file is a dataset") {
  const Folder folder;
  folder.put("a", counting(10), {.metadata = {{"origin", "test"}}});
  const auto dataset = must(open_parquet_dataset({folder.storage, "a"}, {}));
  CHECK(must(dataset->count({.where = sql("id >= 4"), .limit = 5})) == 5);
  CHECK(must(dataset->count()) == 10);
  CHECK(must(dataset->totals()).bytes == must(folder.storage->read("a")).size());
  CHECK(dataset->properties().at("origin") == "test");
  check_fails(dataset->history(), Errc::invalid_argument, "no history");
}

}  // namespace file_scan_test
