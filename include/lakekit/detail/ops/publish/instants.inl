// The content of the instants that the publisher writes.
#pragma once

#include <map>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/integers/varint.hpp"
#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/hudi/avro/avro.hpp"
#include "lakekit/detail/ops/publish/instants.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::publishing {

LAKEKIT_INLINE std::string Stamp::file_suffix() const {
  return concat("_0-0-", writer, '_', instant, ".parquet");
}

inline void write_stat(json::Writer& out, const hudi::WrittenFile& file) {
  const auto count = [&](std::string_view name, uint64_t number) {
    out.key(name).integer(static_cast<int64_t>(number));
  };
  out.begin_object().key("fileId").string(file.group.second).key("path").string(file.path);
  out.key("partitionPath").string(file.group.first);
  out.key("prevCommit").string(file.previous ? concat(*file.previous) : "null");
  count("numWrites", file.rows);
  count("numInserts", file.inserts);
  count("numUpdateWrites", file.updates);
  count("numDeletes", file.deletes);
  count("totalWriteBytes", file.size);
  count("totalWriteErrors", 0);
  count("fileSizeInBytes", file.size);
  out.end_object();
}

LAKEKIT_INLINE std::string encode_commit(const Stamp& stamp, const hudi::Instant& commit) {
  std::string text;
  json::Writer out(text);
  out.begin_object().key("partitionToWriteStats").begin_object();
  for (auto file = commit.written.begin(); file != commit.written.end();) {
    const std::string& partition = file->group.first;
    out.key(partition).begin_array();
    for (; file != commit.written.end() && file->group.first == partition; ++file) write_stat(out, *file);
    out.end_array();
  }
  out.end_object().key("compacted").boolean(false).key("operationType").string(commit.operation);
  out.key("extraMetadata").begin_object();
  if (!commit.schema.empty()) out.key("schema").string(commit.schema);
  out.key("lakekit.instant").string(concat(stamp.instant));
  out.key("lakekit.turn").string(concat(stamp.turn));
  out.key("lakekit.writer").string(concat(stamp.writer));
  out.key("lakekit.mode").string(stamp.mode == SyncMode::mirror ? "mirror" : "append");
  out.key("lakekit.source").string(stamp.source);
  out.key("lakekit.sourceVersion").string(concat(stamp.position.version));
  out.key("lakekit.sourceHash").string(concat(stamp.position.hash));
  out.end_object().end_object();
  return text;
}

LAKEKIT_INLINE std::optional<Stamp> decode_stamp(Bytes bytes) {
  json::Reader reader(as_text(bytes));
  json::Node extra;
  reader.enter_object();
  for (std::string_view key; reader.next_key(key);) {
    if (key == "extraMetadata") {
      extra = json::read_node(reader);
    } else {
      reader.skip();
    }
  }
  const auto instant = hudi::parse_instant(extra["lakekit.instant"].text);
  const auto turn = parse_int(extra["lakekit.turn"].text), writer = parse_int(extra["lakekit.writer"].text);
  const auto version = parse_int(extra["lakekit.sourceVersion"].text);
  const auto hash = parse_int(extra["lakekit.sourceHash"].text);
  if (!reader.finish() || !instant || !turn || *turn == INT64_MAX || !writer || !version || !hash) return std::nullopt;
  return Stamp{.instant = *instant,
               .turn = *turn,
               .writer = *writer,
               .source = extra["lakekit.source"].text,
               .mode = extra["lakekit.mode"].text == "mirror" ? SyncMode::mirror : SyncMode::append,
               .position = {*version, *hash}};
}

/// Avro's binary encoding.
struct AvroBytes {
  std::string out = {};

  void integer(int64_t number) { append_varint(out, zigzag_encode(number)); }
  void string(std::string_view text) {
    integer(static_cast<int64_t>(text.size()));
    out += text;
  }
  /// An array or a map is one block of `count` items, and then `end_items`.
  void begin_items(size_t count) {
    if (count > 0) integer(static_cast<int64_t>(count));
  }
  void end_items() { integer(0); }
  void strings(const std::vector<std::string_view>& texts) {
    begin_items(texts.size());
    for (const std::string_view text : texts) string(text);
    end_items();
  }
};

/// The fields that Hudi has no default for, and one of our own, which its readers pass over.
inline constexpr std::string_view cleaning_schema =
    R"({"type":"record","name":"HoodieCleanMetadata","namespace":"org.apache.hudi.avro.model","fields":[)"
    R"({"name":"startCleanTime","type":"string"},)"
    R"({"name":"timeTakenInMillis","type":"long"},)"
    R"({"name":"totalFilesDeleted","type":"int"},)"
    R"({"name":"earliestCommitToRetain","type":"string"},)"
    R"({"name":"lastCompletedCommitTimestamp","type":"string"},)"
    R"({"name":"partitionMetadata","type":{"type":"map","values":)"
    R"({"type":"record","name":"HoodieCleanPartitionMetadata","fields":[)"
    R"({"name":"partitionPath","type":"string"},)"
    R"({"name":"policy","type":"string"},)"
    R"({"name":"deletePathPatterns","type":{"type":"array","items":"string"}},)"
    R"({"name":"successDeleteFiles","type":{"type":"array","items":"string"}},)"
    R"({"name":"failedDeleteFiles","type":{"type":"array","items":"string"}}]}}},)"
    R"({"name":"version","type":"int"},)"
    R"({"name":"byLakekit","type":"boolean"}]})";

inline std::string cleaning_record(const Cleaning& cleaning) {
  std::map<std::string_view, std::vector<std::string_view>> by_partition;
  for (const std::string& path : cleaning.files) by_partition[parent_path(path)].push_back(file_name(path));
  AvroBytes record;
  record.string(concat(cleaning.instant));
  record.integer(0);
  record.integer(static_cast<int64_t>(cleaning.files.size()));
  record.string(concat(cleaning.earliest_kept));
  record.string(concat(cleaning.last_commit));
  record.begin_items(by_partition.size());
  for (const auto& [partition, names] : by_partition) {
    record.string(partition);  // the map's key
    record.string(partition);
    record.string("KEEP_LATEST_COMMITS");
    record.strings(names);
    record.strings(names);
    record.strings({});
  }
  record.end_items();
  record.integer(2);
  return record.out + '\1';
}

LAKEKIT_INLINE std::string encode_cleaning(const Cleaning& cleaning) {
  const Uuid random = Uuid::random();
  const std::string_view sync_marker = as_text(random.bytes);
  AvroBytes file{"Obj\1"};
  file.begin_items(1);
  file.string("avro.schema");
  file.string(cleaning_schema);
  file.end_items();
  file.out += sync_marker;
  file.begin_items(1);
  file.string(cleaning_record(cleaning));
  file.out += sync_marker;
  return file.out;
}

LAKEKIT_INLINE std::optional<Version> decode_earliest_kept(Bytes bytes) {
  const Result<std::string> text = avro::container_as_json(bytes);
  if (!text) return std::nullopt;
  const Result<json::Node> cleaning = json::parse(*text);
  if (!cleaning || !(*cleaning)["byLakekit"].is_true()) return std::nullopt;
  return hudi::parse_instant((*cleaning)["earliestCommitToRetain"].text);
}

}  // namespace lakekit::detail::publishing
