unit_tests += {
  'hudi': files(
  ),
}
