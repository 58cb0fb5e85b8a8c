unit_tests += {
  'table/optimize': files(
    'optimize_test.cpp',
    'zorder_test.cpp',
  ),
}
