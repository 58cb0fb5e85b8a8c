# Google Benchmark programs for kernels and codecs. The libraries beside which they run are optional.
sdsl_dep = cxx.find_library('sdsl', has_headers: 'sdsl/coder_elias_gamma.hpp', required: false)
snappy_dep = cxx.find_library('snappy', has_headers: 'snappy.h', required: false)
lz4_dep = cxx.find_library('lz4', has_headers: 'lz4.h', required: false)

kernel_benchmarks = {'kernels': [], 'elias': [sdsl_dep]}
if snappy_dep.found() and lz4_dep.found()
  kernel_benchmarks += {'compression': [snappy_dep, lz4_dep]}
endif

foreach name, peers : kernel_benchmarks
  program = executable(
    'bench_' + name,
    name + '.cpp',
    cpp_args: '-DWITH_SDSL=@0@'.format(sdsl_dep.found().to_int()),
    dependencies: [up_to['codec'], benchmark_dep, peers],
    build_by_default: false,
  )
  benchmark(name, program, timeout: 600)
endforeach

executable('bench_batch_sweep', 'batch_sweep.cpp', dependencies: [up_to['parquet'], benchmark_dep], build_by_default: false)
