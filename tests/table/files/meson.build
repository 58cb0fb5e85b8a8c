unit_tests += {
  'table/files': files(
  ),
}
