unit_tests += {
  'core': files(
  ),
}
