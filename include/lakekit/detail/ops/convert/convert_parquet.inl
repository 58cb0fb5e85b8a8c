// `convert` of a folder of Parquet files, partitioned as Hive does it.
#pragma once

#include <algorithm>
#include <map>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/field_union.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/input/files/hive.hpp"
#include "lakekit/detail/ops/convert/adoption.hpp"

namespace lakekit::detail::converting {

inline std::vector<std::string> partition_names(const Candidate& file) {
  std::vector<std::string> names;
  for (const auto& value : file.partition_values) names.push_back(value.first);
  return names;
}

/// The first of the files whose `key` is the most common, so that the odd ones are blamed and not the many.
inline const Candidate& most_typical(const std::vector<Candidate>& files, std::string (*key)(const Candidate&)) {
  std::map<std::string, size_t> counts;
  size_t most = 0;
  for (const Candidate& file : files) {
    if (!file.fault) most = std::max(most, ++counts[key(file)]);
  }
  for (const Candidate& file : files) {
    if (!file.fault && counts[key(file)] == most) return file;
  }
  return files.front();
}

class FolderConverter {
 public:
  explicit FolderConverter(Conversion& conversion) : conversion_(conversion), folder_(conversion.folder) {}

  Status run() {
    LAKEKIT_CHECK(find_files());
    LAKEKIT_CHECK(find_partition_columns());
    LAKEKIT_CHECK(conversion_.examine(files_));
    merge_schemas();
    for (size_t column = 0; column < partition_by_.size(); ++column) type_partition_column(column);
    LAKEKIT_CHECK(check_faults(files_));
    LAKEKIT_CHECK(conversion_.define(std::move(fields_), {.partition_by = partition_by_}));
    return conversion_.adopt(std::move(files_));
  }

 private:
  template <class... Parts>
  void blame(Candidate& file, const Parts&... parts) const {
    if (!file.fault) file.fault = fail(Errc::invalid_data, folder_.file(file.info.name), ": ", parts...);
  }

  Status find_files() {
    LAKEKIT_TRY(auto entries, folder_.storage->list(folder_.path, {.recursive = true}));
    for (FileInfo& entry : entries) {
      LAKEKIT_CHECK(hive::check_plain_folder(folder_.path, entry.name));
      if (hive::is_hidden(entry)) continue;
      delta::StringMap values = hive::values_in_folders(entry.name);
      files_.push_back({.info = std::move(entry), .partition_values = std::move(values)});
    }
    if (!files_.empty()) return {};
    return fail(Errc::not_found, folder_.path, ": there is no folder with Parquet files here");
  }

  Status find_partition_columns() {
    const auto layout_of = [](const Candidate& file) { return join(partition_names(file), ", "); };
    partition_by_ = partition_names(most_typical(files_, layout_of));
    const std::string layout = join(partition_by_, ", ");
    for (Candidate& file : files_) {
      if (layout_of(file) != layout) blame(file, "its folders give (", layout_of(file), "), not (", layout, ')');
    }
    const Schema& given = conversion_.options.partition_by;
    const bool all_given = given.size() == partition_by_.size() &&
                           std::all_of(partition_by_.begin(), partition_by_.end(),
                                       [&](const std::string& name) { return given.find(name).has_value(); });
    if (given.size() == 0 || all_given) return {};
    return fail(Errc::invalid_argument, folder_.path, ": its folders are partitioned by (", layout, "), not by (",
                given.to_string(), ')');
  }

  void merge_schemas() {
    const Candidate& typical = most_typical(files_, [](const Candidate& file) { return file.schema.to_string(); });
    Schema merged = typical.schema;
    for (Candidate& file : files_) {
      if (file.fault) continue;
      Result<Schema> both = union_of(merged, file.schema);
      if (both) {
        merged = *std::move(both);
      } else {
        blame(file, both.error().message(), " as in ", first_to_clash_with(file, typical).info.name);
      }
    }
    fields_.assign(merged.fields().begin(), merged.fields().end());
  }

  const Candidate& first_to_clash_with(const Candidate& file, const Candidate& typical) const {
    if (!union_of(typical.schema, file.schema)) return typical;
    return *std::find_if(files_.begin(), files_.end(), [&](const Candidate& other) {
      return &other == &file || (!other.fault && !union_of(other.schema, file.schema));
    });
  }

  Type inferred_type(size_t column) const {
    std::vector<std::string_view> texts;
    for (const Candidate& file : files_) {
      if (!file.fault && file.partition_values[column].second)
        texts.emplace_back(*file.partition_values[column].second);
    }
    return hive::type_of_values(texts);
  }

  void type_partition_column(size_t column) {
    const Schema& given = conversion_.options.partition_by;
    const std::string& name = partition_by_[column];
    const std::optional<size_t> stated = given.find(name), stored = find_field(fields_, name);
    Field& field = stored ? fields_[*stored] : fields_.emplace_back(Field{.name = name});
    if (stated) field = given[*stated];
    if (field.type.id() == TypeId::null) field.type = inferred_type(column);
    field = delta::storable_schema({field})[0];
    for (Candidate& file : files_) {
      if (file.fault) continue;
      auto& [key, text] = file.partition_values[column];
      key = field.name;
      const Result<Value> value = delta::parse_partition_value(text.value_or(""), field.type);
      if (value) {
        text = delta::partition_text(*value);
      } else {
        blame(file, "partition column ", name, ": ", value.error().message());
      }
    }
  }

  Conversion& conversion_;
  const delta::TableLocation& folder_;
  std::vector<Candidate> files_;
  std::vector<std::string> partition_by_;
  std::vector<Field> fields_;
};

LAKEKIT_INLINE Status convert_parquet_folder(Conversion& conversion) {
  return FolderConverter(conversion).run();
}

}  // namespace lakekit::detail::converting
