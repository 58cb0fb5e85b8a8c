#include "conformance/model_table.hpp"

#include <algorithm>

#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/codec/roaring/roaring.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"

namespace lakekit::conformance {
namespace {

using detail::concat;
using detail::json::quoted;

constexpr int64_t table_epoch_millis = 1'704'067'200'000;
constexpr std::string_view mapping_property = "delta.columnMapping.mode";

constexpr std::string_view file_action_schema =
    "add struct<path: string, partitionValues: map<string, string>, size: long, modificationTime: long, "
    "dataChange: boolean, stats: string, deletionVector: struct<storageType: string, pathOrInlineDv: string, "
    "offset: int, sizeInBytes: int, cardinality: long>>, "
    "remove struct<path: string, deletionTimestamp: long, dataChange: boolean>";
constexpr std::string_view other_action_schema =
    "metaData struct<id: string, name: string, description: string, format: struct<provider: string, "
    "options: map<string, string>>, schemaString: string, partitionColumns: array<string>, "
    "configuration: map<string, string>, createdTime: long>, protocol struct<minReaderVersion: int, "
    "minWriterVersion: int, readerFeatures: array<string>, writerFeatures: array<string>>, "
    "txn struct<appId: string, version: long, lastUpdated: long>";

std::string json_list(const std::vector<std::string>& texts) {
  std::string out;
  for (const std::string& text : texts) out += concat(out.empty() ? "" : ",", quoted(text));
  return concat('[', out, ']');
}

std::string json_map(const Properties& properties) {
  std::string out;
  for (const auto& [key, value] : properties) out += concat(out.empty() ? "" : ",", quoted(key), ':', quoted(value));
  return concat('{', out, '}');
}

detail::Uuid uuid_from(std::string_view seed) {
  detail::Uuid uuid;
  for (const size_t half : {0, 1}) detail::store(&uuid.bytes[half * 8], detail::xxh64(detail::as_bytes(seed), half));
  return uuid;
}

std::string big_endian(uint32_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16), static_cast<char>(number >> 8),
          static_cast<char>(number)};
}

std::string z85(std::string bytes) {
  constexpr std::string_view digits =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
  bytes.resize((bytes.size() + 3) / 4 * 4);
  std::string out;
  for (size_t start = 0; start < bytes.size(); start += 4) {
    const uint32_t group = __builtin_bswap32(detail::load<uint32_t>(&bytes[start]));
    for (uint32_t weight = 85 * 85 * 85 * 85; weight != 0; weight /= 85) out += digits[group / weight % 85];
  }
  return out;
}

}  // namespace

std::string log_file(Version version, std::string_view ending) {
  return concat("_delta_log/", detail::zero_padded(static_cast<uint64_t>(version), 20), ending);
}

ModelTable::ModelTable(Suite& suite, std::string_view name, std::string_view feature, std::string description)
    : suite_(suite),
      name_(concat("delta/", name)),
      feature_(concat("delta/", feature)),
      description_(std::move(description)) {
  suite_.files[name_ + "/test_case_info.json"] =
      json_map({{"name", std::string(name)}, {"description", description_}}) + '\n';
}

std::string& ModelTable::file(std::string_view path) {
  return suite_.files[concat(name_, "/delta/", path)];
}

ModelTable& ModelTable::erase(std::string_view path) {
  suite_.files.erase(concat(name_, "/delta/", path));
  return *this;
}

ModelTable& ModelTable::action(std::string_view json) {
  pending_ += concat(json, '\n');
  return *this;
}

ModelTable& ModelTable::protocol(int reader, int writer, const std::vector<std::string>& features,
                                 std::vector<std::string> for_writers) {
  for_writers.insert(for_writers.end(), features.begin(), features.end());
  reader_ = reader;
  writer_ = writer;
  protocol_ = concat(R"({"protocol":{"minReaderVersion":)", reader, R"(,"minWriterVersion":)", writer);
  if (reader == 3) protocol_ += R"(,"readerFeatures":)" + json_list(features);
  if (writer == 7) protocol_ += R"(,"writerFeatures":)" + json_list(for_writers);
  return action(protocol_ += "}}");
}

std::vector<Field> ModelTable::mapped_fields(const Schema& schema) {
  std::vector<Field> fields(schema.fields().begin(), schema.fields().end());
  std::erase_if(column_ids_, [&schema](const auto& column) { return !schema.find(column.first); });
  for (Field& field : fields) {
    if (const auto old = schema_.find(field.name); old && !(schema_[*old].type == field.type)) {
      const auto delta_name = [](const Type& type) {
        return type.id() == TypeId::int32 ? "integer" : type.to_string();
      };
      field.metadata["delta.typeChanges"] = concat(
          '[', json_map({{"fromType", delta_name(schema_[*old].type)}, {"toType", delta_name(field.type)}}), ']');
    }
    if (!properties_.contains(mapping_property)) continue;
    int32_t& id = column_ids_[field.name];
    if (id == 0) id = ++last_column_id_;
    field.metadata["delta.columnMapping.id"] = concat(id);
    field.metadata["delta.columnMapping.physicalName"] = quoted(concat("col-", id));
  }
  if (last_column_id_ != 0) properties_["delta.columnMapping.maxColumnId"] = concat(last_column_id_);
  return fields;
}

ModelTable& ModelTable::define(std::string_view schema, std::vector<std::string> partition_by, Properties properties) {
  if (protocol_.empty()) protocol(1, 2);
  partition_by_ = std::move(partition_by);
  properties_ = std::move(properties);
  schema_ = mapped_fields(suite_.schema(schema));
  for (auto& entry : live_) {
    for (Json& row : entry.second.rows) {
      std::erase_if(row.children, [this](const Json& cell) { return !schema_.find(cell.key); });
    }
  }
  metadata_ = concat(R"({"metaData":{"id":")", uuid_from(name_).to_string(),
                     R"(","format":{"provider":"parquet","options":{}},"schemaString":)",
                     quoted(suite_.take(detail::delta::schema_to_json(schema_))), R"(,"partitionColumns":)",
                     json_list(partition_by_), R"(,"configuration":)", json_map(properties_), R"(,"createdTime":)",
                     table_epoch_millis, "}}");
  return action(metadata_);
}

ModelTable& ModelTable::rename(const std::string& from, const std::string& to) {
  column_ids_[to] = column_ids_[from];
  for (auto& entry : live_) {
    for (Json& row : entry.second.rows) {
      for (Json& cell : row.children) cell.key = cell.key == from ? to : cell.key;
    }
  }
  return *this;
}

std::string ModelTable::add_action(const DataFile& file) const {
  return concat(R"({"add":{"path":)", file.path, file.members, file.vector, "}}");
}

ModelTable& ModelTable::add(const std::string& name, std::string_view rows, const FileShape& shape) {
  DataFile& added = live_[name] = {};
  added.rows = suite_.take(parse_rows(rows, schema_));

  std::vector<Field> stored;
  for (const Field& field : schema_.fields()) {
    if (std::count(partition_by_.begin(), partition_by_.end(), field.name) == 0) stored.push_back(field);
  }
  Batch batch = suite_.take(to_batch(added.rows, stored));
  if (const auto mode = properties_.find(mapping_property); mode != properties_.end()) {
    for (Field& field : stored) {
      field.id = column_ids_[field.name];
      // In id mode the names must not matter, so they are made useless.
      field.name = concat(mode->second == "id" ? "unrelated-" : "col-", *field.id);
    }
    batch.schema = stored;
  }
  const size_t size = (file(name) = suite_.parquet(batch, shape.options)).size();

  const std::string stats = shape.stats.empty() ? concat(R"({"numRecords":)", added.rows.size(), '}') : shape.stats;
  added.path = quoted(shape.log_path.empty() ? detail::percent_encode(name, "/=-._") : shape.log_path);
  added.extent = concat(R"(,"partitionValues":)", shape.partition_values, R"(,"size":)", size);
  added.members = concat(added.extent, R"(,"modificationTime":)", table_epoch_millis, R"(,"dataChange":)",
                         shape.data_change ? "true" : "false", R"(,"stats":)", quoted(stats));
  return action(add_action(added));
}

ModelTable& ModelTable::remove(const std::string& name, bool data_change) {
  const DataFile removed = std::move(live_.extract(name).mapped());
  return action(concat(R"({"remove":{"path":)", removed.path, R"(,"deletionTimestamp":)", table_epoch_millis,
                       R"(,"dataChange":)", data_change ? "true" : "false", R"(,"extendedFileMetadata":true)",
                       removed.extent, removed.vector, "}}"));
}

ModelTable& ModelTable::delete_rows(const std::string& name, const std::vector<uint64_t>& positions,
                                    bool inline_vector) {
  DataFile changed = live_[name];
  remove(name);
  changed.deleted.insert(positions.begin(), positions.end());
  detail::RoaringBitmap bitmap;
  for (const uint64_t position : changed.deleted) bitmap.add(position);
  std::string bytes = "\xd1\xd3\x39\x64";  // the magic number 1681511377
  bitmap.serialize(bytes);

  std::string place = concat(R"("storageType":"i","pathOrInlineDv":)", quoted(z85(bytes)));
  if (!inline_vector) {
    const detail::Uuid id = uuid_from(concat(name, next_version_));
    file(concat("dv/deletion_vector_", id.to_string(), ".bin")) =
        concat('\1', big_endian(static_cast<uint32_t>(bytes.size())), bytes,
               big_endian(detail::crc32(detail::as_bytes(bytes))));
    place = concat(R"("storageType":"u","offset":1,"pathOrInlineDv":)",
                   quoted("dv" + z85(std::string(detail::as_text(id.bytes)))));
  }
  changed.vector = concat(R"(,"deletionVector":{)", place, R"(,"sizeInBytes":)", bytes.size(), R"(,"cardinality":)",
                          changed.deleted.size(), '}');
  return action(add_action(live_[name] = std::move(changed)));
}

ModelTable& ModelTable::record_changes(const std::string& name, std::string_view rows) {
  const Schema schema = suite_.schema(concat(schema_.to_string(), ", _change_type string"));
  const std::string path = "_change_data/" + name;
  const size_t size = (file(path) = suite_.parquet(suite_.take(parse_rows(rows, schema)), schema)).size();
  return action(
      concat(R"({"cdc":{"path":)", quoted(path), R"(,"partitionValues":{},"size":)", size, R"(,"dataChange":false}})"));
}

ModelTable& ModelTable::commit() {
  const Version version = next_version_++;
  const int64_t time = table_epoch_millis + version * 1000;
  const bool stamped = properties_.contains("delta.enableInCommitTimestamps");
  file(log_file(version)) =
      concat(R"({"commitInfo":{)", stamped ? concat(R"("inCommitTimestamp":)", time, ',') : "", R"("timestamp":)", time,
             R"(,"operation":"WRITE","operationParameters":{}}})", '\n', std::exchange(pending_, {}));

  State& state = versions_[version];
  state.schema = schema_;
  state.metadata = concat(R"({"version":)", version, R"(,"properties":)", json_map(properties_),
                          R"(,"min_reader_version":)", reader_, R"(,"min_writer_version":)", writer_, "}\n");
  for (const auto& entry : live_) {
    for (size_t position = 0; position < entry.second.rows.size(); ++position) {
      if (!entry.second.deleted.contains(position)) state.rows.push_back(entry.second.rows[position]);
    }
  }
  return *this;
}

ModelTable& ModelTable::checkpoint(CheckpointForm form) {
  const Version version = next_version_ - 1;
  const std::string others = concat(protocol_, '\n', metadata_, '\n');
  std::string adds;
  for (const auto& entry : live_) adds += add_action(entry.second) + '\n';
  const auto encode = [this](const std::string& actions, bool with_others) {
    const std::string schema = concat(file_action_schema, with_others ? concat(", ", other_action_schema) : "");
    return suite_.parquet(suite_.take(parse_lines(actions)), suite_.schema(schema));
  };

  std::string hint = concat(R"({"version":)", version, R"(,"size":)", live_.size() + 2);
  if (form == CheckpointForm::classic) {
    file(log_file(version, ".checkpoint.parquet")) = encode(others + adds, true);
  } else if (form == CheckpointForm::multi_part) {
    file(log_file(version, ".checkpoint.0000000001.0000000002.parquet")) = encode(adds, true);
    file(log_file(version, ".checkpoint.0000000002.0000000002.parquet")) = encode(others, true);
    hint += R"(,"parts":2)";
  } else {
    const std::string id = uuid_from(adds).to_string();
    const size_t size = (file(concat("_delta_log/_sidecars/", id, ".parquet")) = encode(adds, false)).size();
    file(log_file(version, concat(".checkpoint.", id, ".json"))) =
        concat(R"({"checkpointMetadata":{"version":)", version, "}}\n", others, R"({"sidecar":{"path":")", id,
               R"(.parquet","sizeInBytes":)", size, R"(,"modificationTime":)", table_epoch_millis, "}}\n");
  }
  file("_delta_log/_last_checkpoint") = hint + '}';
  return *this;
}

ModelTable& ModelTable::clean_log() {
  while (versions_.size() > 1) erase(log_file(versions_.extract(versions_.begin()).key()));
  return *this;
}

Check ModelTable::check(std::string_view label) const {
  return {.name = label == "latest" ? name_ : concat(name_, '@', label),
          .feature = feature_,
          .description = description_,
          .path = name_ + "/delta"};
}

void ModelTable::expect_version(Version version, const std::string& label) {
  const State& state = versions_[version];
  const std::string folder = concat(name_, "/expected/", label, '/');
  suite_.files[folder + "table_version_metadata.json"] = state.metadata;
  suite_.files[folder + "table_content/part-0.parquet"] = suite_.parquet(state.rows, state.schema);
  Check read = check(label);
  read.expected = folder + "table_content.jsonl";
  if (label != "latest") read.flags = {"--version", concat(version)};
  suite_.expect(read, state.rows, state.schema);
}

void ModelTable::expect_rows() {
  expect_version(next_version_ - 1, "latest");
  for (const auto& entry : versions_) {
    if (entry.first != next_version_ - 1) expect_version(entry.first, concat('v', entry.first));
  }
}

void ModelTable::expect_where(const std::string& where, std::string_view rows) {
  Check read = check("where");
  read.flags = {"--where", where};
  read.expected = name_ + "/expected_where.jsonl";
  suite_.expect(read, suite_.take(parse_rows(rows, schema_)), schema_);
}

void ModelTable::expect_changes(Version from, Version to, std::string_view rows) {
  const Schema schema = suite_.schema(concat(schema_.to_string(), ", _change_type string, _commit_version long"));
  const std::string label = concat("changes-", from, '-', to);
  Check read = check(label);
  read.verb = "changes";
  read.flags = {"--from", concat(from), "--to", concat(to)};
  read.expected = concat(name_, "/expected_", label, ".jsonl");
  suite_.expect(read, suite_.take(parse_rows(rows, schema)), schema);
}

void ModelTable::expect_refusal(std::vector<std::string> flags) {
  Check read = check("latest");
  read.flags = std::move(flags);
  suite_.add(read);
}

}  // namespace lakekit::conformance
