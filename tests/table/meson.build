unit_tests += {
  'table': files(
    'alter_test.cpp',
    'changes_test.cpp',
    'crash_test.cpp',
    'model_test.cpp',
    'stream_test.cpp',
    'transaction_test.cpp',
    'write_test.cpp',
  ),
}
