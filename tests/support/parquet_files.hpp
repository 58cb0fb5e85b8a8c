// Writing Parquet to memory, and reading it back as text.
#pragma once

#include <string>
#include <vector>

#include "lakekit/api/parquet/writer.hpp"
#include "lakekit/api/query/scan.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "support/columns.hpp"

namespace testing {

inline std::string parquet_bytes(const lakekit::Batch& rows, const lakekit::ParquetWriteOptions& options = {}) {
  std::string bytes;
  const auto sink = [&bytes](lakekit::Bytes piece) {
    bytes.append(lakekit::detail::as_text(piece));
    return lakekit::Status();
  };
  auto writer = must(lakekit::ParquetWriter::create(sink, rows.schema, options));
  must(writer.write(rows));
  must(writer.finish());
  return bytes;
}

/// Rows apart by `; ` and values by a space. Every batch is validated on the way.
inline lakekit::Result<std::string> scanned_text(lakekit::Result<lakekit::Scan> scan) {
  if (!scan) return scan.error();
  std::string text;
  while (true) {
    LAKEKIT_TRY(const lakekit::Batch* batch, scan->next());
    if (!batch) return text;
    must(lakekit::detail::validate(*batch));
    for (const Row& row : rows_of(*batch)) {
      for (size_t i = 0; i < row.size(); ++i) {
        text.append(i != 0 ? " " : text.empty() ? "" : "; ").append(lakekit::detail::to_text(row[i]));
      }
    }
  }
}

inline lakekit::Expr sql(std::string_view text) {
  return must(lakekit::Expr::parse(text));
}

}  // namespace testing
