unit_tests += {
  'parquet/read': files(
  ),
}
