unit_tests += {
  'table/upkeep': files(
    'crash_test.cpp',
    'policy_test.cpp',
    'restore_test.cpp',
    'vacuum_test.cpp',
    'verify_test.cpp',
  ),
}
