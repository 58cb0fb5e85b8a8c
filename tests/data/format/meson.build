unit_tests += {
  'data/format': files(
    'value_text_test.cpp',
  ),
}
