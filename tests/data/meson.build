unit_tests += {
  'data': files(
    'arrow_test.cpp',
    'select_test.cpp',
    'structs_test.cpp',
    'type_test.cpp',
  ),
}
