unit_tests += {
  'table/files': files(
    'buckets_test.cpp',
    'data_writer_test.cpp',
  ),
}
