unit_tests += {
  'codec/json': files(
    'json_test.cpp',
    'number_test.cpp',
    'powers_test.cpp',
  ),
}
