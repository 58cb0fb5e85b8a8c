unit_tests += {
  'codec/avro': files(
    'avro_test.cpp',
  ),
}
