// A footer without its column chunks, which are most of a wide file's and which a reader of a few columns can pass
// over.
#pragma once

#include <cstdint>
#include <vector>

#include "lakekit/detail/parquet/format/metadata.hpp"

namespace lakekit::detail::pq {

/// Where in the footer a column chunk starts.
struct ChunkPlace {
  uint32_t start = 0;
};

struct GroupOutline {
  std::vector<ChunkPlace> chunks = {};
  int64_t num_rows = 0;
};

struct FooterOutline {
  FileMetadata metadata = {};  ///< Without row groups.
  std::vector<GroupOutline> groups = {};
};

/// As `decode_footer`, except that column chunks are checked only for being Thrift. `bytes` is under 4 GiB.
Result<FooterOutline> decode_footer_outline(Bytes bytes, Reservation& memory);

/// The column chunk at a place in the footer.
Status decode_column_chunk(Bytes footer, ChunkPlace place, Reservation& memory, ColumnChunk& chunk);

}  // namespace lakekit::detail::pq
