unit_tests += {
  'codec/json': files(
    'json_test.cpp',
    'number_test.cpp',
  ),
}
