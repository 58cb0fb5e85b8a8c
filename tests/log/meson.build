unit_tests += {
  'log': files(
  ),
}
