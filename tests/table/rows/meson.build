unit_tests += {
  'table/rows': files(
    'crash_test.cpp',
    'model_test.cpp',
    'modify_test.cpp',
    'upsert_test.cpp',
  ),
}
