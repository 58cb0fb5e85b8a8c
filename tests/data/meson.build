unit_tests += {
  'data': files(
  ),
}
