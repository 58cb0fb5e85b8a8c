#include "ops/sync/fleet.hpp"

namespace manifest_test {

using namespace testing;
namespace property = detail::delta::property;

const TableDefinition listed = {.partition_by = {"p"}, .properties = {{property::symlink_manifest, "true"}}};

/// Every line of every list, sorted.
std::vector<std::string> lines_of(const Table& table) {
  Storage& storage = *table.options().storage;
  const std::string root = table.path() + "/_symlink_format_manifest/";
  std::vector<std::string> lines;
  for (const FileInfo& file : must(storage.list(root, {.recursive = true}))) {
    if (!file.name.ends_with("manifest")) continue;
    const std::string text = get_text(storage, root + file.name);
    for (const std::string_view line : detail::split(detail::trim(text), '\n')) lines.emplace_back(line);
  }
  std::sort(lines.begin(), lines.end());
  return lines;
}

Status check_current(const Table& table) {
  std::vector<std::string> live;
  for (const DataFile& file : must(must(table.refresh()).files()))
    live.push_back("file:" + table.path() + "/" + file.path);
  std::sort(live.begin(), live.end());
  if (lines_of(table) == live) return {};
  return Error(Errc::corrupt, "the manifest lists other files than the table has");
}

TEST_CASE("a manifest lists each partition's files by plain paths, and drops partitions that are gone") {
  Lake lake;
  put_row(lake.table, 1, "a/b% c", {.partition_by = {"p"}});
  put_row(lake.table, 2, "old");
  CHECK(must(write_manifest(lake.table)).partitions == 2);
  must(check_current(lake.table));
  must(write_batch(lake.table, id_rows({{3, "a/b% c"}, {4, {}}}), {.mode = WriteMode::overwrite}));
  CHECK(!check_current(lake.table));
  must(write_manifest(lake.table));
  must(check_current(lake.table));
  CHECK(listing(*lake.disk.storage(), "/lake/table/_symlink_format_manifest") ==
        "_version p=__HIVE_DEFAULT_PARTITION__/ p=a%2Fb%25 c/");
}

TEST_CASE("with the property, a commit rewrites only the lists that it touches") {
  Lake lake;
  put_row(lake.table, 1, "a", listed);
  std::string written;
  lake.disk.before_call([&](std::string_view call, std::string_view path) {
    if (call == "rename" && path.ends_with("/manifest")) written += path;
  });
  put_row(lake.table, 2, "b");
  CHECK(written == "/lake/table/_symlink_format_manifest/p=b/manifest");
  must(check_current(lake.table));
}

TEST_CASE("a rival's commit in the middle of an update is not written over") {
  Lake lake;
  put_row(lake.table, 1, "a", listed);
  Table rival = lake.open();
  bool raced = false;
  lake.disk.before_call([&](std::string_view call, std::string_view path) {
    if (call == "rename" && path.ends_with("/manifest") && !std::exchange(raced, true)) put_row(rival, 3);
  });
  put_row(lake.table, 2);
  CHECK(raced);
  must(check_current(lake.table));
}

TEST_CASE("after a fault in a manifest update, the next commit puts it right") {
  const auto heals = [](Table& table) {
    copy_tree(*table.options().storage, table.path(), "/copy");
    Table copy = table_at(table.options().storage, "/copy");
    put_row(copy, 9, "c");
    // The copy's old lists still name the original's folder.
    const size_t lines = lines_of(copy).size();
    return lines == must(must(copy.snapshot()).files()).size() ? Status() : Error(Errc::corrupt, "a stale manifest");
  };
  CrashTest({.prepare = [](Table& table) { put_row(table, 1, "a", listed); },
             .operation =
                 [](Table& table) {
                   return status_of(write_batch(table, id_rows({{2, "b"}}), {.mode = WriteMode::overwrite}));
                 },
             .invariant = heals})
      .check();
}

TEST_CASE("a manifest is refused where it would be wrong") {
  Lake mapped;
  put_row(mapped.table, 1, "a", {.properties = {{property::column_mapping_mode, "name"}}});
  check_fails(write_manifest(mapped.table), Errc::unsupported, "column mapping");

  Lake marked;
  must(write_batch(marked.table, id_rows({{1, "a"}, {2, "a"}, {3, "a"}, {4, "a"}}),
                   {.definition = {.type = TableType::merge_on_read}}));
  must(write_manifest(marked.table));
  must(delete_rows(marked.table, sql("id = 1")));
  check_fails(write_manifest(marked.table), Errc::unsupported, "deletion vectors");

  Lake both;
  TableDefinition definition = listed;
  definition.type = TableType::merge_on_read;
  check_fails(write_batch(both.table, id_rows({{1, "a"}}), {.definition = definition}), Errc::unsupported,
              "set either");
}

}  // namespace manifest_test
