unit_tests += {
  'codec/simd': files(
  ),
}
