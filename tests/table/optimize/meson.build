unit_tests += {
  'table/optimize': files(
  ),
}
