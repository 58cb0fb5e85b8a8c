// Choosing among the versions of each record.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/api/parquet/writer.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/distinct.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/hudi/merge.hpp"

namespace lakekit::detail::hudi {

LAKEKIT_INLINE std::vector<std::string> key_columns(const Settings& settings) {
  return settings.has_meta_fields ? std::vector{std::string(record_key_column)} : settings.key;
}

/// Rows of a block or of the base file.
struct Rows {
  Batch batch = {};
  std::vector<bool> given = {};  ///< For each column, whether the block has it; empty unless the block is partial.
  std::vector<Column> keys = {};
  std::vector<Column> ordering = {};  ///< None if they have no ordering value.
};

/// The column or nested field at a dotted path.
inline Result<Column> column_at(const Batch& batch, std::string_view path) {
  Column column{.type = batch.schema.as_type(), .length = batch.rows, .children = batch.columns};
  for (const std::string_view name : split(path, '.')) {
    const std::optional<size_t> index =
        column.type.id() == TypeId::structure ? find_member(column.type, name) : std::nullopt;
    if (!index) return fail(Errc::corrupt, "the key or ordering field ", quote(path), " is not in the schema");
    LAKEKIT_TRY(column, field_of(column, *index));
  }
  return column;
}

inline std::string_view top_level(std::string_view path) {
  return path.substr(0, path.find('.'));
}

class Merger {
 public:
  Merger(const View& view, const std::vector<std::string>& columns)
      : view_(view), key_names_(key_columns(view.settings)) {
    std::vector<std::string> deciding = key_names_, all = columns;
    deciding.insert(deciding.end(), ordering_names().begin(), ordering_names().end());
    all.insert(all.end(), deciding.begin(), deciding.end());
    all.insert(all.end(), {"_hoodie_is_deleted", "_hoodie_operation"});
    deciding_ = project_schema(deciding);
    schema_ = project_schema(all);
    std::vector<Field> decoded(schema_.fields().begin(), schema_.fields().end());
    decoded.push_back({"_hoodie_operation"});  // Flink's blocks have it, and the table's schema does not
    decoded_ = std::move(decoded);
  }

  Status add_block(const LogBlock& block) {
    if (records_.size() == base_row) LAKEKIT_CHECK(records_.add({0, 0, false}));
    if (block.kind == LogBlock::Kind::deletes) return add_deletions(block);
    LAKEKIT_TRY(const std::vector<Batch> batches, read_records(block, decoded_));
    for (const Batch& batch : batches) {
      const Status added = add_records(batch, block.is_partial);
      if (!added) return added.error().at(block.place());
    }
    return {};
  }

  /// Returns the positions of the base file's rows that do not come out as they are.
  Result<std::shared_ptr<RoaringBitmap>> add_base(const ScanFile& base) {
    const auto replaced = std::make_shared<RoaringBitmap>(), patched = std::make_shared<RoaringBitmap>();
    std::vector<uint32_t> patches;  // for each patched row, the last record above it
    LAKEKIT_TRY(Scan scan, scan_base(base, deciding_));
    for (uint64_t position = 0;;) {
      LAKEKIT_TRY(const Batch* batch, scan.next());
      if (!batch) break;
      LAKEKIT_TRY(rows_[0], with_keys({*batch}));
      for (uint32_t row = 0; row < batch->rows; ++row, ++position) {
        const uint32_t key = index_.find(key_of(rows_[0], row));
        if (key == Slots::empty) continue;
        records_[base_row].row = row;
        Entry& entry = entries_[key];
        const uint32_t above = entry.head == none ? replay(entry, base_row) : none;
        if (entry.head != base_row) replaced->add(position);
        if (above == none) continue;
        patched->add(position);
        patches.push_back(above);
      }
      rows_[0] = {};
    }
    if (!patches.empty()) LAKEKIT_CHECK(add_patched(base, patched, patches));
    return replaced;
  }

  /// The rows that the log adds or replaces, as Parquet; empty if there are none.
  Result<Buffer> write_winners() {
    Buffer file;
    const auto sink = [&](Bytes bytes) { return file.append(bytes); };
    ParquetWriteOptions options{.compression = Compression::none, .statistics = false, .page_index = false};
    for (const Field& field : schema_.fields()) options.encodings[field.name] = ParquetEncoding::plain;
    LAKEKIT_TRY(ParquetWriter writer, ParquetWriter::create(sink, schema_, options));
    std::vector<std::vector<uint32_t>> whole(rows_.size());
    BatchBuilder assembled(schema_);
    for (Entry& entry : entries_) {
      if (entry.head == none) replay(entry, none);
      if (entry.head == base_row || records_[entry.head].deletes) continue;
      const Record& head = records_[entry.head];
      rows_[head.rows].given.empty() ? whole[head.rows].push_back(head.row) : assemble(entry.head, assembled);
    }
    LAKEKIT_TRY(const Batch patched, assembled.finish());
    LAKEKIT_CHECK(writer.write(patched));
    for (size_t index = 0; index < rows_.size(); ++index) {
      if (whole[index].empty()) continue;
      LAKEKIT_TRY(const Batch winners, take(std::exchange(rows_[index], {}).batch, whole[index]));
      LAKEKIT_CHECK(writer.write(winners));
    }
    LAKEKIT_TRY(const ParquetFileSummary summary, writer.finish());
    return summary.rows == 0 ? Buffer() : file;
  }

 private:
  static constexpr uint32_t none = UINT32_MAX;
  /// The record, in `rows_[0]`, that stands for the base file's row while its key is replayed.
  static constexpr uint32_t base_row = 0;

  /// One version of a record.
  struct Record {
    uint32_t rows;
    uint32_t row;
    bool deletes;
    uint32_t next = none;   ///< The next to arrive for its key.
    uint32_t below = none;  ///< Has the columns that a partial version lacks.
  };
  struct Entry {
    uint32_t first;
    uint32_t last;
    uint32_t head = none;  ///< The version that wins, once they are replayed.
  };

  const std::vector<std::string>& ordering_names() const { return view_.settings.ordering; }

  Schema project_schema(const std::vector<std::string>& paths) const {
    std::vector<Field> fields;
    for (const Field& field : view_.schema.fields()) {
      const auto names_it = [&](const std::string& path) {
        return equals_ignoring_case(top_level(path), field.name) || equals_ignoring_case(path, field.name);
      };
      if (std::any_of(paths.begin(), paths.end(), names_it)) fields.push_back(field);
    }
    return fields;
  }

  Result<Scan> scan_base(const ScanFile& base, const Schema& schema) const {
    return scan_files({.storage = view_.location.storage, .schema = schema, .next_file = each_file({base})}, {});
  }

  Result<Rows> with_keys(Rows rows) const {
    for (const std::string& name : key_names_) {
      LAKEKIT_TRY(rows.keys.emplace_back(), column_at(rows.batch, name));
    }
    for (const std::string& name : ordering_names()) {
      LAKEKIT_TRY(rows.ordering.emplace_back(), column_at(rows.batch, name));
      if (rows.given.empty() || rows.given[*schema_.find(top_level(name))]) continue;
      rows.ordering.clear();
      break;
    }
    return rows;
  }

  /// As Hudi spells it: the value of one field, or `a:1,b:2`.
  std::string_view key_of(const Rows& rows, size_t row) {
    const Column& first = rows.keys[0];
    if (rows.keys.size() == 1 && first.type.id() == TypeId::string && !first.is_null(row)) return first.bytes_at(row);
    key_text_.clear();
    for (size_t index = 0; index < rows.keys.size(); ++index) {
      const std::string text = rows.keys[index].is_null(row) ? "__null__" : to_text(rows.keys[index].value_at(row));
      if (rows.keys.size() > 1) key_text_ += concat(index == 0 ? "" : ",", key_names_[index], ':');
      key_text_ += text.empty() ? "__empty__" : text;
    }
    return key_text_;
  }

  /// True if a version that arrived earlier keeps its place above a newer one, as its ordering value is greater.
  bool outranks(const Record& older, const Record& newer) const {
    const std::vector<Column>&held = rows_[older.rows].ordering, &arrived = rows_[newer.rows].ordering;
    for (size_t index = 0; index < std::min(held.size(), arrived.size()); ++index) {
      if (arrived[index].is_null(newer.row)) return false;
      if (const int order = compare_rows(held[index], older.row, arrived[index], newer.row)) return order > 0;
    }
    return false;
  }

  bool is_whole(const Record& record) const { return record.deletes || rows_[record.rows].given.empty(); }

  Status add_record(std::string_view key, Record record) {
    uint32_t number = 0;
    LAKEKIT_CHECK(index_.look_up({&key, 1}, &number));
    const auto added = static_cast<uint32_t>(records_.size());
    LAKEKIT_CHECK(records_.add(record));
    if (number == entries_.size()) return entries_.add({added, added});
    records_[std::exchange(entries_[number].last, added)].next = added;
    return {};
  }

  /// Puts a new version in its place in the stack that starts at `head`, unless it comes too late.
  void stack(uint32_t& head, uint32_t added) {
    Record& record = records_[added];
    uint32_t* link = &head;
    for (uint32_t at = head; at != none; at = records_[at].below) {
      Record& held = records_[at];
      // A partial version without the ordering fields has those of the one below.
      if (!is_whole(held) && rows_[held.rows].ordering.empty()) continue;
      if (!outranks(held, record)) break;
      if (is_whole(held) || record.deletes) return;
      link = &held.below;
    }
    if (!is_whole(record)) record.below = *link;
    *link = added;
  }

  /// Stacks the versions of a key on `bottom`. If a partial one is left lying on the base file's row, returns it.
  uint32_t replay(Entry& entry, uint32_t bottom) {
    entry.head = bottom;
    for (uint32_t at = entry.first; at != none; at = records_[at].next) stack(entry.head, at);
    // Hudi merges the log first, and then holds what is left against the base file. So a late row that follows a
    // delete brings the base file's row back.
    if (bottom != none && is_whole(records_[entry.head]) && outranks(records_[bottom], records_[entry.head])) {
      entry.head = bottom;
    }
    uint32_t above = entry.head;
    while (above != none && records_[above].below != base_row) above = records_[above].below;
    return above;
  }

  static bool marks_deletion(const Column* flag, const Column* operation, size_t row) {
    if (flag && !flag->is_null(row) && get_bit(flag->values.data(), row)) return true;
    return operation && !operation->is_null(row) &&
           (operation->bytes_at(row) == "D" || operation->bytes_at(row) == "-U");
  }

  Status add_records(const Batch& batch, bool partial) {
    Rows rows{.batch = {.schema = schema_, .rows = batch.rows}};
    for (const Field& field : schema_.fields()) {
      const std::optional<size_t> index = batch.schema.find(field.name);
      LAKEKIT_TRY(rows.batch.columns.emplace_back(),
                  index ? cast(batch.columns[*index], field.type) : repeat(Value::null(field.type), batch.rows));
      if (partial) rows.given.push_back(index.has_value());
    }
    LAKEKIT_TRY(rows_.emplace_back(), with_keys(std::move(rows)));
    const auto marker = [&](std::string_view name, TypeId id) -> const Column* {
      const std::optional<size_t> index = batch.schema.find(name);
      return index && batch.columns[*index].type.id() == id ? &batch.columns[*index] : nullptr;
    };
    const Column *flag = marker("_hoodie_is_deleted", TypeId::boolean),
                 *operation = marker("_hoodie_operation", TypeId::string);
    if (batch.rows == 0 || rows_.back().keys[0].null_count == batch.rows) {
      return fail(Errc::corrupt, "its records have no keys");
    }
    for (uint32_t row = 0; row < batch.rows; ++row) {
      LAKEKIT_CHECK(add_record(key_of(rows_.back(), row), {last_rows(), row, marks_deletion(flag, operation, row)}));
    }
    return {};
  }

  uint32_t last_rows() const { return static_cast<uint32_t>(rows_.size() - 1); }

  /// Engines give dates and times as plain numbers. A value of another kind cannot be compared, and so wins.
  static Value ordering_as(const Value& value, const Type& type) {
    const bool temporal = type.id() == TypeId::date || type.id() == TypeId::time || type.is_timestamp();
    if (temporal && value.type().is_integer() &&
        (type.width() == 8 || value.integer() == static_cast<int32_t>(value.integer()))) {
      return Value::from_integer(type, value.integer());
    }
    const Result<Value> converted =
        value.type().is_numeric() == type.is_numeric() ? cast(value, type) : Value::null(type);
    return converted ? *converted : Value::null(type);
  }

  Status add_deletions(const LogBlock& block) {
    LAKEKIT_TRY(const Batch no_rows, BatchBuilder(schema_).finish());
    LAKEKIT_TRY(const Rows shape, with_keys({no_rows}));
    for (const Column& key : shape.keys) {
      if (key.type.id() == TypeId::string || key.type.is_integer()) continue;
      return fail(Errc::unsupported, block.place(), ": deleting by a ", key.type.to_string(),
                  " key without meta fields is not supported");
    }
    ColumnBuilder keys(TypeId::string), ordering(shape.ordering.empty() ? Type() : shape.ordering[0].type);
    // A complex key generator names the field even if there is only one.
    const std::string prefix = view_.settings.has_meta_fields || key_names_.size() != 1 ? "" : key_names_[0] + ':';
    LAKEKIT_CHECK(read_deletions(block, [&](const Deletion& deletion) {
      keys.append_bytes(std::string_view(deletion.key).substr(deletion.key.starts_with(prefix) ? prefix.size() : 0));
      const bool ordered = !deletion.ordering.is_null() && shape.ordering.size() == 1;
      ordered ? ordering.append_value(ordering_as(deletion.ordering, ordering.type())) : ordering.append_nulls();
      return Status();
    }));
    LAKEKIT_TRY(const Column deleted, keys.finish());
    Rows& rows = rows_.emplace_back();
    if (shape.ordering.size() == 1) {
      LAKEKIT_TRY(rows.ordering.emplace_back(), ordering.finish());
    }
    for (uint32_t row = 0; row < deleted.length; ++row) {
      LAKEKIT_CHECK(add_record(deleted.bytes_at(row), {last_rows(), row, true}));
    }
    return {};
  }

  Status add_patched(ScanFile base, std::shared_ptr<const RoaringBitmap> positions, std::span<const uint32_t> patches) {
    base.only = std::move(positions);
    LAKEKIT_TRY(Scan scan, scan_base(base, schema_));
    for (size_t next = 0;;) {
      LAKEKIT_TRY(const Batch* batch, scan.next());
      if (!batch) return {};
      rows_.push_back({*batch});
      for (uint32_t row = 0; row < batch->rows && next < patches.size(); ++row) {
        records_[patches[next++]].below = static_cast<uint32_t>(records_.size());
        LAKEKIT_CHECK(records_.add({last_rows(), row, false}));
      }
    }
  }

  /// Takes each column from the highest version that has it.
  void assemble(uint32_t head, BatchBuilder& out) const {
    for (size_t column = 0; column < schema_.size(); ++column) {
      uint32_t at = head;
      while (at != none && !is_whole(records_[at]) && !rows_[records_[at].rows].given[column]) at = records_[at].below;
      if (at == none || records_[at].deletes) {
        out.column(column).append_nulls();
      } else {
        out.column(column).append_rows(rows_[records_[at].rows].batch.columns[column], records_[at].row, 1);
      }
    }
  }

  const View& view_;
  std::vector<std::string> key_names_;
  Schema deciding_;  // the key and ordering columns
  Schema schema_;
  Schema decoded_;
  std::vector<Rows> rows_ = std::vector<Rows>(1);
  BytesDictionary index_{false};
  PlainArray<Entry> entries_;  // by key number
  PlainArray<Record> records_;
  std::string key_text_;
};

LAKEKIT_INLINE Result<std::vector<ScanFile>> merge_slice(const View& view, const FileSlice& slice,
                                                         const std::vector<LogBlock>& blocks,
                                                         const std::vector<std::string>& columns) {
  std::vector<ScanFile> files;
  if (slice.base) files.push_back({.path = view.path_of(*slice.base), .size = slice.base->info.size});
  if (blocks.empty()) return files;
  const std::string& log = blocks[0].file->path();
  if (!view.settings.unknown_merging.empty()) {
    return fail(Errc::unsupported, log, ": merging by ", view.settings.unknown_merging,
                " is not supported; compact the table, or use --view read-optimized");
  }
  if (key_columns(view.settings).empty()) {
    return fail(Errc::unsupported, log, ": the table has no record key to merge by");
  }
  Merger merger(view, columns);
  for (const LogBlock& block : blocks) LAKEKIT_CHECK(merger.add_block(block));
  if (slice.base) {
    LAKEKIT_TRY(files[0].file, view.location.storage->open(files[0].path, files[0].size));
    LAKEKIT_TRY(files[0].deleted, merger.add_base(files[0]));
  }
  LAKEKIT_TRY(Buffer winners, merger.write_winners());
  if (!winners.empty()) files.push_back({.path = log, .file = file_of(std::move(winners), log)});
  return files;
}

}  // namespace lakekit::detail::hudi
