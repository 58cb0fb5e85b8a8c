unit_tests += {'codec/roaring': files('roaring_test.cpp')}
