unit_tests += {
  'data/cast': files(
    'cast_test.cpp',
  ),
}
