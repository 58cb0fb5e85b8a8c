unit_tests += {
  'log/index': files(
    'columns_test.cpp',
    'index_test.cpp',
  ),
}
fuzzers += {'index': ['log', files('index_fuzz.cpp')]}
