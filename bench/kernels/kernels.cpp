// Each kernel with each instruction set that this CPU has, beside memcpy.
#include <benchmark/benchmark.h>

#include "workloads.hpp"

int main(int argc, char** argv) {
  static bench::Workloads workloads;
  for (const bench::Workload& workload : workloads.all()) {
    for (const char* name : bench::table_names) {
      const bench::Kernels* kernels = lakekit::detail::simd::kernels_named(name);
      if (!kernels) continue;
      const bool is_memcpy = workload.name.starts_with("memcpy");
      benchmark::RegisterBenchmark((workload.name + "/" + (is_memcpy ? "libc" : name)).c_str(), [=](auto& state) {
        for ([[maybe_unused]] auto round : state) workload.run(*kernels);
        state.SetItemsProcessed(state.iterations() * bench::batch);
        state.SetBytesProcessed(state.iterations() * bench::batch * workload.value_size);
      });
      if (is_memcpy) break;
    }
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
