unit_tests += {
  'table': files(
  ),
}
