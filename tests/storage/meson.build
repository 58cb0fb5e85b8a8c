unit_tests += {
  'storage': files(
  ),
}
