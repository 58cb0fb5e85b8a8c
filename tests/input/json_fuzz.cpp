// Fuzzes the JSON parser, variants, JSON Lines and Debezium input. The last byte picks the options.

#include "input/fuzzing.hpp"
#include "lakekit/detail/input/variant/variant.hpp"

namespace {

using namespace lakekit::detail;

void check_document(std::string_view text) {
  const auto node = json::parse(text);
  json::Reader reader(text);
  reader.skip();
  if (static_cast<bool>(reader.finish()) != static_cast<bool>(node)) std::abort();
  if (!node) return;
  const std::string printed = node->to_json();
  const auto again = json::parse(printed);
  if (!again || again->to_json() != printed) std::abort();
  const variant::Encoded encoded = variant::encode(*node);
  std::string out;
  if (!variant::append_json(out, encoded.metadata, encoded.value) || !json::parse(out)) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const uint8_t choice = data[size - 1];
  const std::string_view text = as_text({data, size - 1});
  check_document(text);
  std::string out;
  if (variant::append_json(out, text.substr(0, text.size() / 4), text.substr(text.size() / 4)) && !json::parse(out))
    std::abort();
  const auto options = testing::fuzz_options(lakekit::InputFormat::jsonl, choice, as_bytes(text));
  const std::string paths[] = {"in"};
  testing::read_to_the_end(choice & 16 ? open_debezium(paths, "source.lsn", options) : open_inputs(paths, options));
  return 0;
}
