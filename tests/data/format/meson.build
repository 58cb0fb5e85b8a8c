unit_tests += {
  'data/format': files(
  ),
}
