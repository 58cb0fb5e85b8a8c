// Writing data files whose row groups are copied, encoded anew, or some of each.
#pragma once

#include <algorithm>
#include <map>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/write/splice/chunk_copy.hpp"
#include "lakekit/detail/write/splice/splicer.hpp"

namespace lakekit::detail::writing {

/// The most that the new chunks of a row group may take together, since they are held until it ends.
inline constexpr size_t max_encoded_bytes = 256 << 20;

/// Calls `visit(first_element, first_leaf)` for each top-level column of a Parquet schema, and once for its end.
template <class Visit>
void for_each_top_column(std::span<const pq::SchemaElement> elements, Visit&& visit) {
  size_t leaves = 0;
  int64_t below = 0;  // the elements that the current column still lacks
  for (size_t element = 1; element < elements.size(); ++element) {
    if (below <= 0) {
      visit(element, leaves);
      below = 1;
    }
    below += (elements[element].physical ? 0 : int64_t{elements[element].num_children}) - 1;
    leaves += elements[element].physical.has_value();
  }
  visit(elements.size(), leaves);
}

inline bool same_element(const pq::SchemaElement& a, const pq::SchemaElement& b) {
  const pq::LogicalType& x = a.logical;
  const pq::LogicalType& y = b.logical;
  return a.name == b.name && a.field_id == b.field_id && a.repetition == b.repetition && a.physical == b.physical &&
         a.type_length == b.type_length && a.num_children == b.num_children && x.kind == y.kind &&
         x.precision == y.precision && x.scale == y.scale && x.unit == y.unit && x.utc == y.utc &&
         x.bit_width == y.bit_width && x.is_signed == y.is_signed;
}

inline Status Splicer::lay_out() {
  if (!places_.empty()) return {};
  LAKEKIT_TRY(layout_, pq_write::lay_out(maker_.file_schema(), maker_.parquet_options()));
  for_each_top_column(layout_.elements, [&](size_t element, size_t leaf) { places_.push_back({element, leaf}); });
  return {};
}

/// Any difference, such as a widened type, a new field or another id, changes what the pages would mean.
inline Splicer::Matches Splicer::match_columns(const pq_read::File& file) const {
  const std::span<const pq::SchemaElement> theirs = file.metadata().schema;
  Matches matches(places_.size() - 1);
  std::map<std::string_view, Place> by_name;
  bool unambiguous = true;
  for_each_top_column(theirs, [&](size_t element, size_t leaf) {
    unambiguous &= element == theirs.size() ? leaf == file.tree().leaves.size()
                                            : by_name.emplace(theirs[element].name, Place{element, leaf}).second;
  });
  for (size_t column = 0; unambiguous && column < matches.size(); ++column) {
    const size_t first = places_[column].first_element;
    const auto ours = std::span(layout_.elements).subspan(first, places_[column + 1].first_element - first);
    const auto found = by_name.find(ours[0].name);
    if (found == by_name.end()) continue;
    const auto stored = theirs.subspan(found->second.first_element);
    if (stored.size() >= ours.size() && std::equal(ours.begin(), ours.end(), stored.begin(), same_element)) {
      matches[column] = found->second.first_leaf;
    }
  }
  return matches;
}

LAKEKIT_INLINE bool Splicer::is_small(uint64_t rows, uint64_t bytes) const {
  const ParquetWriteOptions& options = maker_.parquet_options();
  return rows < options.row_group_rows / 4 && bytes < options.row_group_bytes / 8;
}

inline bool copies_any(std::span<const std::optional<size_t>> copies) {
  return std::any_of(copies.begin(), copies.end(), [](const auto& leaf) { return leaf.has_value(); });
}

inline Result<Splicer::Matches> Splicer::choose_copies(const SourceFile& source, size_t group, Matches matches,
                                                       const Rewriting& rewriting) {
  const uint64_t bytes = source.group_bytes(group);
  if (source.loses_rows(group) || bytes / 2 > maker_.target_size() ||
      (rewriting.merges_small_groups && is_small(source.parquet().group_rows(group), bytes))) {
    return Matches();
  }
  const std::span<const size_t> fields = maker_.stored_fields();
  const Compression compression = maker_.parquet_options().compression;
  for (size_t column = 0; column < matches.size(); ++column) {
    const size_t first = places_[column].first_leaf;
    for (size_t leaf = first; matches[column] && leaf < places_[column + 1].first_leaf; ++leaf) {
      const pq_read::ChunkId id = {group, *matches[column] + leaf - first};
      if (!can_copy(source.parquet(), id, layout_.leaves[leaf], compression)) matches[column].reset();
    }
  }
  if (!rewriting.changed_columns || !copies_any(matches)) return matches;
  LAKEKIT_TRY(const std::vector<size_t> changed, rewriting.changed_columns(group));
  for (size_t column = 0; column < matches.size(); ++column) {
    if (std::binary_search(changed.begin(), changed.end(), fields[column])) matches[column].reset();
  }
  return matches;
}

/// Encodes the columns that are not copied. False if they do not fit in memory as one row group.
inline Result<bool> Splicer::encode(size_t group, uint64_t rows, const Matches& copies, const ReadGroups& read,
                                    pq_write::LooseGroup& encoded) {
  ParquetWriteOptions options = maker_.parquet_options();
  options.row_group_rows = SIZE_MAX;
  options.row_group_bytes = max_encoded_bytes;
  options.bloom_filters.clear();
  std::vector<size_t> in_file;
  std::vector<size_t> in_table;
  std::vector<Field> fields;
  for (size_t column = 0; column < copies.size(); ++column) {
    if (copies[column]) continue;
    in_file.push_back(column);
    in_table.push_back(maker_.stored_fields()[column]);
    fields.push_back(maker_.file_schema()[column]);
    if (layout_.leaves[places_[column].first_leaf].bloom_filter) options.bloom_filters.push_back(fields.back().name);
  }
  if (fields.empty()) return true;
  const auto nowhere = [](Bytes) { return Status(); };
  LAKEKIT_TRY(const auto writer, pq_write::FileWriter::create(nowhere, std::move(fields), options, maker_.workers()));
  writer->divert_to(encoded);
  const auto ended_early = [&] { return encoded.rows != 0 && encoded.rows != rows; };
  const Status written = read(group, group + 1, in_table, [&](const Batch& batch, std::span<const uint64_t>) -> Status {
    LAKEKIT_CHECK(writer->write(project(maker_.stored_columns(batch), in_file), 0, batch.rows));
    return ended_early() ? fail(Errc::out_of_memory, "the row group is too large") : Status();
  });
  if (ended_early()) return false;
  LAKEKIT_CHECK(written);
  LAKEKIT_CHECK(writer->end_row_group());
  return encoded.rows == rows;
}

inline Status Splicer::splice(const SourceFile& source, size_t group, const Matches& copies,
                              pq_write::LooseGroup& encoded) {
  LAKEKIT_CHECK(start_file());
  LAKEKIT_CHECK(open_.writer->end_row_group());
  pq_write::FileOutput& output = open_.writer->output();
  const uint64_t start = output.size();
  tallies_.resize(layout_.leaves.size());
  std::vector<std::unique_ptr<pq_write::Chunk>> chunks(layout_.leaves.size());
  auto next_encoded = encoded.chunks.begin();
  for (size_t leaf = 0, column = 0; leaf < chunks.size(); ++leaf) {
    column += leaf == places_[column + 1].first_leaf;
    if (copies[column]) {
      const pq_read::ChunkId id = {group, *copies[column] + leaf - places_[column].first_leaf};
      LAKEKIT_TRY(chunks[leaf], copy_chunk(source.parquet(), id, output));
    } else {
      chunks[leaf] = std::move(*next_encoded++);
      LAKEKIT_CHECK(output.send_pages(*chunks[leaf]));
    }
    const pq::Statistics& known = chunks[leaf]->metadata.statistics;
    pq_write::Bounds bounds = {.null_count = static_cast<uint64_t>(known.null_count),
                               .nan_count = static_cast<uint64_t>(std::max<int64_t>(known.nan_count, 0))};
    if (known.min && known.max) LAKEKIT_CHECK(bounds.set(*known.min, *known.max));
    tallies_[leaf].bounds.merge(bounds, layout_.leaves[leaf].order);
    tallies_[leaf].bounded &= bounds.known || known.null_count == chunks[leaf]->metadata.num_values;
  }
  const uint64_t rows = source.parquet().group_rows(group);
  LAKEKIT_CHECK(output.add_row_group(chunks, rows));
  spliced_rows_ += rows;
  spliced_bytes_ += output.size() - start;
  LAKEKIT_CHECK(output.send());
  return close_if_full();
}

LAKEKIT_INLINE Status Splicer::add(const SourceFile& source, const Rewriting& rewriting) {
  const ReadGroups unchanged = [&](size_t first, size_t end, std::span<const size_t> columns, const TakeRows& take) {
    return source.read(source.rows_of(first, end), columns, take);
  };
  const ReadGroups& read = rewriting.read ? rewriting.read : unchanged;
  size_t written = 0;  // row groups
  const auto decode_up_to = [&](size_t end) {
    if (written == end) return Status();
    return read(std::exchange(written, end), end, maker_.stored_fields(),
                [&](const Batch& rows, std::span<const uint64_t>) { return write(rows); });
  };
  LAKEKIT_CHECK(lay_out());
  const Matches matches = match_columns(source.parquet());
  for (size_t group = 0; source.parquet().sealed() && group < source.groups(); ++group) {
    LAKEKIT_TRY(const Matches copies, choose_copies(source, group, matches, rewriting));
    if (!copies_any(copies)) continue;
    LAKEKIT_CHECK(decode_up_to(group));
    // A row group that is still open would take the memory that the next one needs.
    if (open_.writer) LAKEKIT_CHECK(open_.writer->end_row_group());
    pq_write::LooseGroup encoded;
    LAKEKIT_TRY(const bool fits, encode(group, source.parquet().group_rows(group), copies, read, encoded));
    if (!fits) continue;
    LAKEKIT_CHECK(splice(source, group, copies, encoded));
    written = group + 1;
  }
  return decode_up_to(source.groups());
}

inline Status Splicer::start_file() {
  if (open_.writer) return {};
  LAKEKIT_TRY(open_, maker_.start(partition_));
  return {};
}

inline Status Splicer::close_if_full() {
  return open_.writer->size_estimate() + spliced_bytes_ >= maker_.target_size() ? close() : Status();
}

LAKEKIT_INLINE Status Splicer::write(const Batch& rows) {
  const Batch stored = maker_.stored_columns(rows);
  const size_t step = rows_within(stored, static_cast<size_t>(std::min<uint64_t>(maker_.target_size() / 8, 8 << 20)));
  for (size_t row = 0; row < stored.rows; row += step) {
    LAKEKIT_CHECK(start_file());
    LAKEKIT_CHECK(open_.writer->write(stored, row, std::min(step, stored.rows - row)));
    LAKEKIT_CHECK(close_if_full());
  }
  return {};
}

LAKEKIT_INLINE Status Splicer::close() {
  if (!open_.writer) return {};
  const delta::OpenFile ending = std::exchange(open_, {});
  LAKEKIT_TRY(ParquetFileSummary summary, ending.writer->finish());
  summary.rows += std::exchange(spliced_rows_, 0);
  for (size_t leaf = 0; leaf < tallies_.size(); ++leaf) {
    const auto& [bounds, bounded] = tallies_[leaf];
    ParquetColumnSummary& column = summary.columns[leaf];
    column.null_count += bounds.null_count;
    column.nan_count += bounds.nan_count;
    if (!bounded) column.min = column.max = Value::null(layout_.leaves[leaf].type);
    if (!bounded || !bounds.known) continue;
    Value min = pq_write::bound_value(layout_.leaves[leaf], bounds.min.text());
    Value max = pq_write::bound_value(layout_.leaves[leaf], bounds.max.text());
    if (column.min.is_null() || compare(min, column.min) < 0) column.min = std::move(min);
    if (column.max.is_null() || compare(max, column.max) > 0) column.max = std::move(max);
  }
  tallies_.clear();
  spliced_bytes_ = 0;
  return maker_.record(partition_, ending, summary);
}

}  // namespace lakekit::detail::writing
