unit_tests += {
  'data/cast': files(
  ),
}
