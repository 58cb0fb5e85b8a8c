// Moving a column chunk from one Parquet file to another, still compressed.
//
// Only a sealed file vouches for its pages and statistics, so only its chunks are copied.
#pragma once

#include <memory>

#include "lakekit/detail/parquet/read/file/file.hpp"
#include "lakekit/detail/parquet/write/file_output.hpp"

namespace lakekit::detail::writing {

/// False if a copy would be wrong, or would lack something that a new chunk has. The chunk's schema element equals that
/// of `leaf`, which it would fill.
bool can_copy(const pq_read::File& file, pq_read::ChunkId id, const pq_write::Leaf& leaf, Compression compression);

/// Checks the pages, sends them to `output`, and returns the rest of the chunk. Damage is an error.
Result<std::unique_ptr<pq_write::Chunk>> copy_chunk(const pq_read::File& file, pq_read::ChunkId id,
                                                    pq_write::FileOutput& output);

}  // namespace lakekit::detail::writing
