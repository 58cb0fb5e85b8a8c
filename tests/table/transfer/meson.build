unit_tests += {
  'table/transfer': files(
  ),
}
