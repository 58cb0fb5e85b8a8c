unit_tests += {
  'storage/s3': files(
    'request_test.cpp',
    'server_test.cpp',
    'settings_test.cpp',
    'signing_test.cpp',
  ),
}
fuzzers += {'s3': ['storage', files('reply_fuzz.cpp')]}
