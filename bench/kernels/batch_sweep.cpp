// Scans a Parquet file at each batch size, and each column alone. It reads every value once, as a caller would.
#include <benchmark/benchmark.h>

#include <cstdio>

#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"

namespace {

void read_values(const lakekit::Column& column) {
  for (const lakekit::Buffer* buffer : {&column.offsets, &column.values}) {
    benchmark::DoNotOptimize(lakekit::detail::simd::min_max(buffer->as<int32_t>(), buffer->size() / 4));
  }
  for (const lakekit::Column& child : column.children) read_values(child);
}

lakekit::Status scan_once(const lakekit::ParquetReader& file, const lakekit::ScanOptions& options) {
  LAKEKIT_TRY(lakekit::Scan scan, file.scan(options));
  while (true) {
    LAKEKIT_TRY(const lakekit::Batch* batch, scan.next());
    if (!batch) return {};
    for (const lakekit::Column& column : batch->columns) read_values(column);
  }
}

void time_scan(benchmark::State& state, const lakekit::ParquetReader& file, const lakekit::ScanOptions& options) {
  for ([[maybe_unused]] auto round : state) {
    const lakekit::Status scanned = scan_once(file, options);
    if (!scanned) return state.SkipWithError(scanned.error().message().c_str());
  }
  state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(file.rows()));
}

void sweep(benchmark::State& state, const lakekit::ParquetReader& file) {
  time_scan(state, file, {.batch_rows = static_cast<size_t>(state.range(0))});
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 2) {
    std::fprintf(stderr, "usage: %s FILE.parquet [--benchmark_...]\n", argv[0]);
    return 2;
  }
  const auto file = lakekit::ParquetReader::open(argv[1]);
  if (!file) {
    std::fprintf(stderr, "%s\n", file.error().message().c_str());
    return 1;
  }
  benchmark::RegisterBenchmark("batch_rows", sweep, *file)
      ->RangeMultiplier(4)
      ->Range(64, 1 << 18)
      ->Unit(benchmark::kMillisecond);
  for (const lakekit::Field& field : file->schema().fields()) {
    benchmark::RegisterBenchmark(("column/" + field.name).c_str(), time_scan, *file,
                                 lakekit::ScanOptions{.columns = {field.name}})
        ->Unit(benchmark::kMicrosecond);
  }
  benchmark::AddCustomContext("kernels", lakekit::detail::simd::kernels().name);
  benchmark::RunSpecifiedBenchmarks();
}
