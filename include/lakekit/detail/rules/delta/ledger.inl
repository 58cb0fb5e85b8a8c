// Reading actions, and the rules for each on its own.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/rules/delta/ledger.hpp"
#include "lakekit/detail/rules/parquet/check.hpp"
#include "lakekit/detail/snapshot/checkpoint/column_json.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::rules {

LAKEKIT_INLINE std::string brief(const Json& value) {
  if (!value.has_value()) return "missing";
  if (value.kind == json::Kind::string) return quote(value.text);
  return value.kind < json::Kind::array ? value.text.substr(0, 60) : quote(value.to_json());
}

LAKEKIT_INLINE bool same_json(const Json& a, const Json& b) {
  const auto is_void = [](const Json& value) {
    return !value.has_value() || (value.kind >= json::Kind::array && value.children.empty());
  };
  if (is_void(a) && is_void(b)) return true;
  if (a.kind != b.kind || a.text != b.text) return false;
  if (a.kind != json::Kind::object) {
    return std::equal(a.children.begin(), a.children.end(), b.children.begin(), b.children.end(), same_json);
  }
  const auto matches = [&b](const Json& member) { return same_json(member, b[member.key]); };
  const auto is_known = [&](const Json& member) { return is_void(member) || a[member.key].has_value(); };
  return std::all_of(a.children.begin(), a.children.end(), matches) &&
         std::all_of(b.children.begin(), b.children.end(), is_known);
}

LAKEKIT_INLINE bool expect(const Site& site, Rule rule, const Json& object, std::string_view name, int64_t truth) {
  if (!object[name].has_value() || object[name].integer() == truth) return true;
  return site.report(rule, concat(name, " is ", brief(object[name])), concat("it should be ", truth));
}

LAKEKIT_INLINE Json FileEntry::body() const {
  json::Reader reader(text);
  return json::read_node(reader);
}

LAKEKIT_INLINE delta::FileAction FileEntry::action() const {
  const Json fields = body();
  delta::FileAction file = {.path = uri, .size = fields["size"].integer().value_or(0)};
  for (const Json& value : fields["partitionValues"].children)
    file.partition_values.emplace_back(value.key, value.text);
  const Json& vector = fields["deletionVector"];
  if (!vector.has_value()) return file;
  file.deletion_vector = {.storage_type = vector["storageType"].text.c_str()[0],
                          .path_or_inline = vector["pathOrInlineDv"].text,
                          .offset = static_cast<int32_t>(vector["offset"].integer().value_or(0)),
                          .size_in_bytes = static_cast<int32_t>(vector["sizeInBytes"].integer().value_or(0)),
                          .cardinality = vector["cardinality"].integer().value_or(0)};
  return file;
}

LAKEKIT_INLINE bool FileEntry::is_same_file(const FileEntry& other) const {
  return delta::path_key(uri) == delta::path_key(other.uri) && vector_id == other.vector_id;
}

LAKEKIT_INLINE void Ledger::apply(Ledger later) {
  if (later.protocol.body.has_value()) protocol = std::move(later.protocol);
  if (later.metadata.body.has_value()) metadata = std::move(later.metadata);
  for (auto& [name, transaction] : later.transactions) transactions[name] = std::move(transaction);
  for (auto& [name, domain] : later.domains) domains[name] = std::move(domain);
  for (auto& [key, remove] : later.removes) {
    if (const auto live = adds.find(remove.path); live != adds.end() && live->second.is_same_file(remove)) {
      adds.erase(live);
    }
    removes[key] = std::move(remove);
  }
  for (auto& [path, add] : later.adds) {
    removes.erase({path, add.vector_id});
    adds[path] = std::move(add);
  }
}

struct ActionField {
  enum Form : uint8_t { text, int32, int64, flag, texts, text_map, object };

  std::string_view owners;  ///< Actions or objects, each followed by a space.
  std::string_view name;
  Form form;
  bool required = false;
};

inline constexpr ActionField action_fields[] = {
    {"protocol ", "minReaderVersion", ActionField::int32, true},
    {"protocol ", "minWriterVersion", ActionField::int32, true},
    {"protocol ", "readerFeatures", ActionField::texts},
    {"protocol ", "writerFeatures", ActionField::texts},
    {"metaData ", "id", ActionField::text, true},
    {"metaData ", "name", ActionField::text},
    {"metaData ", "description", ActionField::text},
    {"metaData ", "format", ActionField::object, true},
    {"metaData ", "schemaString", ActionField::text, true},
    {"metaData ", "partitionColumns", ActionField::texts, true},
    {"metaData ", "createdTime", ActionField::int64},
    {"metaData ", "configuration", ActionField::text_map, true},
    {"format ", "provider", ActionField::text, true},
    {"format ", "options", ActionField::text_map},
    {"add remove cdc sidecar ", "path", ActionField::text, true},
    {"add cdc ", "partitionValues", ActionField::text_map, true},
    {"add cdc ", "size", ActionField::int64, true},
    {"add sidecar ", "modificationTime", ActionField::int64, true},
    {"add remove cdc ", "dataChange", ActionField::flag, true},
    {"add remove ", "stats", ActionField::text},
    {"add remove cdc sidecar checkpointMetadata ", "tags", ActionField::text_map},
    {"add remove ", "deletionVector", ActionField::object},
    {"add remove ", "baseRowId", ActionField::int64},
    {"add remove ", "defaultRowCommitVersion", ActionField::int64},
    {"add ", "clusteringProvider", ActionField::text},
    {"remove ", "deletionTimestamp", ActionField::int64},
    {"remove ", "extendedFileMetadata", ActionField::flag},
    {"remove ", "partitionValues", ActionField::text_map},
    {"remove ", "size", ActionField::int64},
    {"deletionVector ", "storageType", ActionField::text, true},
    {"deletionVector ", "pathOrInlineDv", ActionField::text, true},
    {"deletionVector ", "offset", ActionField::int32},
    {"deletionVector ", "sizeInBytes", ActionField::int32, true},
    {"deletionVector ", "cardinality", ActionField::int64, true},
    {"txn ", "appId", ActionField::text, true},
    {"txn checkpointMetadata ", "version", ActionField::int64, true},
    {"txn ", "lastUpdated", ActionField::int64},
    {"domainMetadata ", "domain", ActionField::text, true},
    {"domainMetadata ", "configuration", ActionField::text, true},
    {"domainMetadata ", "removed", ActionField::flag, true},
    {"sidecar ", "sizeInBytes", ActionField::int64, true},
    {"commitInfo ", "inCommitTimestamp", ActionField::int64},
};

inline constexpr std::string_view known_actions =
    "add remove protocol metaData txn domainMetadata commitInfo cdc checkpointMetadata sidecar ";

inline bool is_among(std::string_view name, std::string_view names) {
  for (size_t end = names.find(' '); end != std::string_view::npos; end = names.find(' ')) {
    if (names.substr(0, end) == name) return true;
    names.remove_prefix(end + 1);
  }
  return false;
}

inline bool has_form(const Json& value, ActionField::Form form) {
  using json::Kind;
  static constexpr Kind kinds[] = {Kind::string, Kind::number, Kind::number, Kind::boolean,
                                   Kind::array,  Kind::object, Kind::object};
  if (value.kind != kinds[form]) return false;
  if (value.kind == Kind::number) {
    const std::optional<int64_t> number = value.integer();
    return number && (form == ActionField::int64 || *number == static_cast<int32_t>(*number));
  }
  return form == ActionField::object ||
         std::all_of(value.children.begin(), value.children.end(), [form](const Json& item) {
           return item.kind == Kind::string || (form == ActionField::text_map && item.kind == Kind::null);
         });
}

inline void check_keys(const Json& object, const Site& site) {
  std::set<std::string_view> keys;
  for (const Json& member : object.children) {
    if (object.kind == json::Kind::object && !keys.insert(member.key).second) {
      site.report("delta.log.duplicate-key", "a key comes once", concat(quote(member.key), " comes twice"));
    }
    check_keys(member, site);
  }
}

inline void check_fields(const Json& object, const Site& site) {
  static constexpr const char* forms[] = {"a string",          "an int",           "a long",   "a boolean",
                                          "a list of strings", "a map of strings", "an object"};
  for (const ActionField& field : action_fields) {
    if (!is_among(object.key, field.owners)) continue;
    const Json& value = object[field.name];
    if (!value.has_value()) {
      if (!field.required) continue;
      site.report("delta.action.required", concat(object.key, '.', field.name, " is required"), "it is missing");
    } else if (!has_form(value, field.form)) {
      site.report("delta.action.type", concat(object.key, '.', field.name, " must be ", forms[field.form]),
                  concat("it is ", brief(value)));
    } else if (field.form == ActionField::object) {
      check_fields(value, site);
    }
  }
}

/// Letters outside ASCII pass, as they do in Java's URIs, which Spark writes.
inline std::string uri_fault(std::string_view uri) {
  if (uri.empty()) return "it is empty";
  for (size_t at = 0; at < uri.size(); ++at) {
    const bool is_escape = at + 2 < uri.size() && hex_digit(uri[at + 1]) >= 0 && hex_digit(uri[at + 2]) >= 0;
    const bool is_excluded = static_cast<uint8_t>(uri[at]) <= ' ' ||
                             std::string_view("\"#<>?[\\]^`{|}\x7f").find(uri[at]) != std::string_view::npos;
    if (uri[at] == '%' ? !is_escape : is_excluded) return concat(quote(uri.substr(at, 1)), " is not escaped");
  }
  const std::string first = to_lower(uri.substr(0, uri.find('/')));
  const size_t colon = first.find(':');
  const bool is_scheme =
      colon + 1 == first.size() && first.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-.") == colon;
  return colon == std::string::npos || is_scheme ? "" : "a colon in its first part makes that a scheme";
}

inline std::string vector_id_of(const Json& vector, const Site& site) {
  if (!vector.has_value()) return {};
  const std::string& type = vector["storageType"].text;
  const Rule rule = "delta.deletion-vector.descriptor";
  const auto groups = static_cast<int64_t>(vector["pathOrInlineDv"].text.size() / 5);
  const int64_t size = vector["sizeInBytes"].integer().value_or(0);
  if (!is_among(type, "u i p ")) {
    site.report(rule, "storageType must be u, i or p", concat("it is ", quote(type)));
  } else if (type == "i" && vector["offset"].has_value()) {
    site.report(rule, "an inline vector has no offset", "this one has");
  } else if (type == "i" && (size > groups * 4 || size <= groups * 4 - 4)) {
    site.report(rule, concat("sizeInBytes is ", size), concat("the inline text holds ", groups * 4, " bytes"));
  } else if (type != "i" && vector["offset"].integer().value_or(0) < 1) {
    site.report(rule, concat("offset is ", brief(vector["offset"])), "a vector starts after its file's version");
  }
  return concat(type, vector["pathOrInlineDv"].text, vector["offset"].has_value() ? "@" : "", vector["offset"].text);
}

inline Status take_file_action(const Inquiry& inquiry, const Json& action, Site site, LogFile kind, Ledger& ledger) {
  const std::string& uri = action["path"].text;
  if (action["path"].kind != json::Kind::string) return {};
  site.place += concat(' ', printable(uri.substr(0, 300)));
  if (const std::string wrong = uri_fault(uri); !wrong.empty())
    site.report("delta.path.uri", "path must be a URI", wrong);
  site.subject = resolve_uri(inquiry.location.path, uri);
  FileEntry entry = {.text = action.to_json(),
                     .uri = uri,
                     .path = site.subject,
                     .vector_id = vector_id_of(action["deletionVector"], site),
                     .data_change = action["dataChange"].text != "false",
                     .site = site};
  LAKEKIT_CHECK(entry.memory.grow(sizeof entry + entry.text.size() + 6 * entry.path.size()));
  const std::pair key(entry.path, entry.vector_id);
  const auto add = ledger.adds.find(key.first);
  const bool is_added = add != ledger.adds.end() && (action.key == "add" || add->second.is_same_file(entry));
  const auto remove = ledger.removes.lower_bound({key.first, ""});
  const bool one_for_each_path = kind == LogFile::commit && action.key == "remove";
  const bool is_removed = one_for_each_path ? remove != ledger.removes.end() && remove->first.first == key.first
                                            : ledger.removes.contains(key);
  if (action.key == "cdc") {
    ledger.changes.push_back(std::move(entry));
    return {};
  }
  if (is_added || is_removed) {
    site.report("delta.action.duplicate", "a file has one action",
                concat("it also has ", is_added ? "an add" : "a remove"));
  }
  if (is_added) ledger.adds.erase(add);
  if (action.key == "remove") {
    ledger.removes[key] = std::move(entry);
  } else {
    ledger.removes.erase(key);
    ledger.adds[key.first] = std::move(entry);
  }
  return {};
}

LAKEKIT_INLINE Status take_action(const Inquiry& inquiry, const Json& action, const Site& line, LogFile kind,
                                  Ledger& ledger) {
  static constexpr const char* allowed[] = {
      "add remove protocol metaData txn domainMetadata commitInfo cdc ",
      "add remove protocol metaData txn domainMetadata commitInfo cdc ",
      "add remove protocol metaData txn domainMetadata checkpointMetadata sidecar ", "add remove "};
  const std::string& name = action.key;
  if (!is_among(name, known_actions)) return {};
  const Site site = line.at(name);
  if (!is_among(name, allowed[static_cast<size_t>(kind)])) {
    site.report("delta.action.misplaced", "this kind of file may not hold the action", "it does");
    return {};
  }
  if (action.kind != json::Kind::object) {
    if (name != "commitInfo")
      site.report("delta.action.type", "an action is an object", concat("it is ", brief(action)));
    return {};
  }
  check_fields(action, site);
  if (name != "commitInfo") check_keys(action, site);
  if (is_among(name, "add remove cdc ")) return take_file_action(inquiry, action, site, kind, ledger);
  Stated& slot = name == "protocol"         ? ledger.protocol
                 : name == "metaData"       ? ledger.metadata
                 : name == "commitInfo"     ? ledger.commit_info
                 : name == "txn"            ? ledger.transactions[action["appId"].text]
                 : name == "domainMetadata" ? ledger.domains[action["domain"].text]
                 : name == "sidecar"        ? ledger.sidecars.emplace_back()
                                            : ledger.checkpoint_metadata;
  if (slot.body.has_value() && name == "commitInfo") return {};
  if (slot.body.has_value()) {
    site.report("delta.action.duplicate", "there may be one such action", concat("another is at ", slot.site.place));
  }
  slot = {action, site};
  return {};
}

inline Result<bool> take_line(const Inquiry& inquiry, std::string_view text, const Site& site, LogFile kind,
                              Ledger& ledger) {
  const char* const claim = "a line is one JSON object with one action";
  const Result<Json> line = json::parse(text);
  if (!line) return site.report("delta.log.json", claim, line.error().message());
  if (line->kind != json::Kind::object) return site.report("delta.log.json", claim, concat("it is ", brief(*line)));
  if (ledger.actions++ == 0) ledger.starts_with_info = (*line)["commitInfo"].has_value();
  int known = 0;
  for (const Json& action : line->children) {
    if (!action.has_value()) continue;
    known += is_among(action.key, known_actions);
    LAKEKIT_CHECK(take_action(inquiry, action, site, kind, ledger));
  }
  if (known > 1) site.report("delta.log.json", claim, concat("it has ", known));
  return true;
}

inline Result<bool> read_json_actions(const Inquiry& inquiry, const std::string& path, LogFile kind, Ledger& ledger) {
  LAKEKIT_TRY(const Buffer content, inquiry.location.storage->read(path));
  size_t number = 0;
  for (const std::string_view line : split(content.text(), '\n')) {
    const Site site = inquiry.site(path, concat("line ", ++number));
    if (trim(line).empty()) continue;
    LAKEKIT_TRY(const bool taken, take_line(inquiry, line, site, kind, ledger));
    if (!taken) return false;
    const std::string wrong = json_fault(line);
    if (!wrong.empty()) site.report("delta.log.json", "a line is JSON", wrong);
  }
  return ledger.actions > 0 || inquiry.site(path).report("delta.log.json", "the file must hold actions", "it is empty");
}

inline Status read_parquet_actions(const Inquiry& inquiry, const std::string& path, LogFile kind, Ledger& ledger) {
  LAKEKIT_TRY(auto file, inquiry.location.storage->open(path));
  LAKEKIT_TRY(const ParquetReader reader, ParquetReader::open(std::move(file), {.resources = inquiry.resources}));
  LAKEKIT_TRY(Scan scan, reader.scan({.resources = inquiry.resources}));
  for (uint64_t number = 0;;) {
    LAKEKIT_TRY(const Batch* batch, scan.next());
    if (!batch) return {};
    const Column rows = {.type = batch->schema.as_type(), .length = batch->rows, .children = batch->columns};
    for (size_t row = 0; row < batch->rows; ++row) {
      std::string text;
      json::Writer writer(text);
      snapshot::write_row(writer, rows, row);
      LAKEKIT_CHECK(take_line(inquiry, text, inquiry.site(path, concat("row ", number++)), kind, ledger));
    }
  }
}

LAKEKIT_INLINE Result<bool> check_as_parquet(Inquiry& inquiry, const std::string& path) {
  if (inquiry.checked_files.contains(path)) return true;
  LAKEKIT_TRY(const std::optional<FileInfo> found, inquiry.location.storage->stat(path));
  if (!found || found->is_folder) return false;
  LAKEKIT_TRY(const auto file, inquiry.location.storage->open(path, found->size));
  LAKEKIT_CHECK(check_parquet_file(*file, *inquiry.findings));
  inquiry.checked_files.insert(path);
  return true;
}

LAKEKIT_INLINE Result<bool> read_actions(Inquiry& inquiry, const std::string& path, LogFile kind, Ledger& ledger) {
  if (kind != LogFile::sidecar && path.ends_with(".json")) return read_json_actions(inquiry, path, kind, ledger);
  const uint64_t errors = inquiry.findings->errors();
  LAKEKIT_CHECK(check_as_parquet(inquiry, path));
  const bool explained = inquiry.findings->errors() > errors;
  const Status read = read_parquet_actions(inquiry, path, kind, ledger);
  if (!read && !explained)
    LAKEKIT_CHECK(inquiry.site(path).absorb("delta.checkpoint.form", "it must read", read.error()));
  return static_cast<bool>(read);
}

}  // namespace lakekit::detail::rules
