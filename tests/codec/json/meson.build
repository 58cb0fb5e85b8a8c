unit_tests += {
  'codec/json': files(
  ),
}
