// A stream of rows as text, compressed or not.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/compression/stream.hpp"
#include "lakekit/detail/output/output.hpp"

namespace lakekit {
namespace detail::output {

using Sink = std::function<Status(Bytes)>;

inline Status write_lines(BatchSource& rows, OutputFormat format, const Sink& sink) {
  const char delimiter = format == OutputFormat::tsv ? '\t' : ',';
  std::string text;
  if (format != OutputFormat::jsonl) append_delimited_header(text, rows.schema(), delimiter);
  const Drain drain = [&] {
    Status taken = sink(as_bytes(text));
    text.clear();
    return taken;
  };
  while (true) {
    LAKEKIT_TRY(const Batch* batch, rows.next());
    if (!batch || batch->rows == 0) LAKEKIT_CHECK(drain());
    if (!batch) return {};
    LAKEKIT_CHECK(format == OutputFormat::jsonl ? append_objects(text, *batch, drain)
                                                : append_delimited(text, *batch, delimiter, drain));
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
