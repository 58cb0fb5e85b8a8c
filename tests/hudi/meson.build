unit_tests += {
  'hudi': files(
    'format_test.cpp',
  ),
}
fuzzers += {
  'avro': ['hudi', files('avro_fuzz.cpp')],
  'hudi_log': ['hudi', files('log_fuzz.cpp')],
}
