// Moving a column chunk from one Parquet file to another, still compressed.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/parquet/format/bloom.hpp"
#include "lakekit/detail/parquet/read/file/pages.hpp"
#include "lakekit/detail/write/splice/chunk_copy.hpp"

namespace lakekit::detail::writing {

LAKEKIT_INLINE bool can_copy(const pq_read::File& file, pq_read::ChunkId id, const pq_write::Leaf& leaf,
                             Compression compression) {
  const pq_read::Leaf& stored = file.tree().leaves[id.leaf];
  const pq::ColumnChunk& chunk = file.chunk(id);
  const bool same_meaning = stored.type == leaf.type && stored.calendar == pq_read::Calendar::gregorian;
  const bool known = !stored.false_bounds && !stored.false_null_counts && chunk.statistics.null_count >= 0;
  const bool has_filter = chunk.bloom_filter.offset > 0 || chunk.statistics.null_count == chunk.num_values;
  // The filters of a row group are held until it ends.
  const bool filter_fits = static_cast<uint64_t>(chunk.bloom_filter.length) <= memory_share(pq::max_bloom_size, 16);
  // Few engines read ALP, so a table's new files never have it.
  const bool widely_read = (chunk.encodings & pq::bit_of(pq::Encoding::alp)) == 0;
  return file.sealed() && same_meaning && known && chunk.codec == static_cast<pq::Codec>(compression) && widely_read &&
         chunk.offset_index.offset > 0 && (has_filter || !leaf.bloom_filter) && filter_fits;
}

/// Sends the page that `cursor` is on, with its header.
inline Status copy_page(const pq_read::File& file, const pq_read::PageCursor& cursor, Buffer& page,
                        pq_write::FileOutput& output) {
  ScanMetrics metrics;
  LAKEKIT_CHECK(page.reset(cursor.next_offset() - cursor.offset()));
  LAKEKIT_CHECK(file.read(cursor.offset(), {page.data(), page.size()}, metrics));
  const pq::PageHeader& header = cursor.header();
  if (header.crc != crc32(page.bytes().last(static_cast<size_t>(header.compressed_size)))) {
    return cursor.locate(fail(Errc::corrupt, "the page's CRC does not match; the file is damaged"));
  }
  return output.send_bytes(page.bytes());
}

LAKEKIT_INLINE Result<std::unique_ptr<pq_write::Chunk>> copy_chunk(const pq_read::File& file, pq_read::ChunkId id,
                                                                   pq_write::FileOutput& output) {
  const pq::ColumnChunk& stored = file.chunk(id);
  const ByteRange whole = {static_cast<uint64_t>(stored.start()), static_cast<uint64_t>(stored.compressed_size)};
  file.source().will_read({&whole, 1});
  auto chunk = std::make_unique<pq_write::Chunk>();
  Reservation memory;
  pq_read::Workspace workspace;
  LAKEKIT_TRY(chunk->locations, file.offset_index(id, memory, workspace.metrics));
  LAKEKIT_TRY(chunk->index, file.column_index(id, memory, workspace.metrics));
  LAKEKIT_TRY(chunk->bloom_filter, file.bloom_bitset(id, workspace.metrics));
  chunk->indexed = !chunk->index.null_pages.empty();

  pq_read::PageCursor cursor;
  Buffer page;
  Status walked = cursor.open(file, id, workspace);
  while (walked && !cursor.at_end()) {
    walked = cursor.advance();
    if (walked) LAKEKIT_CHECK(copy_page(file, cursor, page, output));
  }
  if (!walked) return cursor.locate(walked.error());

  pq::ColumnChunk& metadata = chunk->metadata = stored;
  metadata.bloom_filter = metadata.column_index = metadata.offset_index = {};
  const int64_t shift = static_cast<int64_t>(output.size()) - static_cast<int64_t>(cursor.next_offset());
  metadata.data_page_offset += shift;
  if (metadata.dictionary_page_offset != 0) metadata.dictionary_page_offset += shift;
  for (pq::PageLocation& location : chunk->locations) location.offset += shift;
  return chunk;
}

}  // namespace lakekit::detail::writing
