unit_tests += {
  'codec/thrift': files(
  ),
}
