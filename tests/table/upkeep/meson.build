unit_tests += {
  'table/upkeep': files(
  ),
}
