// Taking Parquet files that others wrote into a new table.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/parallel.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/delta/schema/statistics.hpp"
#include "lakekit/detail/ops/convert/adoption.hpp"
#include "lakekit/detail/ops/sync/copier.hpp"
#include "lakekit/detail/parquet/read/file/statistics.hpp"
#include "lakekit/detail/snapshot/files/list_memory.hpp"
#include "lakekit/detail/txn/evolution.hpp"

namespace lakekit::detail::converting {

/// The Delta type under which other engines read a column of `type` as it is stored.
inline Result<Type> adopted_type(const Type& type, const std::string& path, std::vector<std::string>& remarks) {
  if (type.is_nested() && type.id() != TypeId::variant) {
    std::vector<Field> fields(type.fields().begin(), type.fields().end());
    for (Field& field : fields) {
      LAKEKIT_TRY(field.type, adopted_type(field.type, concat(path, path.empty() ? "" : ".", field.name), remarks));
    }
    return type.with_fields(std::move(fields));
  }
  const bool half = type.annotation() == Annotation::float16;
  if (half || type.id() == TypeId::time || type.id() == TypeId::uuid) {
    return fail(Errc::unsupported, "column ", path, " is ", half ? "float16" : type.to_string(),
                ", which Delta lacks; load the files with the write command, which converts it");
  }
  if (type.is_timestamp() && type.unit() == TimeUnit::nanos) {
    remarks.push_back(concat("column ", path, " is stored in nanoseconds: lakekit reads it in microseconds, and Spark ",
                             "refuses it until the files are rewritten"));
  }
  return type.id() == TypeId::null ? type : delta::storable_schema({{.type = type}})[0].type;
}

/// The footer's statistics of one leaf, over all row groups.
inline delta::LeafSummary summarize(const pq_read::File& file, size_t leaf, const Type& type) {
  delta::LeafSummary summary{.null_count = 0};
  bool bounded = true;
  for (size_t group = 0; group < file.metadata().row_groups.size(); ++group) {
    const int64_t nulls = pq_read::chunk_null_count(file, {group, leaf});
    const uint64_t rows = file.group_rows(group);
    if (nulls < 0 || static_cast<uint64_t>(nulls) > rows) summary.null_count.reset();
    if (summary.null_count) *summary.null_count += nulls;
    if (rows == 0 || static_cast<uint64_t>(nulls) == rows) continue;
    summary.has_nan |= type.is_float() && file.chunk({group, leaf}).statistics.nan_count != 0;
    const pq_read::Bounds bounds = pq_read::chunk_bounds(file, {group, leaf});
    const Result<Value> min = cast(bounds.min, type), max = cast(bounds.max, type);
    bounded &= min && max && !min->is_null() && !max->is_null();
    if (bounded && (summary.min.is_null() || compare(*min, summary.min) < 0)) summary.min = *min;
    if (bounded && (summary.max.is_null() || compare(*max, summary.max) > 0)) summary.max = *max;
  }
  if (!bounded) summary.min = summary.max = Value();
  return summary;
}

inline const pq_read::Node* node_at(const pq_read::File& file, std::span<const std::string> names) {
  const pq_read::Node* node = &file.tree().root;
  for (const std::string& name : names) {
    const auto child = std::find_if(node->children.begin(), node->children.end(),
                                    [&](const pq_read::Node& other) { return other.field.name == name; });
    if (child == node->children.end()) return nullptr;
    node = &*child;
  }
  return node->children.empty() ? node : nullptr;
}

/// Some writers keep a partition column in the files too. The table will read it from the folder's name.
inline Status check_partition_column(const pq_read::File& file, const Field& field, std::string_view text) {
  const pq_read::Node* node = node_at(file, {&field.name, 1});
  const Result<Value> value = parse_value(text, field.type);
  if (!node || !value) return {};
  const delta::LeafSummary held = summarize(file, node->leaf, field.type);
  if (held.min.is_null()) return {};
  const bool may_be_cut = field.type.layout() == Layout::bytes && text.size() > held.min.bytes().size();
  const bool agrees = may_be_cut ? compare(held.min, *value) <= 0 && compare(*value, held.max) <= 0
                                 : held.min == *value && held.max == *value;
  if (agrees) return {};
  return fail(Errc::invalid_data, "column ", field.name, " holds other values than its folder says");
}

inline Status describe_file(const pq_read::File& file, const Conversion& conversion, Candidate& candidate) {
  LAKEKIT_CHECK(check_names(file.tree().schema.fields()));
  for (const auto& [name, text] : candidate.partition_values) {
    if (is_utf8(name) && is_utf8(text.value_or(""))) continue;
    return fail(Errc::invalid_data, "the name of its folder is not UTF-8, which a partition value must be");
  }
  LAKEKIT_TRY(const Type type, adopted_type(file.tree().schema.as_type(), "", candidate.remarks));
  candidate.schema = std::vector<Field>(type.fields().begin(), type.fields().end());
  candidate.rows = file.rows();

  // Statistics go by name, so those for a table of just this file are right for the whole one.
  delta::Definition alone{.settings = delta::read_settings(conversion.options.properties)};
  std::vector<Field> kept(type.fields().begin(), type.fields().end());
  std::erase_if(kept, [&](const Field& field) { return conversion.columns && !conversion.columns->find(field.name); });
  alone.schema = alone.physical = delta::storable_schema(std::move(kept));
  for (const auto& [name, text] : candidate.partition_values) {
    const std::optional<size_t> index = alone.schema.find(name);
    if (!index) continue;
    alone.partition_fields.push_back(*index);
    if (text) LAKEKIT_CHECK(check_partition_column(file, alone.schema[*index], *text));
  }
  const std::vector<delta::StatisticsLeaf> leaves = delta::statistics_leaves(alone);
  std::vector<delta::LeafSummary> summaries;
  for (const delta::StatisticsLeaf& leaf : leaves) {
    const pq_read::Node* node = node_at(file, leaf.names);
    summaries.push_back(node ? summarize(file, node->leaf, leaf.type) : delta::LeafSummary{});
  }
  candidate.stats =
      delta::statistics_to_json(static_cast<int64_t>(file.rows()), leaves, summaries, delta::StatisticsOrigin::footer);
  return {};
}

inline Status examine_file(const Conversion& conversion, Candidate& candidate) {
  const std::string path = conversion.folder.file(candidate.info.name);
  LAKEKIT_TRY(auto source, conversion.folder.storage->open(path, candidate.info.size));
  const auto file = pq_read::File::open(std::move(source));
  if (!file) {
    if (file.error().code() != Errc::corrupt && file.error().code() != Errc::unsupported) return file.error();
    candidate.fault = file.error();
  } else if (const Status described = describe_file(**file, conversion, candidate); !described) {
    candidate.fault = described.error().at(path);
  }
  return {};
}

/// What a candidate takes from now until it is committed.
inline uint64_t memory_for(const Candidate& file) {
  const delta::FileAction add = {
      .path = file.info.name, .partition_values = file.partition_values, .stats = file.stats};
  return sizeof file + snapshot::copies_in_commit * snapshot::listed_size(add);
}

inline bool is_identical(const Schema& a, const Schema& b) {
  return a == b && std::equal(a.fields().begin(), a.fields().end(), b.fields().begin(),
                              [](const Field& x, const Field& y) { return x.metadata == y.metadata; });
}

LAKEKIT_INLINE Status Conversion::examine(std::vector<Candidate>& files) {
  constexpr size_t round = 64;
  uint64_t needed = 0;
  for (size_t first = 0; first < files.size(); first += round) {
    const size_t end = std::min(first + round, files.size());
    LAKEKIT_CHECK(
        parallel_for(options.resources, end - first, [&](size_t i) { return examine_file(*this, files[first + i]); }));
    for (size_t i = first; i < end; ++i) {
      // Most files have the same columns, and can share the memory for them.
      const bool shared = i > 0 && is_identical(files[i].schema, files[i - 1].schema);
      if (shared) files[i].schema = files[i - 1].schema;
      needed += memory_for(files[i]) + (shared || i == 0 ? 0 : files[i].schema.size() * sizeof(Field));
    }
    // The files to come are taken to be like these, so that a refusal comes early and names the whole need.
    const uint64_t expected = needed / end * files.size();
    if (expected > memory.bytes()) LAKEKIT_CHECK(snapshot::charge_list(memory, expected - memory.bytes(), folder));
  }
  return {};
}

LAKEKIT_INLINE Status Conversion::define(const Schema& schema, TableDefinition definition) {
  // That a file's column is required says nothing about the rows still to come.
  std::vector<Field> fields;
  for (const Field& field : schema.fields()) fields.push_back(txn::added_field(field));
  definition.properties = options.properties;
  LAKEKIT_TRY(delta::Metadata metadata, delta::new_metadata(std::move(fields), definition, staging.now_millis()));
  const bool has_rules =
      std::any_of(metadata.configuration.begin(), metadata.configuration.end(),
                  [](const auto& entry) { return entry.first.starts_with(delta::property::constraint_prefix); });
  if (has_rules || delta::read_settings(metadata.configuration).column_mapping != delta::ColumnMapping::none) {
    return fail(Errc::invalid_argument, "add constraints and column mapping with alter, after converting");
  }
  return txn::stage_metadata(staging, std::move(metadata));
}

inline Status copy_to_output(const Conversion& conversion, const std::vector<Candidate>& files) {
  std::vector<syncing::FileCopy> copies;
  for (const Candidate& file : files) {
    copies.push_back({.from = conversion.folder.file(file.info.name), .to = file.info.name, .size = file.info.size});
  }
  const syncing::Copier copier{.source = conversion.folder.storage,
                               .target = conversion.staging.location(),
                               .durability = conversion.options.durability,
                               .resources = conversion.options.resources,
                               .trusts_names = false};
  LAKEKIT_CHECK(copier.copy(copies));
  for (const syncing::FileCopy& copy : copies) {
    if (copy.outcome == syncing::FileCopy::Outcome::missing)
      return fail(Errc::not_found, copy.from, ": the file has just gone");
  }
  return {};
}

LAKEKIT_INLINE Status Conversion::adopt(std::vector<Candidate> files) {
  if (!in_place) LAKEKIT_CHECK(copy_to_output(*this, files));
  delta::Actions actions;
  actions.adds.reserve(files.size());
  for (Candidate& file : files) {
    delta::AddFile& add = actions.adds.emplace_back();
    add.path = delta::encode_path(file.info.name);
    add.partition_values = std::move(file.partition_values);
    add.size = static_cast<int64_t>(file.info.size);
    add.stats = std::move(file.stats);
    add.modification_time = delta::to_millis(file.info.modified);
    result.rows += file.rows;
    for (std::string& remark : file.remarks) {
      if (std::count(result.remarks.begin(), result.remarks.end(), remark) != 0) continue;
      result.remarks.push_back(std::move(remark));
    }
  }
  result.files = files.size();
  return staging.stage({.operation = "CONVERT",
                        .parameters = {{"numFiles", concat(files.size())}},
                        .metrics = {{"numConvertedFiles", files.size()}},
                        .actions = std::move(actions)});
}

LAKEKIT_INLINE Status check_faults(const std::vector<Candidate>& files) {
  constexpr size_t most_named = 10;
  std::string named;
  size_t count = 0;
  for (const Candidate& file : files) {
    if (file.fault && ++count <= most_named) named += concat(file.fault->message(), "; ");
  }
  if (count == 0) return {};
  if (count > most_named) named += concat("and ", count - most_named, " more files; ");
  return fail(Errc::invalid_data, named, "nothing was committed: fix ", count == 1 ? "that file" : "those files",
              " or move ", count == 1 ? "it" : "them", " away");
}

}  // namespace lakekit::detail::converting
