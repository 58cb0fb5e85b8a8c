// Batches as bytes, for scratch files that only this process reads.
#pragma once

#include "lakekit/api/data/batch.hpp"

namespace lakekit::detail::writing {

/// Every part of a packed batch starts at a multiple of this.
inline constexpr size_t packed_alignment = 8;

/// Appends a batch that has no dictionaries.
Status pack_batch(const Batch& batch, Buffer& out);
/// The batch that `pack_batch` wrote at `offset`. It shares the memory of `packed`.
Batch unpack_batch(const Schema& schema, const Buffer& packed, size_t offset);

}  // namespace lakekit::detail::writing
