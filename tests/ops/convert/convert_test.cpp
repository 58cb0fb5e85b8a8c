#include "ops/sync/fleet.hpp"

namespace convert_test {

using namespace testing;

void put_parquet(const std::shared_ptr<Storage>& storage, const std::string& path, const Batch& rows) {
  Table scratch = table_at(memory_storage(), "t");
  must(write_batch(scratch, rows));
  const std::string made = "t/" + must(must(scratch.snapshot()).files())[0].path;
  must(storage->replace(path, must(scratch.options().storage->read(made)).bytes(), Durability::full));
}

struct Folder {
  std::shared_ptr<Storage> storage = memory_storage();

  void put(const std::string& name, std::string_view schema = "id long", const std::vector<Row>& rows = {{1}}) const {
    put_parquet(storage, "/f/" + name, batch_of(schema, rows));
  }
  Result<ConvertReport> run(ConvertOptions options = {}) const {
    options.storage = storage;
    return convert("/f", options);
  }
  Snapshot table(std::string_view path = "/f") const { return must(table_at(storage, path).snapshot()); }
};

TEST_CASE("schemas are merged by name, and partition types are inferred without changing a value") {
  const Folder folder;
  folder.put("day=2024-01-31/n=10/code=007/a.parquet");
  folder.put("day=2024-02-01/n=__HIVE_DEFAULT_PARTITION__/code=a%2Fb%25+/000000_0", "x string, id long", {{"x", 2}});
  put_text(*folder.storage, "/f/_SUCCESS", "");
  put_text(*folder.storage, "/f/_temporary/0/junk.parquet", "junk");
  CHECK(must(folder.run()).rows == 2);
  CHECK(folder.table().schema() == must(Schema::parse("id long, x string, day date, n long, code string")));
  CHECK(content_at(folder.storage, "/f") == "1,NULL,2024-01-31,10,007 2,x,2024-02-01,NULL,a/b%+");
  check_fails(folder.run(), Errc::already_exists, "Delta table already");
}

TEST_CASE("footer statistics let a scan skip converted files") {
  const Folder folder;
  folder.put("a.parquet", "id long", {{1}, {2}});
  folder.put("b.parquet", "id long", {{8}, {Value()}});
  must(folder.run());
  CHECK(must(detail::snapshot::match_files(folder.table(), sql("id > 5"))).size() == 1);
  CHECK(must(detail::snapshot::match_files(folder.table(), sql("id is null"))).size() == 1);
}

TEST_CASE("the list of files counts against the memory limit") {
  const Folder folder;
  folder.put("0.parquet");
  const std::string bytes = get_text(*folder.storage, "/f/0.parquet");
  for (int file = 1; file < 700; ++file) put_text(*folder.storage, detail::concat("/f/", file, ".parquet"), bytes);
  check_fails(folder.run({.resources = {.memory = memory_limit(1 << 20)}}), Errc::out_of_memory, "list of files");
  CHECK(must(folder.run({.resources = {.memory = memory_limit(4 << 20)}})).files == 700);
}

TEST_CASE("the odd files are named, and nothing is committed") {
  const Folder folder;
  folder.put("p=1/a-text.parquet", "id string", {{"x"}});
  folder.put("p=1/b.parquet");
  folder.put("p=2/c.parquet");
  folder.put("p=2/liar.parquet", "id long, p int", {{1, 3}});
  folder.put("p=x/d.parquet");
  folder.put("p=3/upper.parquet", "ID long");
  folder.put("stray.parquet");
  put_text(*folder.storage, "/f/p=3/notes.txt", "some notes about these files");
  const auto refused = folder.run({.partition_by = must(Schema::parse("p int"))});
  for (const char* words : {"a-text.parquet: column id is string, not long as in p=1/b.parquet", "notes.txt",
                            "liar.parquet: column p holds other values", "d.parquet: partition column p",
                            "upper.parquet: column id is spelt ID", "stray.parquet: its folders give (), not (p)"}) {
    check_fails(refused, Errc::invalid_data, words);
  }
  CHECK(refused.error().message().find("c.parquet") == std::string::npos);
  CHECK(content_at(folder.storage, "/f") == "no table");
}

TEST_CASE("folders that are not plain Parquet are refused") {
  const Folder folder;
  check_fails(folder.run(), Errc::not_found, "no folder with Parquet files");
  folder.put("p=1/a.parquet");
  check_fails(folder.run({.partition_by = must(Schema::parse("q int"))}), Errc::invalid_argument, "by (p), not by");
  check_fails(folder.run({.output = "/f/inner"}), Errc::invalid_argument, "lie in each other");
  put_text(*folder.storage, "/f/metadata/v1.metadata.json", "{}");
  check_fails(folder.run(), Errc::unsupported, "Iceberg");
}

TEST_CASE("with an output, the table gets copies, and never another file of the same name") {
  const Folder folder;
  folder.put("a.parquet");
  put_parquet(folder.storage, "/taken/a.parquet", batch_of("id long", {{2}}));
  check_fails(folder.run({.output = "/taken"}), Errc::already_exists, "another file has this name");
  must(folder.run({.output = "/out"}));
  CHECK(listing(*folder.storage, "/f") == "a.parquet");
  remove_tree(*folder.storage, "/f");
  CHECK(content_at(folder.storage, "/out") == "1");
}

TEST_CASE("convert survives a fault at any call, in place and with an output") {
  for (const std::string folder : {CrashTest::path, "/exports"}) {
    CrashTest({.prepare =
                   [&](Table& table) {
                     put_parquet(table.options().storage, folder + "/p=1/a.parquet", batch_of("id long", {{1}}));
                     put_parquet(table.options().storage, folder + "/p=2/b.parquet", batch_of("id long", {{2}}));
                   },
               .operation =
                   [&](Table& table) {
                     return status_of(convert(folder, {.output = table.path(), .storage = table.options().storage}));
                   }})
        .check();
  }
}

}  // namespace convert_test
