unit_tests += {
  'table/rows': files(
  ),
}
