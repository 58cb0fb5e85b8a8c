unit_tests += {
  'storage/s3': files(
  ),
}
