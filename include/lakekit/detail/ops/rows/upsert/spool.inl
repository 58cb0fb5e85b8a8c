// Keeping an input.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/ops/rows/upsert/spool.hpp"
#include "lakekit/detail/write/spill_format.hpp"

namespace lakekit::detail::rows {

LAKEKIT_INLINE Status Spool::add(const Batch& rows) {
  // Buffers grow by doubling, so a batch may pin twice what it holds.
  const size_t bytes = 2 * byte_size(rows) + rows.columns.size() * 512;
  if (!file_ && bytes <= room_) {
    room_ -= bytes;
    held_.push_back(rows);
    return {};
  }
  if (!file_) {
    LAKEKIT_TRY(file_, table_.storage->create_spill(table_.path));
  }
  Batch plain = rows;
  for (Column& column : plain.columns) {
    LAKEKIT_TRY(column, without_dictionaries(column));
  }
  packed_.truncate(0);
  LAKEKIT_CHECK(writing::pack_batch(plain, packed_));
  spilled_.push_back({file_->size(), packed_.size()});
  return file_->append(packed_.bytes());
}

LAKEKIT_INLINE Status Spool::for_each(const TakeBatch& take) const {
  for (const Batch& rows : held_) LAKEKIT_CHECK(take(rows));
  Buffer packed;
  for (const ByteRange& range : spilled_) {
    LAKEKIT_CHECK(file_->read(range.offset, range.size, packed));
    LAKEKIT_CHECK(take(writing::unpack_batch(schema_, packed, 0)));
  }
  return {};
}

}  // namespace lakekit::detail::rows
