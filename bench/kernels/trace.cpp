// Runs each kernel once with each instruction set, between calls of a marker that an instruction trace shows.
#include <cstdio>

#include "workloads.hpp"

extern "C" [[gnu::noinline]] void trace_marker() {
  __asm__ volatile("" ::: "memory");
}

int main() {
  static bench::Workloads workloads;
  for (const bench::Workload& workload : workloads.all()) {
    for (const char* name : bench::table_names) {
      const bench::Kernels* kernels = lakekit::detail::simd::kernels_named(name);
      if (!kernels) continue;
      std::printf("%s %s %zu\n", workload.name.c_str(), name, bench::batch);
      trace_marker();
      workload.run(*kernels);
      trace_marker();
    }
  }
}
