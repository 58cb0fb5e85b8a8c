// Writing and loading history packs.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/snapshot/codes/columns.hpp"
#include "lakekit/detail/snapshot/index/history_pack.hpp"
#include "lakekit/detail/snapshot/index/index.hpp"

namespace lakekit::detail::index {

struct RecordField {
  enum : size_t { version, timestamp, in_commit_timestamp, operation, parameters, metrics, engine };
};

inline Type record_type() {
  return *Type::parse(
      "struct<version: bigint, timestamp: bigint, inCommitTimestamp: bigint, operation: string, "
      "parameters: map<string, string>, metrics: map<string, string>, engine: string>");
}

/// A commit that states no time has its file's, which a copy or a touch changes. It is not packed.
inline std::optional<int64_t> stated_time(const delta::CommitInfo& info) {
  return info.in_commit_timestamp ? info.in_commit_timestamp : info.timestamp;
}

inline void append_time(ColumnBuilder& column, std::optional<int64_t> time) {
  time ? column.append_number(*time) : column.append_nulls();
}

inline void append_properties(ColumnBuilder& column, const Properties& properties) {
  ColumnBuilder& entries = column.child(0);
  for (const auto& [key, value] : properties) {
    entries.child(0).append_bytes(key);
    entries.child(1).append_bytes(value);
    entries.close_nested();
  }
  column.close_nested();
}

inline Result<std::string> encode_records(std::span<const snapshot::CommitRecord> records) {
  ColumnBuilder builder(record_type());
  for (const auto& [version, timestamp, info] : records) {
    builder.child(RecordField::version).append_number(version);
    append_time(builder.child(RecordField::timestamp), info.timestamp);
    append_time(builder.child(RecordField::in_commit_timestamp), info.in_commit_timestamp);
    builder.child(RecordField::operation).append_bytes(info.operation);
    append_properties(builder.child(RecordField::parameters), info.parameters);
    append_properties(builder.child(RecordField::metrics), info.metrics);
    builder.child(RecordField::engine).append_bytes(info.engine);
    builder.close_nested();
  }
  LAKEKIT_TRY(const Column columns, builder.finish());
  std::string section;
  Compressor compressor;
  append_varint(section, records.size());
  for (const Column& column : columns.children) LAKEKIT_CHECK(append_column(section, column, false, compressor));
  return section;
}

inline Properties properties_at(const Column& column, size_t row) {
  Properties properties;
  const std::vector<Column>& entries = column.children[0].children;
  const uint32_t* offsets = column.offsets.as<uint32_t>();
  for (size_t entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
    properties[std::string(entries[0].bytes_at(entry))] = entries[1].bytes_at(entry);
  }
  return properties;
}

LAKEKIT_INLINE Result<std::vector<snapshot::CommitRecord>> decode_history_pack(const Container& pack,
                                                                               std::vector<Description::Part>* parts) {
  Status status;
  Input in(pack.sections[0].bytes(), status);
  const size_t count = in.number_up_to(pack_versions);
  const Type type = record_type();
  std::vector<Column> columns;
  for (const Field& field : type.fields()) {
    const Bytes stored = in.field().rest();
    LAKEKIT_TRY(Column column, read_column(field.type, {stored, count, all_rows(count)}));
    columns.push_back(std::move(column));
    if (parts) parts->push_back({field.name, stored.size()});
  }
  std::vector<snapshot::CommitRecord> records(count);
  Version previous = pack.anchor.version / pack_versions * pack_versions - 1;
  for (size_t row = 0; row < count; ++row) {
    auto& [version, timestamp, info] = records[row];
    version = number_at(columns[RecordField::version], row).value_or(-1);
    info.timestamp = number_at(columns[RecordField::timestamp], row);
    info.in_commit_timestamp = number_at(columns[RecordField::in_commit_timestamp], row);
    info.operation = columns[RecordField::operation].bytes_at(row);
    info.parameters = properties_at(columns[RecordField::parameters], row);
    info.metrics = properties_at(columns[RecordField::metrics], row);
    info.engine = columns[RecordField::engine].bytes_at(row);
    if (version <= previous || version > pack.anchor.version || !stated_time(info)) return damage();
    timestamp = *stated_time(info);
    previous = version;
  }
  return records;
}

struct Pack {
  Version last = -1;  ///< Of the commits that were looked at.
  std::vector<snapshot::CommitRecord> records = {};
  uint64_t size = 0;
};

/// Empty on any doubt.
inline Pack read_pack(const delta::TableLocation& table, Version name) {
  const std::optional<Container> container = read_container(table, history_pack, name);
  if (!container || container->anchor.version / pack_versions * pack_versions != name) return {};
  Result<std::vector<snapshot::CommitRecord>> records = decode_history_pack(*container);
  if (!records) return {};
  return {container->anchor.version, *std::move(records), container->size};
}

inline Status extend_pack(const delta::TableLocation& table, Version name, std::span<const Version> commits,
                          Durability durability, Pack& pack) {
  LAKEKIT_TRY(const Anchor anchor, anchor_at(table, commits.back()));
  for (const Version version : commits) {
    if (version <= pack.last) continue;
    Result<snapshot::CommitRecord> record = snapshot::read_commit_record(table, version);
    // A commit that cannot be read is left out, and history reports it as it would without a pack.
    if (record && stated_time(record->info) == record->timestamp) pack.records.push_back(*std::move(record));
  }
  LAKEKIT_TRY(const std::string section, encode_records(pack.records));
  ContainerWriter writer;
  LAKEKIT_CHECK(writer.open(table, history_pack, name, anchor, durability));
  LAKEKIT_CHECK(writer.add(section));
  LAKEKIT_TRY(pack.size, writer.close());
  return {};
}

LAKEKIT_INLINE Result<PackTotals> write_history_packs(const delta::TableLocation& table,
                                                      std::span<const Version> commits, Durability durability) {
  PackTotals totals;
  while (!commits.empty()) {
    const Version name = commits[0] / pack_versions * pack_versions;
    size_t count = 1;
    while (count < commits.size() && commits[count] - name < pack_versions) ++count;
    Pack pack = read_pack(table, name);
    if (pack.last < commits[count - 1]) LAKEKIT_CHECK(extend_pack(table, name, commits.first(count), durability, pack));
    totals.commits += pack.records.size();
    totals.bytes += pack.size;
    commits = commits.subspan(count);
  }
  return totals;
}

LAKEKIT_INLINE std::vector<snapshot::CommitRecord> load_history(const delta::TableLocation& table, Version first,
                                                                Version last) {
  std::vector<snapshot::CommitRecord> records;
  const Result<std::vector<Version>> names = list_files(table, history_pack);
  if (!names) return records;
  for (const Version name : *names) {
    if (name > last || first - name >= pack_versions) continue;
    Pack pack = read_pack(table, name);
    for (snapshot::CommitRecord& record : pack.records) {
      if (record.version >= first && record.version <= last) records.push_back(std::move(record));
    }
  }
  return records;
}

}  // namespace lakekit::detail::index
