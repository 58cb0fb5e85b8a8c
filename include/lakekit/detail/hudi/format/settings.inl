// Reading and checking table properties.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/reader.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/hudi/format/access.hpp"
#include "lakekit/detail/hudi/format/settings.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::hudi {

/// Takes text up to an unescaped one of `stops`, decoding its escapes.
inline std::string take_escaped(std::string_view& text, std::string_view stops) {
  std::string out;
  while (!text.empty() && stops.find(text[0]) == stops.npos) {
    size_t length = 1;
    if (text[0] != '\\' || text.size() == 1) {
      out += text[0];
    } else if (text[1] == '\n' || text[1] == '\r') {
      length = std::min(text.find_first_not_of("\r\n \t", 1), text.size());
    } else if (std::string_view("utnrf").find(text[1]) != std::string_view::npos) {
      // These mean what they do in JSON. A surrogate pair is two of them.
      length = text[1] != 'u'                                                                           ? 2
               : text.size() >= 12 && to_lower(text.substr(2, 2)) >= "d8" && text.substr(6, 2) == "\\u" ? 12
                                                                                                        : 6;
      const std::string spelled = concat('"', text.substr(0, length), '"');
      out += json::Reader(spelled).string();
    } else {
      out += text[length++];
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return out;
}

LAKEKIT_INLINE Properties parse_properties(std::string_view text) {
  const auto pass = [&](std::string_view letters) {
    text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
  };
  Properties properties;
  for (pass(" \t\r\n"); !text.empty(); pass(" \t\r\n")) {
    if (text[0] == '#' || text[0] == '!') {
      text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
      continue;
    }
    const std::string name = take_escaped(text, "=: \t\r\n");
    pass(" \t");
    text.remove_prefix(text.starts_with('=') || text.starts_with(':'));
    pass(" \t");
    properties[name] = take_escaped(text, "\r\n");
  }
  return properties;
}

LAKEKIT_INLINE std::string_view Settings::get(std::string_view name) const {
  const auto found = properties.find(name);
  return found == properties.end() ? std::string_view() : found->second;
}

/// Without the `:SIMPLE` that a custom key generator adds.
inline std::vector<std::string> field_list(std::string_view text) {
  std::vector<std::string> names;
  for (const std::string_view part : split(text, ',')) {
    if (!trim(part).empty()) names.emplace_back(trim(part.substr(0, part.find(':'))));
  }
  return names;
}

inline std::string_view class_name(std::string_view qualified) {
  constexpr std::string_view package = "org.apache.hudi.";
  return qualified.starts_with(package) ? qualified.substr(qualified.rfind('.') + 1) : qualified;
}

inline void read_merging(Settings& settings) {
  const auto require = [&](std::string_view name, std::initializer_list<std::string_view> known) {
    const std::string_view value = settings.get(name);
    if (value.empty() || std::find(known.begin(), known.end(), class_name(value)) != known.end()) return;
    settings.unknown_merging = concat(name, '=', value);
  };
  const std::string_view mode = settings.get("hoodie.record.merge.mode");
  require("hoodie.record.merge.mode", {"EVENT_TIME_ORDERING", "COMMIT_TIME_ORDERING"});
  require("hoodie.compaction.payload.class",
          {"OverwriteWithLatestAvroPayload", "DefaultHoodieRecordPayload", "EventTimeAvroPayload"});
  if (mode.empty()) require("hoodie.compaction.record.merger.strategy", {"eeb8d96f-b1e4-49fd-bbf8-28ac514178e5"});
  require("hoodie.table.partial.update.mode", {"NONE"});
  require("hoodie.record.merge.property.hoodie.payload.delete.field", {});

  const std::string_view payload = class_name(settings.get("hoodie.compaction.payload.class"));
  const bool later_commit_wins = !mode.empty()     ? mode == "COMMIT_TIME_ORDERING"
                                 : payload.empty() ? settings.table_version < 8
                                                   : payload == "OverwriteWithLatestAvroPayload";
  // A copy-on-write table merged its rows as it wrote them; there the field only says how to carry on.
  if (later_commit_wins && (settings.merge_on_read || !mode.empty())) return;
  settings.ordering = field_list(settings.get("hoodie.table.ordering.fields"));
  if (settings.ordering.empty()) settings.ordering = field_list(settings.get("hoodie.table.precombine.field"));
}

inline bool has_plain_folders(const Settings& settings) {
  const std::string_view type = settings.get("hoodie.table.keygenerator.type");
  const std::string_view name = class_name(settings.get("hoodie.table.keygenerator.class"));
  if (settings.get("hoodie.datasource.write.slash.separated.date.partitioning") == "true") return false;
  if (!type.empty()) return type.starts_with("SIMPLE") || type.starts_with("COMPLEX");
  return name == "SimpleKeyGenerator" || name == "SimpleAvroKeyGenerator" || name == "ComplexKeyGenerator" ||
         name == "ComplexAvroKeyGenerator";
}

inline Status check_readable(const Settings& settings) {
  const std::string_view type = settings.get("hoodie.table.type"),
                         format = settings.get("hoodie.table.base.file.format");
  if (settings.get("hoodie.table.version").empty()) return fail(Errc::corrupt, "hoodie.table.version is missing");
  if (settings.table_version != 6 && settings.table_version != 8 && settings.table_version != 9) {
    return fail(Errc::unsupported, "Hudi table version ", settings.get("hoodie.table.version"),
                " is not supported; 6, 8 and 9 are");
  }
  if (!type.empty() && type != "COPY_ON_WRITE" && type != "MERGE_ON_READ") {
    return fail(Errc::unsupported, "the table type ", quote(type), " is not supported");
  }
  if (!format.empty() && !equals_ignoring_case(format, "PARQUET")) {
    return fail(Errc::unsupported, format, " base files are not supported; only Parquet is");
  }
  if (!settings.get("hoodie.bootstrap.base.path").empty()) {
    return fail(Errc::unsupported, "a bootstrapped table (hoodie.bootstrap.base.path) is not supported");
  }
  if (const auto table_format = settings.get("hoodie.table.format");
      !table_format.empty() && table_format != "native") {
    return fail(Errc::unsupported, "hoodie.table.format=", table_format, " is not supported");
  }
  return {};
}

/// Hudi replaces the file by way of a backup, which alone is there for a moment.
inline Result<std::string> find_properties(Storage& storage, std::string_view root) {
  for (const char* name : {".hoodie/hoodie.properties", ".hoodie/hoodie.properties.backup"}) {
    const std::string path = join_path(root, name);
    LAKEKIT_TRY(const std::optional<FileInfo> info, storage.stat(path));
    if (info) return path;
  }
  return std::string();
}

LAKEKIT_INLINE Result<bool> is_table(Storage& storage, std::string_view root) {
  LAKEKIT_TRY(const std::string path, find_properties(storage, root));
  return !path.empty();
}

LAKEKIT_INLINE Result<Settings> load_settings(Storage& storage, std::string_view root) {
  LAKEKIT_TRY(const std::string path, find_properties(storage, root));
  if (path.empty()) return fail(Errc::not_found, root, ": this is no Hudi table; .hoodie/hoodie.properties is missing");
  LAKEKIT_TRY(const Buffer text, storage.read(path));
  Settings settings{.properties = parse_properties(text.text())};
  settings.table_version =
      static_cast<int>(std::clamp<int64_t>(parse_int(settings.get("hoodie.table.version")).value_or(0), 0, 1000));
  if (const Status readable = check_readable(settings); !readable) return readable.error().at(path);
  settings.merge_on_read = settings.get("hoodie.table.type") == "MERGE_ON_READ";
  settings.has_meta_fields = settings.get("hoodie.populate.meta.fields") != "false";
  settings.drops_partition_columns = settings.get("hoodie.datasource.write.drop.partition.columns") == "true";
  settings.folders_hold_values = has_plain_folders(settings);
  settings.key = field_list(settings.get("hoodie.table.recordkey.fields"));
  settings.partition_fields = field_list(settings.get("hoodie.table.partition.fields"));
  const std::string_view timeline = settings.get("hoodie.timeline.path");
  settings.timeline_folder = join_path(root, ".hoodie");
  if (settings.table_version >= 8) {
    settings.timeline_folder = join_path(settings.timeline_folder, timeline.empty() ? "timeline" : timeline);
  }
  read_merging(settings);
  return settings;
}

}  // namespace lakekit::detail::hudi
