unit_tests += {
  'codec/roaring': files(
  ),
}
