unit_tests += {
  'scan': files(
  ),
}
