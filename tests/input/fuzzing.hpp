// What the text fuzzers share: any input gives valid batches or an error.
#pragma once

#include <cstdlib>

#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/text.hpp"

namespace testing {

/// The low bits of `choice` pick the options. A small memory limit makes the sample and the batches short, so that
/// short inputs cross their ends.
inline lakekit::InputOptions fuzz_options(lakekit::InputFormat format, uint8_t choice, lakekit::Bytes text) {
  static const auto schema = lakekit::Schema::parse(
      "a int, b double, c decimal(9,2), d date, e timestamp, f boolean, g binary, h array<struct<a: long, b: string>>, "
      "i map<int, float>, j variant, k decimal(38,0)");
  lakekit::InputOptions options = {.format = format, .widen = (choice & 1) == 0, .partial = (choice & 2) != 0};
  if (choice & 4) options.schema = *schema;
  options.backslash_escapes = (choice & 128) != 0;
  if (choice & 32) options.key = {"a", "b"};
  if (choice & 64) options.on_reject = [](std::string_view, const lakekit::Error&) { return lakekit::Status(); };
  options.resources.memory = lakekit::memory_limit(choice & 8 ? 64 << 10 : 16 << 20);
  options.storage = lakekit::memory_storage();
  if (!options.storage->replace("in", text, lakekit::Durability::none)) std::abort();
  return options;
}

inline void read_to_the_end(lakekit::Result<std::unique_ptr<lakekit::BatchSource>> source) {
  for (int restarts = 0; source;) {
    const auto batch = (*source)->next();
    if (!batch && batch.error().code() == lakekit::Errc::widened) {
      if (++restarts > 1) std::abort();
      continue;
    }
    if (!batch || !*batch) return;
    std::string out = (*source)->place_of((*batch)->rows / 2);
    if (!lakekit::detail::validate(**batch) || !append_jsonl(out, **batch)) std::abort();
  }
}

}  // namespace testing
