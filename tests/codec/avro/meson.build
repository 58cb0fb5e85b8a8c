unit_tests += {
  'codec/avro': files(
  ),
}
