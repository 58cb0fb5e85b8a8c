// Cutting one leaf into compressed pages and column chunks.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/parquet/write/column_writer.hpp"

namespace lakekit::detail::pq_write {

inline std::unique_ptr<ValueEncoder> make_encoder(const Leaf& leaf, const Settings& settings) {
  switch (leaf.physical) {
    case pq::Physical::boolean:
      return make_boolean_encoder(leaf, settings);
    case pq::Physical::int96:
    case pq::Physical::byte_array:
    case pq::Physical::fixed:
      return make_bytes_encoder(leaf, settings);
    default:
      return make_number_encoder(leaf, settings);
  }
}

inline void count_page(pq::ColumnChunk& chunk, const pq::PageHeader& header) {
  chunk.encodings |= pq::bit_of(header.encoding);
  for (pq::EncodingCount& count : chunk.encoding_counts) {
    if (count.type == header.type && count.encoding == header.encoding) {
      ++count.pages;
      return;
    }
  }
  chunk.encoding_counts.push_back({header.type, header.encoding, 1});
}

inline pq::BoundaryOrder boundary_order(const pq::ColumnIndex& index, Order order) {
  bool ascending = true;
  bool descending = true;
  std::optional<size_t> previous;
  for (size_t page = 0; page < index.null_pages.size(); ++page) {
    if (index.null_pages[page]) continue;
    if (previous) {
      const int mins = compare_plain(order, index.min_values[*previous], index.min_values[page]);
      const int maxes = compare_plain(order, index.max_values[*previous], index.max_values[page]);
      ascending = ascending && mins <= 0 && maxes <= 0;
      descending = descending && mins >= 0 && maxes >= 0;
    }
    previous = page;
  }
  if (ascending) return pq::BoundaryOrder::ascending;
  return descending ? pq::BoundaryOrder::descending : pq::BoundaryOrder::unordered;
}

LAKEKIT_INLINE ColumnWriter::ColumnWriter(const Leaf& leaf, const Settings& settings)
    : leaf_(leaf), settings_(settings), levels_(leaf), encoder_(make_encoder(leaf, settings)) {}

LAKEKIT_INLINE Status ColumnWriter::add(const Column& top, size_t start, size_t rows, Scratch& scratch) {
  while (rows > 0) {
    const bool full = page_rows_ >= settings_.page_rows || levels_.byte_size() >= settings_.page_bytes;
    if (page_rows_ > 0 && (full || encoder_->page_full())) LAKEKIT_CHECK(finish_page(false, scratch));
    size_t step = std::min({rows, settings_.page_rows - page_rows_, default_batch_rows});
    while (step > 1 && leaf_bytes(leaf_, top, start, step, encoder_->expands()) > settings_.page_bytes / 2) step /= 2;
    LAKEKIT_TRY(const Values values, levels_.add(top, start, step, scratch));
    if (values.count > 0) LAKEKIT_CHECK(encoder_->add(values, scratch));
    page_rows_ += step;
    start += step;
    rows -= step;
  }
  return {};
}

/// The page as it goes into the file. `levels` are left uncompressed.
inline Result<Buffer> ColumnWriter::pack_page(pq::PageHeader& header, Bytes levels, Bytes body, Scratch& scratch) {
  const size_t size = levels.size() + body.size();
  if (size > INT32_MAX - INT32_MAX / 4) {
    return fail(Errc::unsupported, "column ", quote_path(leaf_), " has a row too large for a Parquet page");
  }
  header.is_compressed = settings_.compression != Compression::none;
  if (header.is_compressed) {
    const bool text = leaf_.physical == pq::Physical::byte_array && header.encoding != pq::Encoding::rle_dictionary;
    LAKEKIT_CHECK(compressor_.compress(settings_, header, body, text, scratch));
    body = scratch.compressed.bytes();
  }
  header.uncompressed_size = static_cast<int32_t>(size);
  header.compressed_size = static_cast<int32_t>(levels.size() + body.size());
  header.crc = crc32(body, crc32(levels));
  std::string encoded;
  pq::encode_page_header(header, encoded);

  Buffer page;
  LAKEKIT_CHECK(page.reserve(encoded.size() + levels.size() + body.size()));
  for (const Bytes part : {as_bytes(encoded), levels, body}) LAKEKIT_CHECK(page.append(part));
  chunk_->metadata.uncompressed_size += static_cast<int64_t>(encoded.size() + size);
  chunk_->metadata.compressed_size += static_cast<int64_t>(page.size());
  count_page(chunk_->metadata, header);
  recycle(scratch.compressed);
  return page;
}

inline pq::Statistics ColumnWriter::statistics_of(const Bounds& bounds) const {
  return to_statistics(bounds, leaf_.order, leaf_.physical, leaf_.type.id() == TypeId::string);
}

inline void ColumnWriter::index_page(const Bounds& bounds, size_t count) {
  pq::Statistics statistics = statistics_of(bounds);
  const bool all_null = bounds.null_count == count;
  chunk_->indexed = chunk_->indexed && leaf_.order != Order::none && (all_null || statistics.min);
  pq::ColumnIndex& index = chunk_->index;
  index.null_pages.push_back(all_null);
  index.min_values.push_back(std::move(statistics.min).value_or(""));
  index.max_values.push_back(std::move(statistics.max).value_or(""));
  index.null_counts.push_back(statistics.null_count);
  if (leaf_.order == Order::real) index.nan_counts.push_back(statistics.nan_count);
}

inline Status ColumnWriter::finish_page(bool last, Scratch& scratch) {
  pq::PageHeader header;
  header.type = settings_.data_page_v2 ? pq::PageType::data_v2 : pq::PageType::data;
  header.num_rows = static_cast<int32_t>(page_rows_);
  Bounds bounds;
  bounds.null_count = levels_.nulls();
  gathered_bytes_ += levels_.byte_size() + encoder_->page_bytes();

  scratch.page.truncate(0);
  LAKEKIT_CHECK(levels_.finish(header, scratch.page));
  const size_t uncompressed = settings_.data_page_v2 ? scratch.page.size() : 0;
  LAKEKIT_TRY(header.encoding, encoder_->finish_page(last, scratch.page, bounds, scratch));
  const Bytes encoded = scratch.page.bytes();
  LAKEKIT_TRY(Buffer page, pack_page(header, encoded.first(uncompressed), encoded.subspan(uncompressed), scratch));
  encoded_bytes_ += encoded.size();
  stored_bytes_ += page.size();
  recycle(scratch.page);

  if (settings_.page_index) {
    chunk_->locations.push_back({0, static_cast<int32_t>(page.size()), static_cast<int64_t>(chunk_rows_)});
    index_page(bounds, static_cast<size_t>(header.num_values));
  }
  chunk_->pages.push_back(std::move(page));
  chunk_->metadata.num_values += header.num_values;
  chunk_bounds_.merge(bounds, leaf_.order);
  chunk_rows_ += std::exchange(page_rows_, 0);
  return {};
}

LAKEKIT_INLINE Result<std::unique_ptr<Chunk>> ColumnWriter::finish_chunk(Scratch& scratch) {
  LAKEKIT_CHECK(finish_page(true, scratch));
  compressor_.expect_change();
  if (const DictionaryPage dictionary = encoder_->dictionary(); dictionary.entries > 0) {
    pq::PageHeader header;
    header.type = pq::PageType::dictionary;
    header.num_values = static_cast<int32_t>(dictionary.entries);
    LAKEKIT_TRY(chunk_->dictionary_page, pack_page(header, {}, dictionary.plain, scratch));
    compressor_.expect_change();
  }
  LAKEKIT_TRY(chunk_->bloom_filter, encoder_->finish_bloom_filter());
  encoder_->start_chunk();

  pq::ColumnChunk& metadata = chunk_->metadata;
  metadata.physical = leaf_.physical;
  metadata.codec = static_cast<pq::Codec>(settings_.compression);
  metadata.encodings |= pq::bit_of(pq::Encoding::rle);
  if (settings_.statistics) metadata.statistics = statistics_of(chunk_bounds_);
  chunk_->indexed = chunk_->indexed && settings_.page_index && settings_.statistics;
  if (chunk_->indexed) chunk_->index.boundary_order = boundary_order(chunk_->index, leaf_.order);
  file_bounds_.merge(std::exchange(chunk_bounds_, {}), leaf_.order);
  chunk_rows_ = 0;
  return std::exchange(chunk_, std::make_unique<Chunk>());
}

LAKEKIT_INLINE size_t ColumnWriter::held_bytes() const {
  // An entry of a dictionary also takes room in its hash table.
  const DictionaryPage dictionary = encoder_->dictionary();
  return static_cast<size_t>(chunk_->metadata.compressed_size) + levels_.byte_size() + encoder_->page_bytes() +
         dictionary.plain.size() + dictionary.entries * 32 + encoder_->bloom_bytes();
}

LAKEKIT_INLINE uint64_t ColumnWriter::size_estimate() const {
  const double ratio = gathered_bytes_ == 0 ? 0.4 : double(stored_bytes_) / double(gathered_bytes_);
  const auto open_page = static_cast<double>(levels_.byte_size() + encoder_->page_bytes());
  return static_cast<uint64_t>(chunk_->metadata.compressed_size) + static_cast<uint64_t>(open_page * ratio) +
         encoder_->dictionary().plain.size() / 2 + encoder_->bloom_bytes() / 4;
}

LAKEKIT_INLINE void ColumnWriter::summarize(ParquetColumnSummary& summary) const {
  const auto set = [&](Value& value, const Buffer& bound) {
    value = file_bounds_.known ? bound_value(leaf_, bound.text()) : Value::null(leaf_.type);
  };
  summary.path = std::vector<std::string>(leaf_.names);
  summary.repeated = leaf_.max_repetition > 0;
  set(summary.min, file_bounds_.min);
  set(summary.max, file_bounds_.max);
  summary.null_count = file_bounds_.null_count;
  summary.nan_count = file_bounds_.nan_count;
}

}  // namespace lakekit::detail::pq_write
