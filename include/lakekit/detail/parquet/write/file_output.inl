// Laying column chunks, indexes and the footer out in a file.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/parquet/format/bloom.hpp"
#include "lakekit/detail/parquet/write/file_output.hpp"

namespace lakekit::detail::pq_write {

LAKEKIT_INLINE FileOutput::FileOutput(ParquetWriter::Sink sink, std::vector<pq::SchemaElement> schema,
                                      const Properties& key_values)
    : sink_(std::move(sink)) {
  metadata_.schema = std::move(schema);
  metadata_.key_values = decltype(metadata_.key_values)(key_values.begin(), key_values.end());
  metadata_.created_by = "lakekit version " LAKEKIT_VERSION;
}

inline Status FileOutput::start() {
  if (size_ != 0) return {};
  size_ = pq::magic.size();
  return sink_(as_bytes(pq::magic));
}

inline void FileOutput::place(Buffer bytes) {
  size_ += bytes.size();
  if (!bytes.empty()) placed_.push_back(std::move(bytes));
}

inline void FileOutput::place_pages(Chunk& chunk) {
  if (!chunk.dictionary_page.empty()) chunk.metadata.dictionary_page_offset = static_cast<int64_t>(size_);
  place(std::move(chunk.dictionary_page));
  chunk.metadata.data_page_offset = static_cast<int64_t>(size_);
  for (size_t page = 0; page < chunk.pages.size(); ++page) {
    if (!chunk.locations.empty()) chunk.locations[page].offset = static_cast<int64_t>(size_);
    place(std::move(chunk.pages[page]));
  }
}

inline void FileOutput::place_indexes(Chunk& chunk) {
  if (chunk.indexed) {
    chunk.metadata.column_index.offset = static_cast<int64_t>(column_indexes_.size());
    chunk.metadata.column_index.length = pq::encode_column_index(chunk.index, column_indexes_);
  }
  if (!chunk.locations.empty()) {
    chunk.metadata.offset_index.offset = static_cast<int64_t>(offset_indexes_.size());
    chunk.metadata.offset_index.length = pq::encode_offset_index(chunk.locations, offset_indexes_);
  }
}

inline Status FileOutput::place_bloom_filter(Chunk& chunk) {
  if (chunk.bloom_filter.empty()) return {};
  std::string encoded;
  chunk.metadata.bloom_filter = {static_cast<int64_t>(size_),
                                 pq::encode_bloom_filter(chunk.bloom_filter.bytes(), encoded)};
  chunk.bloom_filter = {};
  LAKEKIT_TRY(Buffer stored, Buffer::copy_of(as_bytes(encoded)));
  place(std::move(stored));
  return {};
}

LAKEKIT_INLINE Status FileOutput::add_row_group(std::span<const std::unique_ptr<Chunk>> chunks, uint64_t rows) {
  LAKEKIT_CHECK(start());
  LAKEKIT_CHECK(send());
  placed_.clear();
  sent_ = 0;
  for (const auto& chunk : chunks) {
    if (chunk->metadata.data_page_offset == 0) place_pages(*chunk);
    place_indexes(*chunk);
  }
  pq::RowGroup& group = metadata_.row_groups.emplace_back();
  group.columns = std::vector<pq::ColumnChunk>(chunks.size());
  for (size_t leaf = 0; leaf < chunks.size(); ++leaf) {
    LAKEKIT_CHECK(place_bloom_filter(*chunks[leaf]));
    group.columns[leaf] = std::move(chunks[leaf]->metadata);
  }
  group.num_rows = static_cast<int64_t>(rows);
  metadata_.num_rows += group.num_rows;
  return {};
}

LAKEKIT_INLINE Status FileOutput::send(size_t parts) {
  for (size_t left = placed_.size() / parts + 1; left != 0 && sent_ < placed_.size(); --left) {
    const Buffer bytes = std::move(placed_[sent_++]);
    LAKEKIT_CHECK(sink_(bytes.bytes()));
  }
  return {};
}

LAKEKIT_INLINE Status FileOutput::send_pages(Chunk& chunk) {
  LAKEKIT_CHECK(start());
  place_pages(chunk);
  return send();
}

LAKEKIT_INLINE Status FileOutput::send_bytes(Bytes bytes) {
  LAKEKIT_CHECK(start());
  LAKEKIT_CHECK(send());
  size_ += bytes.size();
  return bytes.empty() ? Status() : sink_(bytes);
}

LAKEKIT_INLINE Status FileOutput::finish() {
  LAKEKIT_CHECK(start());
  LAKEKIT_CHECK(send());
  for (pq::RowGroup& group : metadata_.row_groups) {
    for (pq::ColumnChunk& chunk : group.columns) {
      if (chunk.column_index.length > 0) chunk.column_index.offset += static_cast<int64_t>(size_);
      if (chunk.offset_index.length > 0)
        chunk.offset_index.offset += static_cast<int64_t>(size_ + column_indexes_.size());
    }
  }
  std::string tail = std::move(column_indexes_);
  tail += offset_indexes_;
  pq::encode_footer(metadata_, tail);
  size_ += tail.size();
  return sink_(as_bytes(tail));
}

}  // namespace lakekit::detail::pq_write
