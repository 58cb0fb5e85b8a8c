// Writing batches as CSV, TSV and JSON Lines.
#pragma once

#include <functional>
#include <string>

#include "lakekit/api/codec/compression.hpp"
#include "lakekit/api/data/batch.hpp"

namespace lakekit {

/// Appends the line of column names.
void append_csv_header(std::string& out, const Schema& schema);
/// Appends a line for each row. A null is an empty field, an empty string is `""`, a binary is base64, and a nested
/// value is JSON. Fails only on a damaged variant.
Status append_csv(std::string& out, const Batch& batch);
/// Appends an object for each row, one to a line, with nulls written out. Fails only on a damaged variant.
Status append_jsonl(std::string& out, const Batch& batch);

/// The kind of text to write.
enum class OutputFormat : uint8_t {
  csv,
  tsv,  ///< As CSV, with tabs.
  jsonl,
};

/// How to write text.
struct OutputOptions {
  OutputFormat format = OutputFormat::csv;
  Compression compression = Compression::none;  ///< Or `gzip` or `zstd`.
};

/// Gives `sink` the rest of a stream as text, after a header where the format has one. While the stream waits, `sink`
/// is called with what is ready, which may be nothing.
Status write_text(BatchSource& rows, const std::function<Status(Bytes)>& sink, const OutputOptions& options = {});

}  // namespace lakekit
