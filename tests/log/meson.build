unit_tests += {
  'log': files(
    'checkpoint_test.cpp',
    'commit_file_test.cpp',
    'definition_test.cpp',
    'deletion_vector_test.cpp',
    'replay_test.cpp',
    'statistics_test.cpp',
  ),
}
fuzzers += {
  'deletion_vector': ['log', files('deletion_vector_fuzz.cpp')],
  'replay': ['log', files('replay_fuzz.cpp')],
}
