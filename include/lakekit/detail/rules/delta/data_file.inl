// The rules for a file that a table adds: its presence, partition values and deletion vector.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"
#include "lakekit/detail/ops/verify/file_check.hpp"
#include "lakekit/detail/rules/delta/data_file.hpp"
#include "lakekit/detail/snapshot/files/deletion_vector.hpp"
#include "lakekit/detail/snapshot/files/matching.hpp"

namespace lakekit::detail::rules {

/// Our reader also takes `3.0` for an integer, `yes` for a boolean and a midnight for a date.
inline bool is_partition_text(std::string_view text, const Type& type) {
  if (text.empty()) return true;
  if (type.is_integer() && !parse_int(text)) return false;
  if (type.id() == TypeId::boolean) return equals_ignoring_case(text, "true") || equals_ignoring_case(text, "false");
  if (type.id() == TypeId::date && text.find(':') != std::string_view::npos) return false;
  return static_cast<bool>(delta::parse_partition_value(text, type));
}

LAKEKIT_INLINE bool check_partition_values(const delta::Definition& table, const FileEntry& file) {
  const Json body = file.body();
  const Json& values = body["partitionValues"];
  bool sound = true;
  std::set<std::string_view> wanted;
  for (const size_t index : table.partition_fields) {
    const Field& field = table.physical[index];
    const Json& value = values[field.name];
    wanted.insert(field.name);
    if (value.kind != json::Kind::invalid && is_partition_text(value.text, field.type)) continue;
    sound = file.site.report("delta.partition.values",
                             concat("partitionValues must have ", quote(field.name), " as a ", field.type.to_string()),
                             concat("it is ", brief(value)));
  }
  for (const Json& value : values.children) {
    if (wanted.contains(value.key)) continue;
    file.site.report("delta.partition.extra", concat("partitionValues has ", quote(value.key)),
                     "that is no partition column");
  }
  return sound;
}

LAKEKIT_INLINE Status read_rows(const Inquiry& inquiry, const delta::Definition& table, FileScan scan,
                                const FileEntry& file, const TakeBatch& take) {
  LAKEKIT_TRY(ScanFile scanned, snapshot::scan_file_of(inquiry.location, table, file.action()));
  scanned.size.reset();
  scanned.constants.resize(scan.constant_columns.size());
  scan.next_file = each_file({std::move(scanned)});
  LAKEKIT_TRY(Scan rows, scan_files(std::move(scan), {.resources = inquiry.resources}));
  return for_each_batch(rows, take);
}

class AddedFileCheck {
 public:
  AddedFileCheck(Inquiry& inquiry, const delta::Definition& table, const FileEntry& add, bool is_live)
      : inquiry_(inquiry), table_(table), add_(add), body_(add.body()), is_live_(is_live) {}

  Status run() {
    const bool has_partition = check_partition_values(table_, add_);
    const Result<std::string> path = delta::resolve_path(inquiry_.location, add_.uri);
    if (!path) return add_.site.absorb("delta.file.present", "the file must be there", path.error());
    const uint64_t errors = inquiry_.findings->errors();
    LAKEKIT_TRY(const bool is_there, check_as_parquet(inquiry_, add_.path));
    if (!is_there) {
      if (is_live_) add_.site.report("delta.file.present", "the file is live", "it is missing");
      check_claims(false);
      return {};
    }
    const bool explained = inquiry_.findings->errors() > errors;
    const Status read = examine(has_partition);
    if (read || (explained && read.error().code() != Errc::io)) return {};
    return add_.site.absorb("delta.file.readable", "the file must hold rows of the table", read.error());
  }

 private:
  Status examine(bool has_partition) {
    LAKEKIT_TRY(auto file, inquiry_.location.storage->open(add_.path));
    expect(add_.site, "delta.file.present", body_, "size", static_cast<int64_t>(file->size()));
    LAKEKIT_TRY(const ParquetReader reader, ParquetReader::open(std::move(file), {.resources = inquiry_.resources}));
    truth_.stored_rows = static_cast<int64_t>(reader.rows());
    const bool has_columns = check_stored_columns(table_, add_, reader);
    LAKEKIT_TRY(const bool has_vector, check_vector());
    // Each older vector of a file would cost another pass over it.
    if (has_partition && has_columns && has_vector && (is_live_ || add_.vector_id.empty())) {
      LAKEKIT_CHECK(check_rows());
      LAKEKIT_CHECK(check_stored_partitions(reader.schema()));
    }
    check_claims(true);
    return {};
  }

  /// False if there is one, and it cannot be used.
  Result<bool> check_vector() {
    const std::optional<delta::DeletionVector> vector = add_.action().deletion_vector;
    if (!vector) return true;
    const Rule rule = "delta.deletion-vector.content";
    const Result<RoaringBitmap> rows = snapshot::read_deletion_vector(inquiry_.location, *vector);
    if (!rows) {
      if (!is_live_ && rows.error().code() == Errc::not_found) return false;
      LAKEKIT_CHECK(add_.site.absorb(rule, "its deletion vector must read", rows.error()));
      return false;
    }
    LAKEKIT_TRY(const std::string path, snapshot::deletion_vector_path(inquiry_.location, *vector));
    if (!path.empty()) {
      LAKEKIT_TRY(const auto file, inquiry_.location.storage->open(path));
      Buffer version;
      LAKEKIT_CHECK(file->read(0, 1, version));
      if (version.data()[0] != 1) {
        inquiry_.site(path).report(rule, "the format's version is 1", concat("the file has ", version.data()[0]));
      }
    }
    truth_.deleted_rows = vector->cardinality;
    return rows->empty() || rows->maximum() < static_cast<uint64_t>(truth_.stored_rows) ||
           add_.site.report(rule, concat("its deletion vector lists row ", rows->maximum()),
                            concat("the file has ", truth_.stored_rows, " rows"));
  }

  Status check_rows() {
    Findings repeats;
    RowRules rules(table_, {&repeats});
    truth_.columns = blank_statistics(table_);
    if (table_.schema.size() == 0) return {};
    return read_rows(inquiry_, table_, snapshot::table_scan(inquiry_.location, table_), add_,
                     [&](const Batch& rows) -> Status {
                       for (FooterStatistics& column : truth_.columns) LAKEKIT_CHECK(verifying::observe(rows, column));
                       return rules.check(rows, add_.site);
                     });
  }

  Status check_stored_partitions(const Schema& stored) {
    LAKEKIT_TRY(const std::vector<Value> values, delta::partition_values_of(table_, add_.action().partition_values));
    for (size_t index = 0; index < values.size(); ++index) {
      const Field& field = table_.physical[table_.partition_fields[index]];
      const std::optional<size_t> position = stored.find(field.name);
      if (!position && add_.first_table && is_iceberg_compatible(*add_.first_table)) {
        add_.site.report("delta.iceberg", "partition columns must be stored", concat(quote(field.name), " is not"));
      }
      // The text of a timestamp may be in the writer's zone.
      if (!position || stored[*position].type != field.type || field.type.id() == TypeId::timestamp) continue;
      std::optional<Value> other;
      const FileScan scan = {.storage = inquiry_.location.storage, .schema = {stored[*position]}};
      LAKEKIT_CHECK(read_rows(inquiry_, table_, scan, add_, [&](const Batch& rows) {
        for (size_t row = 0; row < rows.rows && !other; ++row) {
          const Value value = rows.columns[0].value_at(row);
          if (delta::partition_text(value) != delta::partition_text(values[index])) other = value;
        }
        return Status();
      }));
      if (!other) continue;
      add_.site.report("delta.partition.stored", concat(quote(field.name), " is ", quote(to_text(values[index]))),
                       concat("the file has ", quote(to_text(*other))));
    }
    return {};
  }

  void check_claims(bool has_file) {
    if (!has_file) truth_.stored_rows = -1;
    if (body_["stats"].kind == json::Kind::string) {
      check_file_statistics(table_, {body_["stats"].text, add_.site}, truth_);
    }
    for (const StatisticsClaim& claim : add_.checkpoint_claims) check_file_statistics(table_, claim, truth_);
  }

  Inquiry& inquiry_;
  const delta::Definition& table_;
  const FileEntry& add_;
  const Json body_;
  bool is_live_;
  FileTruth truth_;
};

LAKEKIT_INLINE Status check_added_file(Inquiry& inquiry, const delta::Definition& table, const FileEntry& add,
                                       bool is_live) {
  return AddedFileCheck(inquiry, table, add, is_live).run();
}

}  // namespace lakekit::detail::rules
