// A stream of rows as text, compressed or not.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/compression/stream.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/output/output.hpp"

namespace lakekit {
namespace detail::output {

using Sink = std::function<Status(Bytes)>;

inline Status write_lines(BatchSource& rows, OutputFormat format, const Sink& sink) {
  const char delimiter = format == OutputFormat::tsv ? '\t' : ',';
  std::string text;
  if (format != OutputFormat::jsonl) append_delimited_header(text, rows.schema(), delimiter);
  while (true) {
    LAKEKIT_TRY(const Batch* batch, rows.next());
    if (!batch) return sink(as_bytes(text));
    if (batch->rows == 0) LAKEKIT_CHECK(sink(as_bytes(std::exchange(text, {}))));
    // Text can be many times the size of its batch, so a long batch goes out in parts.
    constexpr size_t part_rows = 512;
    for (size_t start = 0; start < batch->rows; start += part_rows) {
      LAKEKIT_TRY(const Batch part, slice(*batch, start, std::min(part_rows, batch->rows - start)));
      LAKEKIT_CHECK(format == OutputFormat::jsonl ? append_jsonl(text, part) : append_delimited(text, part, delimiter));
      LAKEKIT_CHECK(sink(as_bytes(text)));
      text.clear();
    }
  }
}

}  // namespace detail::output

LAKEKIT_INLINE Status write_text(BatchSource& rows, const std::function<Status(Bytes)>& sink,
                                 const OutputOptions& options) {
  if (options.compression == Compression::none) return detail::output::write_lines(rows, options.format, sink);
  LAKEKIT_TRY(const auto codec, detail::start_compressing(options.compression));
  LAKEKIT_TRY(Buffer packed, Buffer::allocate(64 << 10));
  const auto compress = [&](Bytes text, bool last) -> Status {
    size_t count = 0;
    do {
      LAKEKIT_TRY(count, codec->run(text, {packed.data(), packed.size()}, last));
      if (count != 0) LAKEKIT_CHECK(sink(packed.bytes().first(count)));
    } while (last ? count != 0 : !text.empty());
    return {};
  };
  const auto take = [&](Bytes text) { return text.empty() ? sink(text) : compress(text, false); };
  LAKEKIT_CHECK(detail::output::write_lines(rows, options.format, take));
  return compress({}, true);
}

}  // namespace lakekit
