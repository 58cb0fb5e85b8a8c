unit_tests += {
  'codec': files(
  ),
}
