// Keeps a table in step with a database, from Debezium's change events. They may come late, twice and out of order.
//   database_mirror TABLE EVENTS.jsonl      (or - for a pipe)

#include <cstdio>
#include <lakekit/lakekit.hpp>

namespace lk = lakekit;

lk::Status print_changes(const lk::RowReport& changed, const lk::Table& table) {
  std::printf("%d inserted, %d updated, %d deleted\n", static_cast<int>(changed.inserted),
              static_cast<int>(changed.updated), static_cast<int>(changed.deleted));
  LAKEKIT_TRY(const auto snapshot, table.snapshot());
  LAKEKIT_TRY(auto scan, snapshot.scan({.limit = 10}));
  std::string lines;
  while (true) {
    LAKEKIT_TRY(const lk::Batch* batch, scan.next());
    if (!batch) break;
    LAKEKIT_CHECK(lk::append_jsonl(lines, *batch));
  }
  std::fputs(lines.c_str(), stdout);
  return {};
}

lk::Status mirror(const char* path, const std::vector<std::string>& events) {
  // The database's log position says which of two events for a row is the later.
  const std::string ordering = "source.lsn";
  LAKEKIT_TRY(auto table, lk::Table::open(path, {.allow_missing = true}));

  lk::InputOptions reading = {.widen = false};
  if (const auto snapshot = table.snapshot()) reading.schema = snapshot->schema();
  LAKEKIT_TRY(const auto changes, lk::open_debezium(events, ordering, reading));

  const lk::UpsertOptions options = {.definition = {.key = {"id"}, .ordering = ordering}, .op_column = "_op"};
  LAKEKIT_TRY(const auto changed, lk::upsert(table, *changes, options, {.every_time = std::chrono::seconds(5)}));
  return print_changes(changed, table);
}

int main(int argc, char** argv) {
  if (argc < 3) {
    std::fputs("usage: database_mirror TABLE EVENTS.jsonl\n", stderr);
    return 2;
  }
  const lk::Status status = mirror(argv[1], {argv + 2, argv + argc});
  if (!status) std::fprintf(stderr, "%s\n", status.error().message().c_str());
  return status ? 0 : 1;
}
