unit_tests += {
  'scan': files(
    'file_scan_test.cpp',
  ),
}
