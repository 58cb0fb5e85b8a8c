unit_tests += {
  'codec': files(
    'compression_test.cpp',
    'delta_packed_test.cpp',
    'elias_test.cpp',
    'morton_test.cpp',
    'rle_test.cpp',
  ),
}
fuzzers += {
  'snappy': ['codec', files('snappy_fuzz.cpp')],
  'lz4': ['codec', files('lz4_fuzz.cpp')],
}
