benchmark_dep = dependency('benchmark', required: get_option('benchmarks'))
if benchmark_dep.found()
  subdir('kernels')
  subdir('operations')
endif
subdir('footprint')
