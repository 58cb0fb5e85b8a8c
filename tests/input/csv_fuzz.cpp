// Fuzzes CSV input: encodings, layout, splitting, inference and conversion. The last byte picks the options.

#include "input/fuzzing.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const uint8_t choice = data[size - 1];
  lakekit::InputOptions options = testing::fuzz_options(lakekit::InputFormat::csv, choice, {data, size - 1});
  options.header = (choice & 16) == 0;
  if (choice & 32) options.nulls = {"x"};
  testing::read_to_the_end(open_input("in", options));
  return 0;
}
