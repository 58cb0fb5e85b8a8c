// Walking folders and patterns.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/pattern.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/input/files/hive.hpp"
#include "lakekit/detail/input/files/listing.hpp"
#include "lakekit/detail/input/text/evidence.hpp"
#include "lakekit/detail/input/text/input_file.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::input {

LAKEKIT_INLINE InputFormat format_by_name(std::string_view path) {
  static constexpr std::pair<std::string_view, InputFormat> endings[] = {
      {".csv", InputFormat::csv},         {".tsv", InputFormat::tsv},      {".tab", InputFormat::tsv},
      {".jsonl", InputFormat::jsonl},     {".ndjson", InputFormat::jsonl}, {".json", InputFormat::jsonl},
      {".parquet", InputFormat::parquet}, {".pq", InputFormat::parquet}};
  const std::string name = plain_name(path);
  for (const auto& [ending, format] : endings) {
    if (name.ends_with(ending)) return format;
  }
  return InputFormat::detect;
}

/// `folder` without the `name=value` folders at its end.
inline std::string_view above_partitions(std::string_view folder) {
  while (file_name(folder).find('=') != std::string_view::npos) folder = parent_path(folder);
  return folder;
}

class Lister {
 public:
  explicit Lister(const InputOptions& options) : options_(options) {}

  Status add(const std::string& path) {
    if (path == "-" || (!options_.storage && is_local_stream(path))) {
      found_.push_back({{path}});
      return {};
    }
    LAKEKIT_TRY(const Location place, open_storage(path, options_.storage));
    storage_ = place.storage;
    LAKEKIT_TRY(const std::optional<FileInfo> info, storage_->stat(place.path));
    if (info ? !info->is_folder : !has_wildcard(place.path)) {
      root_ = parent_path(place.path);
      add_file(place.path, info.value_or(FileInfo()));
      found_.back().entry.path = path;
      return {};
    }
    walked_ = true;
    root_ = info ? place.path : parent_path(place.path.substr(0, place.path.find_first_of("*?[")));
    const size_t before = found_.size();
    LAKEKIT_CHECK(info ? add_folder(root_) : add_matches(root_, split(below_root(place.path), '/')));
    if (found_.size() == before) {
      return fail(Errc::not_found, path,
                  info ? ": this folder is no table, and has no data files" : ": no file matches");
    }
    return found_.back().entry.is_table ? Status() : remark_on_table_above();
  }

  Result<Listing> finish() {
    Listing listing;
    for (Found& found : found_) choose_columns(found, listing.columns);
    for (Field& column : listing.columns) {
      LAKEKIT_CHECK(read_values(column));
    }
    if (!left_out_.empty()) remark(left_out_);
    for (Found& found : found_) listing.entries.push_back(std::move(found.entry));
    return listing;
  }

 private:
  struct Found {
    Listed entry;
    hive::FolderValues values = {};
    size_t spelled = 0;  ///< So many of the values lie in the path as the caller gave it.
  };

  void remark(std::string_view line) const {
    if (options_.on_remark) options_.on_remark(line);
  }

  std::string_view below_root(std::string_view path) const {
    path.remove_prefix(root_.size());
    return path.substr(path.starts_with('/'));
  }

  void add_file(const std::string& path, const FileInfo& info) {
    const size_t top = above_partitions(root_).size();
    found_.push_back({{.path = path, .info = info},
                      hive::values_in_folders(path.substr(top)),
                      hive::values_in_folders(root_.substr(top) + "/file").size()});
  }

  Result<bool> is_table(std::string_view folder) const {
    for (const char* marker : {"_delta_log", ".hoodie"}) {
      LAKEKIT_TRY(const std::optional<FileInfo> info, storage_->stat(join_path(folder, marker)));
      if (info) return true;
    }
    return false;
  }

  Status remark_on_table_above() const {
    const std::string_view top = above_partitions(root_);
    LAKEKIT_TRY(const bool inside, is_table(top));
    if (inside)
      remark(
          concat(top.empty() ? "." : top, " is a table, whose files may hold deleted rows; name it to read its rows"));
    return {};
  }

  /// Files without an ending count, since Hive and Hadoop name theirs so.
  bool holds_data(std::string_view name) const {
    const std::string plain = plain_name(file_name(name));
    const InputFormat named = format_by_name(plain);
    return named != InputFormat::detect || plain.find('.') == plain.npos || plain.ends_with(".tbl") ||
           plain.ends_with(".c000") || (options_.format != InputFormat::detect && !plain.ends_with(".md"));
  }

  Status add_folder(const std::string& folder) {
    LAKEKIT_TRY(const bool table, is_table(folder));
    if (table) {
      found_.push_back({{.path = folder, .is_table = true}});
      return {};
    }
    LAKEKIT_TRY(const std::vector<FileInfo> files, storage_->list(folder, {.recursive = true}));
    std::vector<std::string_view> others;
    for (const FileInfo& file : files) {
      LAKEKIT_CHECK(hive::check_plain_folder(folder, file.name));
      if (hive::is_hidden(file)) continue;
      holds_data(file.name) ? add_file(join_path(folder, file.name), file) : others.push_back(file.name);
    }
    if (others.empty()) return {};
    remark(concat(folder, ": skipped ", others.size(), others.size() == 1 ? " file" : " files",
                  " of no known format, such as ", quote(others[0]), "; --input-format reads every file as one"));
    return {};
  }

  /// `parts` is what is left of a pattern below `folder`. The part `**` is any number of folders.
  Status add_matches(const std::string& folder, std::span<const std::string_view> parts) {
    if (folder.size() > 4096)
      return fail(Errc::invalid_argument, root_, ": the folders nest too deeply; do links loop?");
    const bool any_depth = parts[0] == "**" && parts.size() > 1;
    if (any_depth) LAKEKIT_CHECK(add_matches(folder, parts.subspan(1)));
    LAKEKIT_TRY(const std::vector<FileInfo> entries, storage_->list(folder.empty() ? "." : folder));
    for (const FileInfo& entry : entries) {
      const bool hidden = hive::is_hidden({.name = entry.name, .size = entry.is_folder ? 1 : entry.size});
      const bool spelled = (entry.name[0] == '.' || entry.name[0] == '_') && parts[0].starts_with(entry.name[0]);
      if ((hidden && !spelled) || !matches_pattern(parts[0], entry.name)) continue;
      const std::string path = join_path(folder, entry.name);
      if (!entry.is_folder) {
        if (parts.size() == 1) add_file(path, entry);
      } else if (parts.size() == 1) {
        LAKEKIT_CHECK(add_folder(path));
      } else {
        LAKEKIT_CHECK(add_matches(path, any_depth ? parts : parts.subspan(1)));
      }
    }
    return {};
  }

  /// A folder that the caller spelled out may only be where the files happen to lie.
  void choose_columns(Found& found, std::vector<Field>& columns) {
    for (size_t index = 0; index < found.values.size(); ++index) {
      std::string& name = found.values[index].first;
      const Target target = target_of(options_, name);
      const bool expected =
          options_.schema ? options_.schema->find(target.name).has_value() : walked_ || found_.size() > 1;
      if (index < found.spelled && !expected && !target.evidence.stated) {
        left_out_ = concat(found.entry.path, ": the folder's column ", quote(name), " is left out; ",
                           type_flag(name, "string"), " takes it");
        name.clear();
        continue;
      }
      name = target.name;
      if (!find_field(columns, name)) columns.push_back({name});
    }
  }

  static const std::optional<std::string>* text_for(const Found& found, std::string_view column) {
    const auto names_it = [column](const auto& value) { return equals_ignoring_case(value.first, column); };
    const auto value = std::find_if(found.values.rbegin(), found.values.rend(), names_it);
    return value == found.values.rend() ? nullptr : &value->second;
  }

  Status read_values(Field& column) {
    std::vector<std::string_view> texts;
    for (const Found& found : found_) {
      if (const auto* text = text_for(found, column.name); text && *text) texts.emplace_back(**text);
    }
    const Evidence given = target_of(options_, column.name).evidence;
    column.type = given.declared.value_or(hive::type_of_values(texts));
    for (Found& found : found_) {
      std::optional<Value>& value = found.entry.in_folders.emplace_back();
      const auto* text = text_for(found, column.name);
      if (text) value = Value::null(column.type);
      if (!text || !*text) continue;
      Result<Value> parsed = parse_value(**text, column.type);
      if (!parsed) return parsed.error().at(found.entry.path, ", the folder's column ", quote(column.name));
      value = *std::move(parsed);
    }
    return {};
  }

  const InputOptions& options_;
  std::shared_ptr<Storage> storage_;
  std::string root_;  // the folder that the latest path spells out
  bool walked_ = false;
  std::vector<Found> found_;
  std::string left_out_;
};

LAKEKIT_INLINE Result<Listing> list_inputs(std::span<const std::string> paths, const InputOptions& options) {
  if (paths.empty()) return fail(Errc::invalid_argument, "there is no input to read");
  Lister lister(options);
  for (const std::string& path : paths) LAKEKIT_CHECK(lister.add(path));
  return lister.finish();
}

}  // namespace lakekit::detail::input
