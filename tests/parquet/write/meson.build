unit_tests += {
  'parquet/write': files(
    'encodings_test.cpp',
    'statistics_test.cpp',
    'writer_test.cpp',
  ),
}
