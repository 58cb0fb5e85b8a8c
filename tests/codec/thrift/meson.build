unit_tests += {
  'codec/thrift': files(
    'thrift_test.cpp',
  ),
}
