unit_tests += {
  'text': files(
  ),
}
