// Which of a file's bounds can be believed, and what they are.
#pragma once

#include <string_view>

#include "lakekit/detail/parquet/read/file/file.hpp"

namespace lakekit::detail::pq_read {

/// Null where unknown.
struct Bounds {
  Value min = {};
  Value max = {};
};

/// Reads a pair of PLAIN bounds of a leaf. `legacy` says that they come from the deprecated fields.
Bounds read_bounds(const File& file, size_t leaf, std::string_view min, std::string_view max, bool legacy);

Bounds chunk_bounds(const File& file, ChunkId id);

/// For a leaf that is in no list; negative if unknown.
int64_t chunk_null_count(const File& file, ChunkId id);

}  // namespace lakekit::detail::pq_read
