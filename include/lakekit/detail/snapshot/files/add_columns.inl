// `add` actions as columns, and the chunk that holds them so.
#pragma once

#include "lakekit/api/codec/compression.hpp"
#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"
#include "lakekit/detail/snapshot/files/file_list.hpp"

namespace lakekit::detail::snapshot {

struct VectorField {
  enum : size_t { storage_type, path_or_inline, offset, size_in_bytes, cardinality };
};

LAKEKIT_INLINE const Type& add_type() {
  static const Type type = *Type::parse(
      "struct<path: string, partitionValues: map<string, string>, size: bigint, modificationTime: bigint, "
      "dataChange: boolean, stats: string, tags: map<string, string>, deletionVector: struct<storageType: string, "
      "pathOrInlineDv: string, offset: int, sizeInBytes: int, cardinality: bigint>, baseRowId: bigint, "
      "defaultRowCommitVersion: bigint, clusteringProvider: string>");
  return type;
}

inline void append_text_or_null(ColumnBuilder& column, std::string_view text) {
  text.empty() ? column.append_nulls() : column.append_bytes(text);
}

template <class T>
void append_optional(ColumnBuilder& column, const std::optional<T>& number) {
  number ? column.append_number(*number) : column.append_nulls();
}

inline void append_map(ColumnBuilder& column, const delta::StringMap& map) {
  ColumnBuilder& entries = column.child(0);
  for (const auto& [key, value] : map) {
    entries.child(0).append_bytes(key);
    value ? entries.child(1).append_bytes(*value) : entries.child(1).append_nulls();
    entries.close_nested();
  }
  column.close_nested();
}

inline void append_vector(ColumnBuilder& column, const delta::DeletionVector& vector) {
  column.child(VectorField::storage_type).append_bytes({&vector.storage_type, 1});
  column.child(VectorField::path_or_inline).append_bytes(vector.path_or_inline);
  append_optional(column.child(VectorField::offset), vector.offset);
  column.child(VectorField::size_in_bytes).append_number(vector.size_in_bytes);
  column.child(VectorField::cardinality).append_number(vector.cardinality);
  column.close_nested();
}

LAKEKIT_INLINE void append_add(ColumnBuilder& adds, const delta::AddFile& add) {
  adds.child(AddField::path).append_bytes(add.path);
  append_map(adds.child(AddField::partition_values), add.partition_values);
  adds.child(AddField::size).append_number(add.size);
  adds.child(AddField::modification_time).append_number(add.modification_time);
  adds.child(AddField::data_change).append_bool(add.data_change);
  append_text_or_null(adds.child(AddField::stats), add.stats);
  ColumnBuilder& tags = adds.child(AddField::tags);
  add.tags.empty() ? tags.append_nulls() : append_map(tags, add.tags);
  ColumnBuilder& vector = adds.child(AddField::deletion_vector);
  add.deletion_vector ? append_vector(vector, *add.deletion_vector) : vector.append_nulls();
  append_optional(adds.child(AddField::base_row_id), add.base_row_id);
  append_optional(adds.child(AddField::default_row_commit_version), add.default_row_commit_version);
  append_text_or_null(adds.child(AddField::clustering_provider), add.clustering_provider);
  adds.close_nested();
}

LAKEKIT_INLINE Result<Column> adds_to_column(std::span<const delta::AddFile> adds) {
  ColumnBuilder column(add_type());
  for (const delta::AddFile& add : adds) append_add(column, add);
  return column.finish();
}

inline std::string_view text_at(const Column& column, size_t row) {
  return column.is_null(row) ? std::string_view() : column.bytes_at(row);
}

template <class T>
std::optional<T> number_at(const Column& column, size_t row) {
  return column.is_null(row) ? std::nullopt : std::optional(column.values.as<T>()[row]);
}

/// The rows of a map's entries, from `first` to before `second`.
inline std::pair<size_t, size_t> entries_at(const Column& map, size_t row) {
  if (map.is_null(row)) return {0, 0};
  return {map.offsets.as<int32_t>()[row], map.offsets.as<int32_t>()[row + 1]};
}

inline delta::StringMap map_at(const Column& map, size_t row) {
  const std::vector<Column>& entries = map.children[0].children;
  delta::StringMap pairs;
  for (auto [at, end] = entries_at(map, row); at < end; ++at) {
    pairs.emplace_back(text_at(entries[0], at), std::nullopt);
    if (!entries[1].is_null(at)) pairs.back().second = entries[1].bytes_at(at);
  }
  return pairs;
}

inline std::string_view map_value(const Column& map, size_t row, std::string_view key) {
  const std::vector<Column>& entries = map.children[0].children;
  for (auto [at, end] = entries_at(map, row); at < end; ++at) {
    const std::string_view name = text_at(entries[0], at);
    if (name == key || equals_ignoring_case(name, key)) return text_at(entries[1], at);
  }
  return {};
}

LAKEKIT_INLINE std::optional<delta::DeletionVector> vector_at(const Column& adds, size_t row) {
  const Column& column = adds.children[AddField::deletion_vector];
  if (column.is_null(row)) return std::nullopt;
  const std::vector<Column>& fields = column.children;
  const std::string_view type = text_at(fields[VectorField::storage_type], row);
  if (type.empty()) return std::nullopt;  // how some writers spell "none"
  return delta::DeletionVector{type[0], std::string(text_at(fields[VectorField::path_or_inline], row)),
                               number_at<int32_t>(fields[VectorField::offset], row),
                               number_at<int32_t>(fields[VectorField::size_in_bytes], row).value_or(0),
                               number_at<int64_t>(fields[VectorField::cardinality], row).value_or(0)};
}

LAKEKIT_INLINE delta::AddFile add_at(const Column& adds, size_t row) {
  const std::vector<Column>& fields = adds.children;
  const Column& data_change = fields[AddField::data_change];
  delta::AddFile add;
  add.path = text_at(fields[AddField::path], row);
  add.partition_values = map_at(fields[AddField::partition_values], row);
  add.size = number_at<int64_t>(fields[AddField::size], row).value_or(0);
  add.modification_time = number_at<int64_t>(fields[AddField::modification_time], row).value_or(0);
  add.data_change = !data_change.is_null(row) && get_bit(data_change.values.data(), row);
  add.stats = text_at(fields[AddField::stats], row);
  add.tags = map_at(fields[AddField::tags], row);
  add.deletion_vector = vector_at(adds, row);
  add.base_row_id = number_at<int64_t>(fields[AddField::base_row_id], row);
  add.default_row_commit_version = number_at<int64_t>(fields[AddField::default_row_commit_version], row);
  add.clustering_provider = text_at(fields[AddField::clustering_provider], row);
  return add;
}

LAKEKIT_INLINE void count_file(delta::FileTotals& totals, const Column& adds, size_t row, int sign) {
  const auto step = static_cast<uint64_t>(sign);
  totals.files += step;
  totals.bytes += step * static_cast<uint64_t>(number_at<int64_t>(adds.children[AddField::size], row).value_or(0));
  if (const std::optional<delta::DeletionVector> vector = vector_at(adds, row)) {
    totals.deletion_vectors += step;
    totals.deleted_rows += step * static_cast<uint64_t>(vector->cardinality);
  }
}

LAKEKIT_INLINE Result<Column> FileChunk::paths() const {
  LAKEKIT_TRY(const Column adds, all_adds());
  return adds.children[AddField::path];
}

LAKEKIT_INLINE Result<Column> FileChunk::brief_field(size_t field) const {
  LAKEKIT_TRY(const Column adds, all_adds());
  return adds.children[field];
}

LAKEKIT_INLINE Result<Column> FileChunk::record_counts() const {
  LAKEKIT_TRY(const Column adds, all_adds());
  return parse_record_counts(adds.children[AddField::stats]);
}

LAKEKIT_INLINE Result<ColumnStatistics> FileChunk::statistics(const delta::StatisticsLeaf& leaf) const {
  LAKEKIT_TRY(const Column adds, all_adds());
  return parse_statistics(adds.children[AddField::stats], leaf);
}

LAKEKIT_INLINE Result<Column> parse_partition_column(const Column& maps, const Field& field) {
  ColumnBuilder values(field.type);
  std::string_view last_text;
  Value last = Value::null(field.type);
  for (size_t row = 0; row < maps.length; ++row) {
    const std::string_view text = map_value(maps, row, field.name);
    if (text != last_text) {
      LAKEKIT_TRY(last, delta::parse_partition_value(text, field.type));
      last_text = text;
    }
    values.append_value(last);
  }
  return values.finish();
}

LAKEKIT_INLINE Result<Column> FileChunk::partition_values(const Field& field) const {
  LAKEKIT_TRY(const Column adds, all_adds());
  return parse_partition_column(adds.children[AddField::partition_values], field);
}

class ColumnChunk final : public FileChunk {
 public:
  ColumnChunk(Column adds, bool packed) : adds_(std::move(adds)) {
    for (size_t row = 0; row < adds_.length; ++row) count_file(totals_, adds_, row);
    if (packed) (void)pack_statistics();  // failing that, they stay as they are
  }

  delta::FileTotals totals() const override { return totals_; }
  Result<Column> paths() const override { return adds_.children[AddField::path]; }
  Result<Column> partition_values(const Field& field) const override {
    return parse_partition_column(adds_.children[AddField::partition_values], field);
  }

  Result<Column> adds(std::span<const uint32_t> rows) const override {
    LAKEKIT_TRY(Column all, all_adds());
    return rows.size() == all.length ? all : take(all, rows);
  }

  Result<Column> all_adds() const override {
    Column all = adds_;
    if (packed_.empty()) return all;
    Buffer& text = all.children[AddField::stats].values;
    LAKEKIT_TRY(text, Buffer::allocate(text_size_));
    LAKEKIT_CHECK(Decompressor().decompress(default_compression, packed_.bytes(), {text.data(), text.size()}));
    return all;
  }

 private:
  Status pack_statistics() {
    Column& stats = adds_.children[AddField::stats];
    if (stats.dictionary || stats.values.empty()) return {};
    Buffer roomy;
    LAKEKIT_CHECK(Compressor().compress(default_compression, 0, stats.values.bytes(), roomy));
    LAKEKIT_TRY(packed_, Buffer::copy_of(roomy.bytes()));
    text_size_ = std::exchange(stats.values, {}).size();
    return {};
  }

  Column adds_;
  delta::FileTotals totals_;
  Buffer packed_;  // if not empty, the text of the statistics, which `adds_` then lacks
  size_t text_size_ = 0;
};

LAKEKIT_INLINE std::shared_ptr<const FileChunk> make_chunk(Column adds) {
  const std::shared_ptr<MemoryBudget> budget = BudgetScope::current();
  const bool short_of_memory = budget && budget->used() > budget->limit() / 16 && adds.length >= 256;
  return std::make_shared<ColumnChunk>(std::move(adds), short_of_memory);
}

}  // namespace lakekit::detail::snapshot
