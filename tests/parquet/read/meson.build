unit_tests += {
  'parquet/read': files(
    'integrity_test.cpp',
    'layouts_test.cpp',
    'scan_test.cpp',
  ),
}
fuzzers += {'pages': ['parquet', files('pages_fuzz.cpp')], 'thrift': ['parquet', files('thrift_fuzz.cpp')]}
