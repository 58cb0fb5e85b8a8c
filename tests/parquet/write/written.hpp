// Parquet files written to memory, and opened again.
#pragma once

#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/api/parquet/writer.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/parquet/format/metadata.hpp"
#include "support/columns.hpp"

namespace testing {

inline lakekit::ParquetWriter::Sink sink_into(std::string& file) {
  return [&file](lakekit::Bytes bytes) {
    file += lakekit::detail::as_text(bytes);
    return lakekit::Status();
  };
}

struct WrittenParquet {
  std::string bytes;
  lakekit::ParquetFileSummary summary;
  lakekit::detail::pq::FileMetadata footer;

  explicit WrittenParquet(const std::vector<lakekit::Batch>& batches, lakekit::ParquetWriteOptions options = {}) {
    auto writer = must(lakekit::ParquetWriter::create(sink_into(bytes), batches[0].schema, options));
    for (const lakekit::Batch& batch : batches) must(writer.write(batch));
    summary = must(writer.finish());
    const auto size = lakekit::detail::load<int32_t>(bytes.data() + bytes.size() - 8);
    lakekit::detail::Reservation memory;
    footer =
        must(lakekit::detail::pq::decode_footer(at({static_cast<int64_t>(bytes.size()) - 8 - size, size}), memory));
  }

  lakekit::Bytes at(lakekit::detail::pq::Extent extent) const {
    return lakekit::detail::as_bytes(bytes).subspan(static_cast<size_t>(extent.offset),
                                                    static_cast<size_t>(extent.length));
  }
  const lakekit::detail::pq::ColumnChunk& chunk(size_t leaf = 0) const { return footer.row_groups[0].columns[leaf]; }

  lakekit::detail::pq::OffsetIndex pages(size_t leaf = 0) const {
    lakekit::detail::Reservation memory;
    return must(lakekit::detail::pq::decode_offset_index(at(chunk(leaf).offset_index), memory));
  }
  lakekit::detail::pq::ColumnIndex page_index(size_t leaf = 0) const {
    lakekit::detail::Reservation memory;
    return must(lakekit::detail::pq::decode_column_index(at(chunk(leaf).column_index), memory));
  }

  lakekit::Batch read() const {
    const auto file =
        lakekit::detail::file_of(must(lakekit::Buffer::copy_of(lakekit::detail::as_bytes(bytes))), "file");
    auto scan = must(must(lakekit::ParquetReader::open(file)).scan());
    return must(lakekit::detail::read_all(scan));
  }
};

/// A column `x` whose row `i` is `value(i)`.
template <class Make>
lakekit::Batch generated(std::string_view type, size_t rows, Make&& value) {
  lakekit::BatchBuilder builder(must(lakekit::Schema::parse("x " + std::string(type))));
  for (size_t row = 0; row < rows; ++row) builder.column(0).append_value(value(static_cast<int64_t>(row)));
  return must(builder.finish());
}

/// Faster than comparing `rows_of`.
inline bool same_rows(const lakekit::Batch& a, const lakekit::Batch& b) {
  if (a.rows != b.rows || a.columns.size() != b.columns.size()) return false;
  for (size_t column = 0; column < a.columns.size(); ++column) {
    for (size_t row = 0; row < a.rows; ++row) {
      if (lakekit::detail::compare_rows(a.columns[column], row, b.columns[column], row) != 0) return false;
    }
  }
  return true;
}

}  // namespace testing
