// What the names of folders and files say.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/input/files/hive.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::hive {

LAKEKIT_INLINE bool is_hidden(const FileInfo& file) {
  for (const std::string_view part : split(file.name, '/')) {
    if (part.starts_with('.') || (part.starts_with('_') && part.find('=') == part.npos)) return true;
  }
  return file.size == 0 && !file.name.ends_with(".parquet");
}

LAKEKIT_INLINE Status check_plain_folder(std::string_view folder, std::string_view file) {
  if (const size_t log = std::min(file.find("/_delta_log/"), file.find("/.hoodie/")); log != file.npos) {
    return fail(Errc::invalid_argument, join_path(folder, file.substr(0, log)), ": this is a ",
                file[log + 1] == '_' ? "Delta" : "Hudi", " table, and a folder of plain files cannot hold one");
  }
  // Only its own metadata says which of such a folder's files count.
  if (file.starts_with("_spark_metadata/") || file.ends_with(".metadata.json")) {
    return fail(Errc::unsupported, folder, ": ", file, " marks an Iceberg table or a Spark stream's ",
                "output, whose files may be unfinished or replaced; export its rows to a plain folder first");
  }
  return {};
}

LAKEKIT_INLINE FolderValues values_in_folders(std::string_view path) {
  FolderValues values;
  for (const std::string_view part : split(parent_path(path), '/')) {
    const size_t equals = part.find('=');
    if (equals == part.npos || equals == 0) continue;
    const std::string_view text = part.substr(equals + 1);
    values.emplace_back(percent_decode(part.substr(0, equals)), std::nullopt);
    if (!text.empty() && text != "__HIVE_DEFAULT_PARTITION__") values.back().second = percent_decode(text);
  }
  return values;
}

LAKEKIT_INLINE Type type_of_values(std::span<const std::string_view> texts) {
  for (const Type type : {TypeId::int64, TypeId::date}) {
    const auto fits = [&type](std::string_view text) {
      const Result<Value> value = parse_value(text, type);
      return value && to_text(*value) == text;
    };
    if (!texts.empty() && std::all_of(texts.begin(), texts.end(), fits)) return type;
  }
  return TypeId::string;
}

}  // namespace lakekit::detail::hive
