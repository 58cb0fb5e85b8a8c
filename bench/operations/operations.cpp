// Whole operations on a table in memory, so that the times are the library's and not the disk's.

#include <benchmark/benchmark.h>

#include <cstdio>
#include <cstdlib>
#include <lakekit/lakekit.hpp>

namespace lk = lakekit;

struct Reading {
  int64_t id;
  std::string device;
  double celsius;
  int32_t x;
  int32_t y;
};
LAKEKIT_FIELDS(Reading, id, device, celsius, x, y)

namespace {

constexpr int64_t table_rows = 200'000;
constexpr const char* path = "readings";

template <class T>
T must(lk::Result<T> result) {
  if (result) return *std::move(result);
  std::fprintf(stderr, "%s\n", result.error().message().c_str());
  std::exit(1);
}

/// Every `step`th id; `edition` changes the values.
std::vector<Reading> readings(int64_t count, int64_t step = 1, uint64_t edition = 0) {
  std::vector<Reading> rows;
  for (int64_t row = 0; row < count; ++row) {
    const uint64_t noise = (static_cast<uint64_t>(row) + edition + 1) * 0x9e3779b97f4a7c15;
    rows.push_back({row * step, "device-" + std::to_string(noise >> 54), static_cast<double>(noise >> 52) / 100,
                    static_cast<int32_t>(noise >> 47), static_cast<int32_t>(noise * noise >> 47)});
  }
  return rows;
}

lk::Table table_of(const std::vector<Reading>& rows, const lk::TableDefinition& definition = {}) {
  lk::Table table =
      must(lk::Table::create(path, lk::schema_of<Reading>(), definition, {.storage = lk::memory_storage()}));
  lk::StructSource source(rows);
  must(table.write(source));
  return table;
}

int64_t drain(lk::BatchSource& source) {
  int64_t rows = 0;
  while (const lk::Batch* batch = must(source.next())) rows += static_cast<int64_t>(batch->rows);
  return rows;
}

lk::TableType type_of(const benchmark::State& state) {
  return state.range(0) ? lk::TableType::merge_on_read : lk::TableType::copy_on_write;
}

/// Times `operation` on a new table each time.
template <class Operation>
void on_fresh_tables(benchmark::State& state, const lk::TableDefinition& definition, Operation operation) {
  const std::vector<Reading> rows = readings(table_rows);
  for ([[maybe_unused]] auto round : state) {
    state.PauseTiming();
    lk::Table table = table_of(rows, definition);
    state.ResumeTiming();
    operation(table);
  }
  state.SetItemsProcessed(state.iterations() * table_rows);
}

void append(benchmark::State& state) {
  const std::vector<Reading> rows = readings(state.range(0));
  lk::Table table = table_of({});
  for ([[maybe_unused]] auto round : state) must(table.append(rows));
  state.SetItemsProcessed(state.iterations() * state.range(0));
}
BENCHMARK(append)->ArgName("rows")->Arg(100)->Arg(10'000)->Arg(table_rows)->Unit(benchmark::kMicrosecond);

void open_table(benchmark::State& state) {
  const std::vector<Reading> rows = readings(10);
  lk::Table table = table_of({});
  for (int64_t commit = 0; commit < state.range(0); ++commit) must(table.append(rows));
  for ([[maybe_unused]] auto round : state) must(lk::Table::open(path, table.options()));
}
BENCHMARK(open_table)->ArgName("commits")->Arg(100)->Arg(1000)->Arg(10'000)->Unit(benchmark::kMicrosecond);

void scan(benchmark::State& state) {
  const lk::Snapshot table = must(table_of(readings(table_rows)).snapshot());
  const lk::Expr where = state.range(0) ? lk::col("x") < 100 : lk::Expr();
  for ([[maybe_unused]] auto round : state) {
    lk::Scan rows = must(table.scan({.where = where}));
    benchmark::DoNotOptimize(drain(rows));
  }
  state.SetItemsProcessed(state.iterations() * table_rows);
}
BENCHMARK(scan)->ArgName("filtered")->Arg(0)->Arg(1)->Unit(benchmark::kMillisecond);

void upsert_one_percent(benchmark::State& state) {
  const std::vector<Reading> rows = readings(table_rows / 100, 100, 1);
  on_fresh_tables(state, {.key = {"id"}, .type = type_of(state)},
                  [&](lk::Table& table) { must(lk::upsert(table, rows)); });
}
BENCHMARK(upsert_one_percent)->ArgName("merge_on_read")->Arg(0)->Arg(1)->Iterations(10)->Unit(benchmark::kMillisecond);

void delete_one_percent(benchmark::State& state) {
  on_fresh_tables(state, {.type = type_of(state)},
                  [](lk::Table& table) { must(lk::delete_rows(table, lk::col("id") % 100 == 0)); });
}
BENCHMARK(delete_one_percent)->ArgName("merge_on_read")->Arg(0)->Arg(1)->Iterations(10)->Unit(benchmark::kMillisecond);

void zorder(benchmark::State& state) {
  on_fresh_tables(state, {}, [](lk::Table& table) { must(lk::optimize(table, {.zorder = {"x", "y"}})); });
}
BENCHMARK(zorder)->Iterations(10)->Unit(benchmark::kMillisecond);

void changes_of_an_update(benchmark::State& state) {
  const char* feed = state.range(0) ? "true" : "false";
  lk::Table table = table_of(readings(table_rows), {.properties = {{"delta.enableChangeDataFeed", feed}}});
  const lk::Version version =
      must(lk::update(table, {{lk::col("x"), lk::col("x") + 1}}, lk::col("id") % 100 == 0)).version;
  for ([[maybe_unused]] auto round : state) {
    auto cursor = must(lk::ChangeCursor::open(path, {.from = version, .storage = table.options().storage}));
    benchmark::DoNotOptimize(drain(cursor));
  }
}
BENCHMARK(changes_of_an_update)->ArgName("feed")->Arg(0)->Arg(1)->Unit(benchmark::kMillisecond);

}  // namespace

BENCHMARK_MAIN();
