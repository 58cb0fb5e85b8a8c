// Writing the base files of one commit.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/ops/publish/group_writer.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::publishing {

inline constexpr size_t file_name_column = 4;

/// Hudi's writers read a decimal that is stored as an integer as a whole number, and would multiply it by its scale.
inline Type stored_type(const Type& type) {
  if (type.id() == TypeId::decimal) return wide_decimal(type.precision(), type.scale());
  if (!type.is_nested()) return type;
  std::vector<Field> fields(type.fields().begin(), type.fields().end());
  for (Field& field : fields) field.type = stored_type(field.type);
  return type.with_fields(std::move(fields));
}

inline Status convert_for_storing(Column& column, const Type& stored) {
  if (stored.id() == TypeId::decimal) {
    LAKEKIT_TRY(column, cast(column, Type::decimal(38, stored.scale())));
  }
  for (size_t child = 0; child < column.children.size(); ++child) {
    LAKEKIT_CHECK(convert_for_storing(column.children[child], stored.fields()[child].type));
  }
  column.type = stored;
  return {};
}

LAKEKIT_INLINE GroupWriter::GroupWriter(Target& target, const Stamp& write, const Shape& shape,
                                        const syncing::Copier& link, uint64_t file_size)
    : target_(target), write_(write), shape_(shape), link_(link), file_size_(file_size) {
  const Type row = stored_type(shape.file_schema().as_type());
  stored_ = std::vector<Field>(row.fields().begin(), row.fields().end());
}

LAKEKIT_INLINE Status GroupWriter::enter(const std::string& partition) {
  LAKEKIT_CHECK(close());
  partition_ = partition;
  partition_is_marked_ = false;
  return {};
}

LAKEKIT_INLINE Status GroupWriter::send(Bytes bytes) {
  const size_t piece_size = file_paces_itself_ ? 256 << 10 : std::min<uint64_t>(256 << 10, link_.bandwidth / 8 + 1);
  while (!bytes.empty()) {
    if (link_.stop && *link_.stop) return fail(Errc::io, target_.location().path, ": stopped on request");
    const Bytes piece = bytes.first(std::min(piece_size, bytes.size()));
    const Timestamp started = link_.source->now();
    LAKEKIT_CHECK(file_->append(piece));
    if (!file_paces_itself_) link_.pace(piece.size(), started);
    bytes = bytes.subspan(piece.size());
  }
  return {};
}

LAKEKIT_INLINE Status GroupWriter::open(const std::string& id, std::optional<Version> previous) {
  LAKEKIT_CHECK(close());
  if (!std::exchange(partition_is_marked_, true)) LAKEKIT_CHECK(target_.add_partition(partition_, write_));
  files_.push_back(
      {.group = {partition_, id}, .path = join_path(partition_, id + write_.file_suffix()), .previous = previous});
  LAKEKIT_CHECK(target_.add_marker(files_.back(), write_));
  const delta::TableLocation& table = target_.location();
  LAKEKIT_TRY(file_, table.storage->create(table.file(files_.back().path), Placement::unique, Durability::full));
  opened_ = link_.source->now();
  file_paces_itself_ = link_.bandwidth == 0 || file_->limit_rate(link_.bandwidth);
  const auto sink = [this](Bytes bytes) { return send(bytes); };
  LAKEKIT_TRY(writer_, ParquetWriter::create(sink, stored_, {.resources = link_.resources}));
  return {};
}

LAKEKIT_INLINE Status GroupWriter::close() {
  if (!writer_) return {};
  LAKEKIT_TRY(const ParquetFileSummary summary, writer_->finish());
  writer_.reset();
  files_.back().rows = summary.rows;
  files_.back().size = summary.bytes;
  // On an object store the file appears now, which it must not if the write was rolled back meanwhile.
  LAKEKIT_CHECK(target_.check_alone(&write_));
  LAKEKIT_CHECK(std::exchange(file_, nullptr)->close());
  // A file that fits in the socket's buffer leaves at once, whatever the store was asked.
  if (file_paces_itself_) link_.pace(summary.bytes, opened_);
  return {};
}

LAKEKIT_INLINE Status GroupWriter::rewrite(const BaseFile& group, uint64_t dropped) {
  LAKEKIT_CHECK(open(group.id, group.instant));
  files_.back().deletes = dropped;
  return {};
}

LAKEKIT_INLINE Status GroupWriter::add(Batch rows) {
  LAKEKIT_TRY(rows.columns[file_name_column], repeat(file_name(files_.back().path), rows.rows));
  for (size_t index = 0; index < stored_.size(); ++index) {
    LAKEKIT_CHECK(convert_for_storing(rows.columns[index], stored_[index].type));
  }
  rows.schema = stored_;
  files_.back().rows += rows.rows;
  return writer_->write(rows);
}

LAKEKIT_INLINE Status GroupWriter::keep(const Batch& rows) {
  return add(rows);
}

LAKEKIT_INLINE Status GroupWriter::add_new(const Batch& rows) {
  ColumnBuilder sequence_numbers(TypeId::string), keys(TypeId::string);
  const std::string prefix = concat(write_.instant, '_', files_.size() - 1, '_');
  std::string text;
  for (size_t row = 0; row < rows.rows; ++row) {
    sequence_numbers.append_bytes(text.assign(prefix).append(concat(files_.back().rows + row)));
    if (shape_.key.empty()) continue;
    text.clear();
    shape_.append_key(text, rows, row);
    keys.append_bytes(text);
  }
  Batch stamped{.columns = std::vector<Column>(file_name_column + 1), .rows = rows.rows};
  LAKEKIT_TRY(stamped.columns[0], repeat(concat(write_.instant), rows.rows));
  LAKEKIT_TRY(stamped.columns[1], sequence_numbers.finish());
  // Hudi's own generated keys have the form of its sequence numbers too.
  LAKEKIT_TRY(stamped.columns[2], shape_.key.empty() ? stamped.columns[1] : keys.finish());
  LAKEKIT_TRY(stamped.columns[3], repeat(partition_, rows.rows));
  stamped.columns.insert(stamped.columns.end(), rows.columns.begin(), rows.columns.end());
  return add(std::move(stamped));
}

LAKEKIT_INLINE Status GroupWriter::update(const Batch& rows) {
  files_.back().updates += rows.rows;
  files_.back().deletes -= rows.rows;
  return add_new(rows);
}

LAKEKIT_INLINE Status GroupWriter::insert(const Batch& rows) {
  if (!writer_ || writer_->size_estimate() >= file_size_) LAKEKIT_CHECK(open(Uuid::random().to_string() + "-0"));
  files_.back().inserts += rows.rows;
  return add_new(rows);
}

LAKEKIT_INLINE Result<std::vector<hudi::WrittenFile>> GroupWriter::finish() {
  LAKEKIT_CHECK(close());
  return std::move(files_);
}

}  // namespace lakekit::detail::publishing
