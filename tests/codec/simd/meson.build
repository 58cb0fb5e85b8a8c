unit_tests += {
  'codec/simd': files(
    'kernels_test.cpp',
  ),
}
