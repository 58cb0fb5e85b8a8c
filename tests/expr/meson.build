unit_tests += {
  'expr': files(
    'evaluate_test.cpp',
    'parse_test.cpp',
    'pruning_test.cpp',
  ),
}
fuzzers += {'expr': ['expr', files('expr_fuzz.cpp')]}
