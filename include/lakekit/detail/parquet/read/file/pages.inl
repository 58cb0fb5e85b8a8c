// Walking the pages of a column chunk.
#pragma once

#include <algorithm>
#include <chrono>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/parquet/format/integrity.hpp"
#include "lakekit/detail/parquet/read/file/pages.hpp"
#include "lakekit/detail/platform/clock.hpp"

namespace lakekit::detail::pq_read {

inline constexpr size_t header_guess = 256;
inline constexpr size_t max_header_size = 64 << 20;  // old writers put whole values in a page's statistics
inline constexpr size_t small_page_size = 4 << 10;
inline constexpr size_t small_chunk_size = 16 << 10;    // copying it costs less than a second read
inline constexpr size_t max_unfinished_size = 2 << 20;  // such a page is held twice
// Early parquet-mr left the dictionary page's header out of a chunk's size.
inline constexpr uint64_t chunk_size_slack = 100;

// Adds the time for which it lives to the metrics.
class DecompressionTimer {
 public:
  explicit DecompressionTimer(ScanMetrics& metrics) : total_(metrics.decompression_time) {}
  DecompressionTimer(const DecompressionTimer&) = delete;
  DecompressionTimer& operator=(const DecompressionTimer&) = delete;
  ~DecompressionTimer() { total_ += std::chrono::round<Duration>(stopwatch_reading() - started_); }

 private:
  Duration& total_;
  std::chrono::nanoseconds started_ = stopwatch_reading();
};

LAKEKIT_INLINE Status PageCursor::open(const File& file, ChunkId id, Workspace& workspace) {
  file_ = &file;
  workspace_ = &workspace;
  id_ = id;
  header_ = {};
  window_.truncate(0);
  small_pages_ = 0;
  // The footer stands in for the padding that decoders need.
  const Bytes whole = file.source().in_memory();
  const bool padded = whole.size() >= file.data_end() + Buffer::padding;
  mapped_ = padded ? whole.first(static_cast<size_t>(file.data_end())) : Bytes();
  const pq::ColumnChunk& chunk = file.chunk(id);
  start_ = offset_ = next_ = static_cast<uint64_t>(chunk.start());
  LAKEKIT_CHECK(Status(file.check_chunks(id.leaf)));
  if (chunk.encrypted) return fail(Errc::unsupported, "the column is encrypted, which is not supported");
  if (chunk.external) return fail(Errc::unsupported, "the pages are in another file, which is not supported");
  if (chunk.physical != file.tree().leaves[id.leaf].physical) {
    return fail(Errc::corrupt, "the chunk's type is not the schema's");
  }
  const auto size = static_cast<uint64_t>(chunk.compressed_size);
  if (next_ < pq::magic.size() || next_ > file.data_end() || size > file.data_end() - next_) {
    return fail(Errc::corrupt, "a chunk of ", chunk.compressed_size, " bytes there lies outside the file's data");
  }
  end_ = next_ + size;
  return {};
}

LAKEKIT_INLINE Error PageCursor::locate(const Error& error) const {
  return error.at(file_->place(id_), ", page at offset ", offset_);
}

LAKEKIT_INLINE Bytes PageCursor::window_from(uint64_t offset) const {
  if (offset < mapped_.size()) return mapped_.subspan(static_cast<size_t>(offset));
  if (offset < window_offset_ || offset - window_offset_ >= window_.size()) return {};
  return window_.bytes().subspan(static_cast<size_t>(offset - window_offset_));
}

// How much to read beyond what is needed: the next header, or more and more of a run of small pages.
LAKEKIT_INLINE size_t PageCursor::lookahead(uint64_t offset) const {
  const uint64_t left = end_ - std::min(offset, end_);
  if (left <= small_chunk_size && offset == start_) return static_cast<size_t>(left);
  const size_t wanted = small_pages_ < 2 ? header_guess : small_page_size * std::min<size_t>(small_pages_, 8);
  return static_cast<size_t>(left <= small_page_size ? left : std::min<uint64_t>(left, wanted));
}

// Makes `into` that range. What the window holds of it is not read again.
LAKEKIT_INLINE Status PageCursor::fill(uint64_t offset, size_t size, Buffer& into) {
  const Bytes known = window_from(offset);
  const size_t reused = std::min(known.size(), size);
  LAKEKIT_CHECK(into.reset(size));
  std::copy_n(known.data(), reused, into.data());
  return file_->read(offset + reused, {into.data() + reused, size - reused}, workspace_->metrics);
}

LAKEKIT_INLINE Status PageCursor::advance() {
  offset_ = next_;
  const uint64_t limit = std::min(file_->data_end(), end_ + chunk_size_slack);
  if (offset_ >= limit) return fail(Errc::corrupt, "the column ends before the last row of its row group");
  size_t length = 0;
  while (true) {
    const Bytes known = window_from(offset_);
    LAKEKIT_TRY(length, pq::decode_page_header(known, header_));
    if (length != 0) break;
    if (known.size() >= std::min<uint64_t>(limit - offset_, max_header_size)) {
      return fail(Errc::corrupt, "the page header does not end");
    }
    const size_t wanted = std::max({lookahead(offset_), 4 * known.size(), size_t{32}});
    Buffer& staging = workspace_->compressed;
    LAKEKIT_CHECK(fill(offset_, static_cast<size_t>(std::min<uint64_t>(wanted, limit - offset_)), staging));
    window_.truncate(0);
    LAKEKIT_CHECK(window_.append(staging.bytes()));
    window_offset_ = offset_;
  }
  if (file_->sealed() && !pq::page_header_intact(window_from(offset_).first(length))) {
    return fail(Errc::corrupt, "the page header's checksum does not match; the file is damaged");
  }
  const auto size = static_cast<size_t>(header_.compressed_size);
  next_ = offset_ + length + size;
  if (next_ > limit) return fail(Errc::corrupt, "a page of ", size, " bytes runs past the end of its column");
  small_pages_ = size < small_page_size ? small_pages_ + 1 : 0;
  return {};
}

LAKEKIT_INLINE Result<Bytes> PageCursor::read_stored(Buffer& into) {
  const auto size = static_cast<size_t>(header_.compressed_size);
  const uint64_t start = next_ - size;
  if (!mapped_.empty()) workspace_->metrics.bytes_read += next_ - offset_;
  if (const Bytes known = window_from(start); known.size() >= size && size != 0) return known.first(size);
  LAKEKIT_CHECK(fill(start, size + lookahead(next_), into));
  window_.truncate(0);
  LAKEKIT_CHECK(window_.append(into.bytes().subspan(size)));
  window_offset_ = next_;
  return into.bytes().first(size);
}

LAKEKIT_INLINE Result<Bytes> PageCursor::read_body(Buffer& into, bool on_demand) {
  const auto codec = static_cast<Compression>(file_->chunk(id_).codec);
  const bool compressed = codec != Compression::none && header_.is_compressed;
  const auto size = static_cast<size_t>(header_.uncompressed_size);
  unfinished_ = on_demand && compressed && codec == Compression::snappy && size <= max_unfinished_size;
  LAKEKIT_TRY(const Bytes stored, read_stored(unfinished_ ? stored_ : compressed ? workspace_->compressed : into));
  ++workspace_->metrics.pages_read;
  if (header_.crc && crc32(stored) != *header_.crc) {
    return fail(Errc::corrupt, "the page's CRC does not match; the file is damaged");
  }
  // Version 2 keeps its levels in front of what is compressed.
  const size_t levels = static_cast<size_t>(header_.definition_bytes) + static_cast<size_t>(header_.repetition_bytes);
  if (levels > stored.size() || levels > size) return fail(Errc::corrupt, "the levels are larger than their page");
  if (!compressed) return stored;
  if (codec > Compression::lz4_raw) {
    return fail(Errc::unsupported, "compression codec ", static_cast<int>(codec), " is not supported");
  }
  if (size - levels > max_decompressed_size(codec, stored.size() - levels)) {
    return fail(Errc::corrupt, stored.size(), " compressed bytes cannot hold ", size);
  }
  LAKEKIT_CHECK(into.reset(size));
  std::copy_n(stored.data(), levels, into.data());
  const std::span<uint8_t> rest(into.data() + levels, size - levels);
  unfinished_ = unfinished_ && snappy_.start(stored.subspan(levels), rest);
  if (unfinished_ || rest.empty()) return into.bytes();
  const DecompressionTimer timer(workspace_->metrics);
  LAKEKIT_CHECK(workspace_->decompressor.decompress(codec, stored.subspan(levels), rest));
  return into.bytes();
}

LAKEKIT_INLINE Status PageCursor::decompress_to(const uint8_t* end) {
  const DecompressionTimer timer(workspace_->metrics);
  if (snappy_.decode_to(end)) return {};
  return damaged_compression(Compression::snappy, static_cast<size_t>(header_.uncompressed_size));
}

}  // namespace lakekit::detail::pq_read
