unit_tests += {
  'core': files(
    'buffer_test.cpp',
    'numbers_test.cpp',
    'parallel_test.cpp',
    'result_test.cpp',
    'strings_test.cpp',
  ),
}
