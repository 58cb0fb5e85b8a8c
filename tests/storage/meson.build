unit_tests += {
  'storage': files(
    'fault_test.cpp',
    'local_test.cpp',
    'path_test.cpp',
  ),
}
