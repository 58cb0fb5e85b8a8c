unit_tests += {
  'parquet/write': files(
  ),
}
