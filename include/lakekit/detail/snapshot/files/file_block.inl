// Blocks of the statistics index. What they answer comes from the log's own parsers, given only the columns needed.
#pragma once

#include <bit>
#include <cmath>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/snapshot/files/borrowed.hpp"
#include "lakekit/detail/snapshot/files/file_block.hpp"

namespace lakekit::detail::index {

struct BoundsFlag {
  enum : unsigned { no_nulls = 1, bounded = 2, no_nans = 4 };
};

inline std::string encode_path(std::span<const size_t> path) {
  std::string encoded;
  for (const size_t position : path) append_varint(encoded, position);
  return encoded;
}

inline void append_bound(std::string& out, const Value& bound) {
  if (bound.type().layout() == Layout::bytes) return append_field(out, bound.bytes());
  if (bound.type().is_float()) return append_varint(out, std::bit_cast<uint64_t>(bound.real()));
  append_signed(out, bound.integer());
  if (bound.type().layout() == Layout::int128) append_signed(out, bound.wide().high);
}

inline Value read_bound(Input& in, const Type& type) {
  if (type.layout() == Layout::bytes) return Value::from_bytes(type, std::string(as_text(in.field().rest())));
  if (type.is_float()) return Value::from_real(type, std::bit_cast<double>(in.number()));
  Int128 number = in.signed_number();
  if (type.layout() == Layout::int128) number.high = in.signed_number();
  return Value::from_integer(type, number);
}

inline bool can_bound(const Type& type) {
  return type.layout() == Layout::bytes || type.layout() == Layout::bits || is_numeric_layout(type.layout());
}

/// True if pruning would believe both bounds of that file.
inline bool has_bounds(const ColumnStatistics& files, size_t row) {
  if (row >= files.min.length || files.min.is_null(row) || files.max.is_null(row)) return false;
  if (files.max.type.is_float() && std::isnan(files.max.value_at(row).real())) return false;
  return compare_rows(files.min, row, files.max, row) <= 0;
}

/// A block claims only what each of its files does, so it never rules out a file that would be kept by itself.
inline void append_bounds(std::string& out, const ColumnStatistics& files, const Column& records) {
  unsigned flags = BoundsFlag::no_nulls | BoundsFlag::bounded | BoundsFlag::no_nans;
  std::optional<size_t> least;
  std::optional<size_t> greatest;
  for (size_t row = 0; row < records.length; ++row) {
    const std::optional<int64_t> nulls = number_at(files.null_count, row);
    if (nulls != 0) flags &= ~BoundsFlag::no_nulls;
    if (nulls > 0 && nulls == number_at(records, row)) continue;
    if (number_at(files.nan_count, row) != 0) flags &= ~BoundsFlag::no_nans;
    if (!has_bounds(files, row)) {
      flags &= ~BoundsFlag::bounded;
      continue;
    }
    if (!least || compare_rows(files.min, row, files.min, *least) < 0) least = row;
    if (!greatest || compare_rows(files.max, row, files.max, *greatest) > 0) greatest = row;
  }
  if (!least || !greatest || !can_bound(files.min.type)) flags &= BoundsFlag::no_nulls;
  append_varint(out, flags);
  if ((flags & BoundsFlag::bounded) == 0) return;
  append_bound(out, files.min.value_at(least.value_or(0)));
  append_bound(out, files.max.value_at(greatest.value_or(0)));
}

/// The whole block as one container.
class BlockBounds final : public StatisticsSource {
 public:
  BlockBounds(const FileBlock& block, const delta::Definition& table, Bytes stored)
      : block_(block), table_(table), stored_(stored) {}

  size_t size() const override { return 1; }
  Result<Column> row_counts() override { return Column(); }

  Result<ColumnStatistics> statistics(std::span<const size_t> path, const Type& type) override {
    Status status;
    ColumnStatistics found;
    LAKEKIT_TRY(const auto doubted, snapshot::doubted_files(block_, table_, type));
    if (!doubted.empty()) return found;
    for (Input all(stored_, status); !all.rest().empty();) {
      const bool is_wanted = as_text(all.field().rest()) == encode_path(path);
      Input in = all.field();
      if (!is_wanted) continue;
      const uint64_t flags = in.number();
      if (flags & BoundsFlag::no_nulls) {
        LAKEKIT_TRY(found.null_count, single(Value(0)));
      }
      if (flags & BoundsFlag::no_nans) {
        LAKEKIT_TRY(found.nan_count, single(Value(0)));
      }
      if ((flags & BoundsFlag::bounded) && can_bound(type)) {
        LAKEKIT_TRY(found.min, single(read_bound(in, type)));
        LAKEKIT_TRY(found.max, single(read_bound(in, type)));
      }
    }
    LAKEKIT_CHECK(std::move(status));
    return found;
  }

 private:
  static Result<Column> single(const Value& value) {
    ColumnBuilder builder(value.type());
    builder.append_value(value);
    return builder.finish();
  }

  const FileBlock& block_;
  const delta::Definition& table_;
  Bytes stored_;
};

/// All of a block but its bounds.
inline Result<std::string> encode_file_columns(const Column& adds, Compressor& compressor) {
  delta::FileTotals totals;
  for (size_t row = 0; row < adds.length; ++row) snapshot::count_file(totals, adds, row);
  std::string out;
  for (uint64_t sum : {totals.files, totals.bytes, totals.deletion_vectors, totals.deleted_rows}) {
    append_varint(out, sum);
  }
  for (size_t field = 0; field < adds.children.size(); ++field) {
    LAKEKIT_CHECK(append_column(out, adds.children[field], field == snapshot::AddField::stats, compressor));
  }
  LAKEKIT_TRY(const Column records, snapshot::parse_record_counts(adds.children[snapshot::AddField::stats]));
  LAKEKIT_CHECK(append_column(out, records, false, compressor));
  return out;
}

LAKEKIT_INLINE Result<std::shared_ptr<const snapshot::FileChunk>> encoded_chunk(const Column& adds) {
  Compressor compressor;
  LAKEKIT_TRY(const std::string columns, encode_file_columns(adds, compressor));
  LAKEKIT_TRY(Buffer section, Buffer::copy_of(as_bytes(columns)));
  auto block = std::make_shared<FileBlock>();
  LAKEKIT_CHECK(block->open(std::move(section), nullptr));
  return block;
}

LAKEKIT_INLINE Result<std::string> encode_file_block(const Column& adds,
                                                     const std::shared_ptr<const delta::Definition>& table,
                                                     Compressor& compressor) {
  LAKEKIT_TRY(std::string out, encode_file_columns(adds, compressor));

  // The block so far gives each leaf's statistics without parsing all the JSON again.
  FileBlock block;
  LAKEKIT_CHECK(block.open(Buffer::wrap(as_bytes(out), nullptr), table));
  LAKEKIT_TRY(const Column records, block.record_counts());
  std::string all_bounds;
  for (const delta::StatisticsLeaf& leaf : delta::statistics_leaves(*table)) {
    LAKEKIT_TRY(const ColumnStatistics files, block.statistics(leaf));
    std::string bounds;
    append_bounds(bounds, files, records);
    append_field(all_bounds, encode_path(leaf.path));
    append_field(all_bounds, bounds);
  }
  return out += all_bounds;
}

LAKEKIT_INLINE Status FileBlock::open(Buffer section, std::shared_ptr<const delta::Definition> table) {
  assert(snapshot::add_type().fields().size() == field_count);  // another field needs another format version
  section_ = std::move(section);
  table_ = std::move(table);
  Status status;
  Input in(section_.bytes(), status);
  totals_ = {in.number_up_to(block_files), in.number(), in.number(), in.number()};
  for (Bytes& field : fields_) field = in.field().rest();
  record_counts_ = in.field().rest();
  bounds_ = in.rest();
  if (length() == 0) in.mark_damaged();
  return status;
}

LAKEKIT_INLINE Result<Column> FileBlock::read_field(size_t field, std::span<const uint32_t> rows,
                                                    std::span<const std::string> names) const {
  return read_column(snapshot::add_type().fields()[field].type,
                     {fields_[field], length(), rows, field == snapshot::AddField::stats, names});
}

LAKEKIT_INLINE Result<Column> FileBlock::adds(std::span<const uint32_t> rows) const {
  Column adds{.type = snapshot::add_type(), .length = rows.size()};
  for (size_t field = 0; field < field_count; ++field) {
    LAKEKIT_TRY(Column child, read_field(field, rows));
    adds.children.push_back(std::move(child));
  }
  return adds;
}

LAKEKIT_INLINE Result<Column> FileBlock::all_adds() const {
  return adds(all_rows(length()));
}

LAKEKIT_INLINE Result<Column> FileBlock::paths() const {
  return read_field(snapshot::AddField::path, all_rows(length()));
}

LAKEKIT_INLINE Result<Column> FileBlock::brief_field(size_t field) const {
  const std::string no_column;
  return read_field(field, all_rows(length()), {&no_column, field == snapshot::AddField::stats ? 1u : 0u});
}

LAKEKIT_INLINE Result<Column> FileBlock::record_counts() const {
  return read_column(TypeId::int64, {record_counts_, length(), all_rows(length())});
}

LAKEKIT_INLINE Result<ColumnStatistics> FileBlock::statistics(const delta::StatisticsLeaf& leaf) const {
  LAKEKIT_TRY(const Column stats, read_field(snapshot::AddField::stats, all_rows(length()), leaf.names));
  return snapshot::parse_statistics(stats, leaf);
}

LAKEKIT_INLINE Result<Column> FileBlock::partition_values(const Field& field) const {
  LAKEKIT_TRY(const Column maps, read_field(snapshot::AddField::partition_values, all_rows(length())));
  return snapshot::parse_partition_column(maps, field);
}

LAKEKIT_INLINE Result<bool> FileBlock::may_match(const delta::Definition& table, const BoundExpr& filter) const {
  if (!table_ || table.metadata.schema_string != table_->metadata.schema_string) return true;
  BlockBounds bounds(*this, table, bounds_);
  LAKEKIT_TRY(const Verdicts verdicts, prune(filter, bounds));
  return get_bit(verdicts.may_match.data(), 0);
}

LAKEKIT_INLINE Result<std::vector<Description::Part>> FileBlock::parts() const {
  std::vector<Description::Part> parts;
  LAKEKIT_CHECK(read_column(TypeId::string, {fields_[snapshot::AddField::stats], length(), {}, true, {}, &parts}));
  uint64_t in_sequences = 0;
  for (Description::Part& part : parts) {
    part.name = "stats." + part.name;
    in_sequences += part.bytes;
  }
  for (size_t field = 0; field < field_count; ++field) {
    const uint64_t counted = field == snapshot::AddField::stats ? in_sequences : 0;
    parts.push_back({snapshot::add_type().fields()[field].name, fields_[field].size() - counted});
  }
  parts.push_back({"record counts", record_counts_.size()});
  parts.push_back({"block bounds", bounds_.size()});
  return parts;
}

}  // namespace lakekit::detail::index
