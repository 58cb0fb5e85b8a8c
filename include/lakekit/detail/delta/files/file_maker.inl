// Making one data file of a table after another.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/files/file_maker.hpp"
#include "lakekit/detail/delta/log/clustering.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"

namespace lakekit::detail::delta {

LAKEKIT_INLINE Compression compression_of(const Definition& table) {
  const auto property = table.metadata.configuration.find("delta.parquet.compression.codec");
  if (property == table.metadata.configuration.end()) return default_compression;
  const Result<Compression> named = parse_compression(property->second);
  return named ? *named : default_compression;
}

/// False if files cannot leave out the void parts of `type`, since nothing would be left of a struct, list or map.
inline bool can_omit_voids(const Type& type, bool is_map_entry = false) {
  size_t voids = 0;
  for (const Field& field : type.fields()) {
    voids += field.type.id() == TypeId::null;
    if (!can_omit_voids(field.type, type.id() == TypeId::map)) return false;
  }
  return voids == 0 || (voids < type.fields().size() && !is_map_entry);
}

/// Files hold no void fields. A variant is a plain struct there, since Spark 4.0 cannot open a file with Parquet's
/// variant annotation, and the table's schema says as much without it.
inline Field as_stored(Field field) {
  if (!field.type.is_nested()) return field;
  std::vector<Field> children;
  for (const Field& child : field.type.fields()) {
    if (child.type.id() != TypeId::null) children.push_back(as_stored(child));
  }
  field.type = field.type.id() == TypeId::variant ? Type::structure(std::move(children))
                                                  : field.type.with_fields(std::move(children));
  return field;
}

/// True if the column had void fields.
inline bool drop_voids(Column& column) {
  bool dropped =
      std::erase_if(column.children, [](const Column& child) { return child.type.id() == TypeId::null; }) > 0;
  for (Column& child : column.children) dropped |= drop_voids(child);
  if (dropped) column.type = as_stored({.type = column.type}).type;
  return dropped;
}

LAKEKIT_INLINE uint64_t target_file_size(const Definition& table, uint64_t given) {
  return given != 0 ? given : table.settings.target_file_size.value_or(uint64_t{256} << 20);
}

LAKEKIT_INLINE FileMaker::FileMaker(const LogHead& table, const FileOptions& options, size_t row_group_bytes)
    : location_(table.location),
      table_(table.definition),
      options_(options),
      target_size_(target_file_size(*table.definition, options.target_file_size)),
      last_commit_time_(table.timestamp),
      workers_(std::make_shared<pq_write::Workers>(options.resources)) {
  choose_columns();
  parquet_.compression = options.compression ? *options.compression : compression_of(*table_);
  // The writer measures itself several times in a row group, and so several times in a small file.
  const uint64_t near_target = 2 * std::clamp<uint64_t>(target_size_, 32 << 10, parquet_.row_group_bytes / 2);
  parquet_.row_group_bytes = std::min({row_group_bytes, options.row_group_bytes, static_cast<size_t>(near_target)});
  if (options.change_data) return;
  statistics_leaves_ = statistics_leaves(*table_, clustering_columns(table));
  for (const std::string& name : table_->settings.key) {
    const std::optional<size_t> field = table_->schema.find(name);
    if (field && !table_->is_partition_field(*field)) parquet_.bloom_filters.push_back(table_->physical[*field].name);
  }
}

LAKEKIT_INLINE FileMaker::~FileMaker() {
  for (const std::string& path : owned_paths_) static_cast<void>(location_.storage->remove(path));
}

inline void FileMaker::choose_columns() {
  const auto& features = table_->protocol.writer_features;
  const bool with_partitions = std::count(features.begin(), features.end(), "materializePartitionColumns") > 0;
  std::vector<Field> fields;
  for (size_t index = 0; index < table_->physical.size(); ++index) {
    const Field& field = table_->physical[index];
    if (field.type.id() == TypeId::null || (table_->is_partition_field(index) && !with_partitions)) continue;
    if (!can_omit_voids(field.type)) {
      refusal_ =
          fail(Errc::unsupported, location_.path, ": no file can hold column ", quote(table_->schema[index].name),
               ", as it has a list, map or struct of void; drop it, or overwrite the schema");
      continue;
    }
    stored_fields_.push_back(index);
    fields.push_back(as_stored(field));
  }
  if (options_.change_data) {
    stored_fields_.push_back(table_->physical.size());
    fields.push_back({"_change_type", TypeId::string});
  }
  file_schema_ = std::move(fields);
}

LAKEKIT_INLINE Batch FileMaker::stored_columns(const Batch& rows) const {
  Batch stored{.schema = file_schema_, .rows = rows.rows};
  stored.columns.reserve(stored_fields_.size());
  for (const size_t field : stored_fields_) drop_voids(stored.columns.emplace_back(rows.columns[field]));
  return stored;
}

LAKEKIT_INLINE Result<OpenFile> FileMaker::start(const StringMap& partition) {
  if (!refusal_) return refusal_.error();
  OpenFile open;
  const bool compressed = parquet_.compression != Compression::none;
  open.relative_path =
      concat(options_.change_data ? "_change_data/" : "", partition_folder(partition),
             options_.change_data ? "cdc" : "part", "-00000-", Uuid::random().to_string(), "-c000.",
             compressed ? compression_name(parquet_.compression) : "", compressed ? "." : "", "parquet");
  LAKEKIT_TRY(open.file,
              location_.storage->create(location_.file(open.relative_path), Placement::unique, options_.durability));
  ParquetWriter::Sink sink = [file = open.file.get()](Bytes bytes) { return file->append(bytes); };
  LAKEKIT_TRY(open.writer, pq_write::FileWriter::create(std::move(sink), file_schema_, parquet_, workers_));
  return open;
}

LAKEKIT_INLINE Status FileMaker::write(const Batch& stored, const StringMap& partition, OpenFile& open) {
  const size_t step = rows_within(stored, static_cast<size_t>(std::min<uint64_t>(target_size_ / 8, 8 << 20)));
  for (size_t row = 0; row < stored.rows; row += step) {
    if (!open.writer) {
      LAKEKIT_TRY(open, start(partition));
    }
    LAKEKIT_CHECK(open.writer->write(stored, row, std::min(step, stored.rows - row)));
    if (open.writer->size_estimate() >= target_size_) LAKEKIT_CHECK(close(partition, open));
  }
  return {};
}

inline std::string FileMaker::statistics_of(const ParquetFileSummary& summary) const {
  std::vector<LeafSummary> leaves(statistics_leaves_.size());
  auto from = summary.columns.begin();
  for (size_t index = 0; index < leaves.size(); ++index) {
    // Both lists are in schema order. A list, a map or a variant is no leaf of the file, and gets nothing.
    const auto column = std::find_if(from, summary.columns.end(), [&](const ParquetColumnSummary& candidate) {
      return candidate.path == statistics_leaves_[index].names;
    });
    if (column == summary.columns.end()) continue;
    leaves[index] = {column->min, column->max, static_cast<int64_t>(column->null_count), column->nan_count > 0};
    from = column;
  }
  return statistics_to_json(static_cast<int64_t>(summary.rows), statistics_leaves_, leaves);
}

LAKEKIT_INLINE Status FileMaker::close(const StringMap& partition, OpenFile& open) {
  if (!open.writer) return {};
  const OpenFile ending = std::exchange(open, {});
  LAKEKIT_TRY(const ParquetFileSummary summary, ending.writer->finish());
  return record(partition, ending, summary);
}

LAKEKIT_INLINE Status FileMaker::record(const StringMap& partition, const OpenFile& finished,
                                        const ParquetFileSummary& summary) {
  owned_paths_.push_back(location_.file(finished.relative_path));  // a failed close may still leave it there
  LAKEKIT_CHECK(finished.file->close());
  AddFile& add = closed_.emplace_back();
  add.path = encode_path(finished.relative_path);
  add.partition_values = StringMap(partition);
  add.size = static_cast<int64_t>(summary.bytes);
  add.data_change = options_.data_change;
  add.modification_time = to_millis(location_.storage->now());
  constexpr int64_t clock_slack = 60'000;
  if (table_->settings.upkeep.enabled && add.modification_time + clock_slack < last_commit_time_) {
    add.tags.emplace_back(clock_tag, concat(last_commit_time_));
  }
  if (!options_.change_data) add.stats = statistics_of(summary);
  return {};
}

LAKEKIT_INLINE std::vector<AddFile> FileMaker::hand_over() {
  owned_paths_.clear();
  return std::exchange(closed_, {});
}

}  // namespace lakekit::detail::delta
