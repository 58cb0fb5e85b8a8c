unit_tests += {
  'log/index': files(
  ),
}
