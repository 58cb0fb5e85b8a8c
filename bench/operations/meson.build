# Google Benchmark programs for whole operations.
executable(
  'bench_operations',
  'operations.cpp',
  cpp_args: own_flags,
  dependencies: [lakekit_compiled_dep, benchmark_dep],
  build_by_default: false,
)
