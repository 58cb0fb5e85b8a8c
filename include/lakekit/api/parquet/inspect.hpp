// How a Parquet file is laid out, as rows.
#pragma once

#include "lakekit/parquet/read/reader.hpp"

namespace lakekit {

/// What each row of `inspect` describes.
enum class ParquetPart : uint8_t {
  file,    ///< The whole file: its size, writer, schema and metadata.
  chunks,  ///< A column of a row group: encodings, sizes, statistics and indexes.
  pages,   ///< A page: its place, encoding, sizes and statistics.
};

/// Reads headers and indexes, and no page's body. Bounds that a scan would not trust are null.
Result<Batch> inspect(const ParquetReader& reader, ParquetPart part);

}  // namespace lakekit
