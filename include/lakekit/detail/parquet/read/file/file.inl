// An open Parquet file.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/parquet/format/bloom.hpp"
#include "lakekit/detail/parquet/format/integrity.hpp"
#include "lakekit/detail/parquet/read/file/arrow_schema.hpp"
#include "lakekit/detail/parquet/read/file/file.hpp"
#include "lakekit/detail/parquet/read/file/spark_calendar.hpp"
#include "lakekit/detail/parquet/read/file/writers.hpp"

namespace lakekit::detail::pq_read {

inline constexpr size_t trailer_size = 8;  // the footer's length and the magic
inline constexpr size_t tail_guess = 16 << 10;
inline constexpr size_t most_leaves_decoded_at_once = 32;
inline constexpr uint64_t max_file_rows = uint64_t{1} << 40;

LAKEKIT_INLINE Result<std::shared_ptr<const File>> File::open(std::shared_ptr<ReadableFile> source) {
  auto file = std::make_shared<File>();
  file->source_ = std::move(source);
  const uint64_t size = file->source_->size();
  file->tail_offset_ = size - std::min<uint64_t>(size, tail_guess);
  LAKEKIT_CHECK(file->source_->read(file->tail_offset_, size - file->tail_offset_, file->tail_));
  if (Status loaded = file->read_metadata(); !loaded) return loaded.error().at(file->path());
  return std::shared_ptr<const File>(std::move(file));
}

LAKEKIT_INLINE Result<Buffer> File::read_footer() {
  const uint64_t size = source_->size();
  if (size < pq::magic.size() + trailer_size) {
    return fail(Errc::corrupt, "not a Parquet file: it has only ", size, " bytes");
  }
  if (tail_.text().ends_with("PARE")) return fail(Errc::unsupported, "the file is encrypted, which is not supported");
  if (!tail_.text().ends_with(pq::magic)) {
    return fail(Errc::corrupt, "not a Parquet file, or cut short: no PAR1 at offset ", size - pq::magic.size());
  }
  const uint64_t length = load<uint32_t>(tail_.data() + tail_.size() - trailer_size);
  if (length > size - trailer_size - pq::magic.size()) {
    return fail(Errc::corrupt, "the footer length at offset ", size - trailer_size, " is ", length,
                ", more than the file holds");
  }
  data_end_ = size - trailer_size - length;
  LAKEKIT_TRY(Buffer footer, Buffer::allocate(length));
  ScanMetrics counted_elsewhere;
  LAKEKIT_CHECK(read(data_end_, {footer.data(), footer.size()}, counted_elsewhere));
  return footer;
}

LAKEKIT_INLINE Status File::read_metadata() {
  LAKEKIT_TRY(footer_, read_footer());
  const auto in_footer = [this](const Error& error) { return error.at("footer at offset ", data_end_); };
  sealed_ = pq::is_sealed(footer_.bytes());
  if (sealed_ && !pq::footer_intact(footer_.bytes())) {
    return in_footer(fail(Errc::corrupt, "the checksum does not match; the file is damaged"));
  }
  auto outline = pq::decode_footer_outline(footer_.bytes(), memory_);
  if (!outline) return in_footer(outline.error());
  metadata_ = std::move(outline->metadata);
  groups_ = std::move(outline->groups);
  auto tree = build_tree(metadata_.schema, memory_);
  if (!tree) return in_footer(tree.error());
  tree_ = *std::move(tree);
  doubt_statistics(metadata_.created_by, tree_.leaves);
  note_calendars(metadata_, tree_.leaves);
  note_durations(metadata_, tree_);
  if (Status checked = check_row_groups(); !checked) return in_footer(checked.error());
  leaves_ = std::vector<LazyChunks>(tree_.leaves.size());
  if (leaves_.size() > most_leaves_decoded_at_once) return {};
  for (size_t leaf = 0; leaf < leaves_.size(); ++leaf) LAKEKIT_CHECK(check_chunks(leaf));
  footer_ = {};
  groups_.clear();
  return {};
}

// Threads may decode a leaf at the same time; the first to finish wins.
LAKEKIT_INLINE const File::LeafChunks& File::decode_chunks(size_t leaf) const {
  auto made = std::make_unique<LeafChunks>();
  Status outcome = made->memory.grow(uint64_t{groups_.size()} * sizeof(pq::ColumnChunk));
  if (outcome) made->chunks.resize(groups_.size());
  for (size_t group = 0; outcome && group < groups_.size(); ++group) {
    outcome = pq::decode_column_chunk(footer_.bytes(), groups_[group].chunks[leaf], made->memory, made->chunks[group]);
  }
  if (!outcome) {
    made->chunks = std::vector<pq::ColumnChunk>(1);
    made->outcome = outcome.error().at("footer at offset ", data_end_);
  }
  const LeafChunks* earlier = nullptr;
  const bool first = leaves_[leaf].decoded.compare_exchange_strong(earlier, made.get(), std::memory_order_acq_rel);
  return first ? *made.release() : *earlier;
}

// The footer's own total is not used: some writers leave it at 0.
LAKEKIT_INLINE Status File::check_row_groups() {
  LAKEKIT_CHECK(memory_.grow(uint64_t{groups_.size()} * sizeof(pq::RowGroup)));
  for (size_t group = 0; group < groups_.size(); ++group) {
    const size_t columns = groups_[group].chunks.size();
    const auto rows = static_cast<uint64_t>(groups_[group].num_rows);
    if (rows == 0) continue;
    if (columns != tree_.leaves.size()) {
      return fail(Errc::corrupt, "row group ", group, " has ", columns, " columns, and the schema ",
                  tree_.leaves.size());
    }
    if (rows > max_file_rows - rows_) return fail(Errc::corrupt, "more than ", max_file_rows, " rows");
    rows_ += rows;
    metadata_.row_groups.push_back({.num_rows = groups_[group].num_rows});
  }
  std::erase_if(groups_, [](const pq::GroupOutline& group) { return group.num_rows == 0; });
  return {};
}

LAKEKIT_INLINE std::string File::place(ChunkId id) const {
  return concat(path(), ", column ", quote(tree_.leaves[id.leaf].path), ", row group ", id.group);
}

LAKEKIT_INLINE Status File::read(uint64_t offset, std::span<uint8_t> out, ScanMetrics& metrics) const {
  LAKEKIT_CHECK(check_range(*source_, offset, out.size()));
  const auto before_tail =
      static_cast<size_t>(std::min<uint64_t>(out.size(), tail_offset_ - std::min(offset, tail_offset_)));
  if (before_tail != 0) LAKEKIT_CHECK(source_->read_into(offset, out.first(before_tail)));
  metrics.bytes_read += before_tail;
  if (before_tail < out.size()) {
    std::memcpy(out.data() + before_tail, tail_.data() + (offset + before_tail - tail_offset_),
                out.size() - before_tail);
  }
  return {};
}

LAKEKIT_INLINE Result<Buffer> File::read_block(pq::Extent extent, ScanMetrics& metrics) const {
  const auto offset = static_cast<uint64_t>(extent.offset);
  const uint64_t size = static_cast<uint32_t>(extent.length) + uint64_t{sealed_ ? pq::block_seal_size : 0};
  if (offset > data_end_ || size > data_end_ - offset) return fail(Errc::corrupt, "it lies outside the file's data");
  LAKEKIT_TRY(Buffer block, Buffer::allocate(size));
  LAKEKIT_CHECK(read(offset, {block.data(), block.size()}, metrics));
  if (sealed_ && !pq::block_intact(block.bytes())) {
    return fail(Errc::corrupt, "the checksum does not match; the file is damaged");
  }
  block.truncate(static_cast<uint32_t>(extent.length));
  return block;
}

inline bool fits_chunk(const pq::OffsetIndex& pages, const pq::ColumnChunk& chunk, int64_t rows) {
  int64_t offset = chunk.start();
  int64_t row = -1;
  for (const pq::PageLocation& page : pages) {
    if (page.offset < offset || page.size <= 0 || page.offset > INT64_MAX - page.size) return false;
    if (page.first_row <= row || page.first_row >= rows) return false;
    offset = page.offset + page.size;
    row = page.first_row;
  }
  return !pages.empty() && pages[0].first_row == 0 && chunk.start() > 0 &&
         offset - chunk.start() <= chunk.compressed_size;
}

LAKEKIT_INLINE Result<pq::OffsetIndex> File::offset_index(ChunkId id, Reservation& memory, ScanMetrics& metrics) const {
  const pq::Extent extent = chunk(id).offset_index;
  if (extent.offset <= 0 || extent.length <= 0) return pq::OffsetIndex();
  const auto block = read_block(extent, metrics);
  auto pages = block ? pq::decode_offset_index(block->bytes(), memory) : block.error();
  if (!pages) return pages.error().at(place(id), ", offset index at offset ", extent.offset);
  if (!fits_chunk(*pages, chunk(id), metadata_.row_groups[id.group].num_rows)) pages->clear();
  return pages;
}

LAKEKIT_INLINE Result<pq::ColumnIndex> File::column_index(ChunkId id, Reservation& memory, ScanMetrics& metrics) const {
  const pq::Extent extent = chunk(id).column_index;
  if (extent.offset <= 0 || extent.length <= 0) return pq::ColumnIndex();
  const auto block = read_block(extent, metrics);
  auto index = block ? pq::decode_column_index(block->bytes(), memory) : block.error();
  if (!index) return index.error().at(place(id), ", column index at offset ", extent.offset);
  return index;
}

// Old files do not give the length, which then comes from the filter's header.
LAKEKIT_INLINE Result<pq::Extent> File::bloom_extent(ChunkId id, ScanMetrics& metrics) const {
  const pq::Extent extent = chunk(id).bloom_filter;
  if (extent.length > 0) return extent;
  uint8_t front[64];
  const auto offset = std::min(static_cast<uint64_t>(extent.offset), data_end_);
  const std::span<uint8_t> bytes(front, static_cast<size_t>(std::min<uint64_t>(sizeof front, data_end_ - offset)));
  LAKEKIT_CHECK(read(offset, bytes, metrics));
  LAKEKIT_TRY(const pq::BloomHeader header, pq::decode_bloom_header(bytes));
  return pq::Extent{extent.offset, static_cast<int32_t>(header.header_size + header.bitset_size)};
}

LAKEKIT_INLINE Result<Buffer> File::bloom_bitset(ChunkId id, ScanMetrics& metrics) const {
  if (chunk(id).bloom_filter.offset <= 0) return Buffer();
  const auto read_bitset = [&]() -> Result<Buffer> {
    LAKEKIT_TRY(const pq::Extent extent, bloom_extent(id, metrics));
    if (static_cast<size_t>(extent.length) > memory_share(2 * pq::max_bloom_size, 4)) return Buffer();
    LAKEKIT_TRY(const Buffer block, read_block(extent, metrics));
    LAKEKIT_TRY(const pq::BloomHeader header, pq::decode_bloom_header(block.bytes()));
    if (header.bitset_size > block.size() - header.header_size) return fail(Errc::corrupt, "it is cut short");
    return block.slice(header.header_size, header.bitset_size);
  };
  auto bitset = read_bitset();
  if (!bitset) return bitset.error().at(place(id), ", Bloom filter at offset ", chunk(id).bloom_filter.offset);
  return bitset;
}

LAKEKIT_INLINE size_t page_of_row(const pq::OffsetIndex& pages, uint64_t row) {
  const auto after = std::partition_point(pages.begin(), pages.end(), [row](const pq::PageLocation& page) {
    return static_cast<uint64_t>(page.first_row) <= row;
  });
  return static_cast<size_t>(after - pages.begin()) - 1;
}

}  // namespace lakekit::detail::pq_read
