unit_tests += {
  'table': files(
    'alter_test.cpp',
    'crash_test.cpp',
    'stream_test.cpp',
    'write_test.cpp',
  ),
}
