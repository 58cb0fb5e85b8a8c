// For test_packaging.py, which builds it with LAKEKIT_WITH_ZSTD=0. Usage: app append|index|sum TABLE

#include <cstdio>
#include <lakekit/lakekit.hpp>

namespace lk = lakekit;

struct Row {
  int64_t id;
};
LAKEKIT_FIELDS(Row, id)

lk::Status run(std::string_view verb, const char* path) {
  LAKEKIT_TRY(auto table, lk::Table::open_or_create(path, lk::schema_of<Row>()));
  if (verb == "append") LAKEKIT_CHECK(table.append(std::vector<Row>{{1}, {2}}));
  LAKEKIT_TRY(const auto snapshot, table.snapshot());
  if (verb == "index") LAKEKIT_CHECK(lk::write_index(snapshot));
  if (verb != "sum") return {};

  LAKEKIT_TRY(auto scan, snapshot.scan({.where = lk::col("id") > 0}));
  LAKEKIT_TRY(const auto rows, lk::read_structs<Row>(scan));
  long sum = 0;
  for (const Row& row : rows) sum += static_cast<long>(row.id);
  std::printf("%ld\n", sum);
  return {};
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const lk::Status status = run(argv[1], argv[2]);
  if (!status) std::puts(status.error().message().c_str());
}
