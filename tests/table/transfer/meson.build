unit_tests += {
  'table/transfer': files(
    'convert_test.cpp',
    'manifest_test.cpp',
    'outage_test.cpp',
    'sync_fault_test.cpp',
    'sync_test.cpp',
  ),
}
