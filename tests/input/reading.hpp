// Reading text from memory, into a form that a test can compare with a literal.
#pragma once

#include <string>
#include <vector>

#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/text.hpp"
#include "support/check.hpp"

namespace testing {

struct Read {
  std::string schema = {};
  std::string rows = {};  ///< As CSV without a header.
  std::string error = {};
  int restarts = 0;
  std::string remarks = {};
};

inline Read drain(lakekit::Result<std::unique_ptr<lakekit::BatchSource>> source) {
  if (!source) return {.error = source.error().message()};
  for (Read read;;) {
    const auto batch = (*source)->next();
    if (!batch && batch.error().code() != lakekit::Errc::widened) return {.error = batch.error().message()};
    if (!batch) {
      read = {.restarts = read.restarts + 1};
    } else if (*batch) {
      must(lakekit::detail::validate(**batch));
      must(append_csv(read.rows, **batch));
    } else {
      read.schema = (*source)->schema().to_string();
      return read;
    }
  }
}

/// Stores the texts as `in1`, `in2` and so on, and points `options` at them.
inline std::vector<std::string> store(const std::vector<std::string>& texts, lakekit::InputOptions& options) {
  options.storage = lakekit::memory_storage();
  std::vector<std::string> paths;
  for (const std::string& text : texts) {
    paths.push_back(lakekit::detail::concat("in", paths.size() + 1));
    must(options.storage->replace(paths.back(), lakekit::detail::as_bytes(text), lakekit::Durability::none));
  }
  return paths;
}

/// Drains what `open` makes of `options`, and keeps the remarks.
template <class Open>
Read read_with(lakekit::InputOptions options, const Open& open) {
  std::string remarks;
  options.on_remark = [&remarks](std::string_view line) { remarks += lakekit::detail::concat(line, '\n'); };
  Read read = drain(open(options));
  read.remarks = remarks;
  return read;
}

inline Read read_texts(const std::vector<std::string>& texts, lakekit::InputOptions options = {}) {
  const std::vector<std::string> paths = store(texts, options);
  return read_with(options, [&paths](const lakekit::InputOptions& reading) { return open_inputs(paths, reading); });
}

inline Read read_text(const std::string& text, const lakekit::InputOptions& options = {}) {
  return read_texts({text}, options);
}

inline lakekit::InputOptions into(std::string_view schema) {
  return {.schema = must(lakekit::Schema::parse(schema))};
}

inline std::string repeated(std::string_view text, size_t times) {
  std::string all;
  for (size_t i = 0; i < times; ++i) all += text;
  return all;
}

/// `rows`, or the error, so that a failed comparison shows it.
inline std::string rows_from(const Read& read) {
  return read.error.empty() ? read.rows : read.error;
}

inline void check_refused(const Read& read, std::string_view words, int line = __builtin_LINE()) {
  INFO("line ", line, ": wanted '", words, "', got: ", rows_from(read).substr(0, 300));
  CHECK(read.error.find(words) != std::string::npos);
}

inline void check_remarked(const Read& read, std::string_view words, int line = __builtin_LINE()) {
  INFO("line ", line, ": wanted '", words, "', got: ", read.error, read.remarks);
  CHECK(read.remarks.find(words) != std::string::npos);
}

}  // namespace testing
