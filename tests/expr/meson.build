unit_tests += {
  'expr': files(
  ),
}
