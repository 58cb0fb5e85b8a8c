unit_tests += {
  'text': files(
    'csv_test.cpp',
    'debezium_test.cpp',
    'input_test.cpp',
    'jsonl_test.cpp',
    'output_test.cpp',
  ),
}
fuzzers += {
  'csv': ['text', files('csv_fuzz.cpp')],
  'json': ['text', files('json_fuzz.cpp')],
}
