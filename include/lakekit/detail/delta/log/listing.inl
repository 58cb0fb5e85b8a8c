// Listing the log.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/codec/json/number.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/delta/log/listing.hpp"

namespace lakekit::detail::delta {

/// Takes exactly `width` digits and a dot from the front of `text`. Leaves room to count on from the number.
inline bool take_number(std::string_view& text, size_t width, int64_t& number) {
  if (text.size() <= width || text[width] != '.' || !is_digit(text[0])) return false;
  if (!parse_integer(text.substr(0, width), number) || number > INT64_MAX / 2) return false;
  text.remove_prefix(width + 1);
  return true;
}

LAKEKIT_INLINE std::optional<LogName> parse_log_name(std::string_view name) {
  LogName parsed;
  if (!take_number(name, 20, parsed.version)) return std::nullopt;
  parsed.last_version = parsed.version;
  bool known = true;
  if (name == "json") {
    parsed.kind = LogName::Kind::commit;
  } else if (name == "crc") {
    parsed.kind = LogName::Kind::checksum;
  } else if (name.starts_with("checkpoint.")) {
    parsed.kind = LogName::Kind::checkpoint;
    name.remove_prefix(11);
    if (name.size() > 36 && Uuid::parse(name.substr(0, 36))) {
      known = name.substr(36) == ".json" || name.substr(36) == ".parquet";
    } else {
      if (take_number(name, 10, parsed.part)) known = take_number(name, 10, parsed.parts);
      known = known && name == "parquet" && parsed.part >= 1 && parsed.part <= parsed.parts;
    }
  } else {
    parsed.kind = LogName::Kind::compaction;
    known =
        take_number(name, 20, parsed.last_version) && name == "compacted.json" && parsed.last_version > parsed.version;
  }
  return known ? std::optional(parsed) : std::nullopt;
}

LAKEKIT_INLINE std::string log_name(Version version, Label suffix) {
  return zero_padded(static_cast<uint64_t>(version), 20).append(suffix);
}

LAKEKIT_INLINE Version LogListing::latest() const {
  return std::max(commits.empty() ? -1 : commits.back(), checkpoints.empty() ? -1 : checkpoints.back().version);
}

LAKEKIT_INLINE bool LogListing::has_commit(Version version) const {
  return std::binary_search(commits.begin(), commits.end(), version);
}

LAKEKIT_INLINE Version LogListing::run_start(Version last) const {
  Version first = last + 1;
  auto at = std::upper_bound(commits.begin(), commits.end(), last);
  while (at != commits.begin() && *--at == first - 1) --first;
  return first;
}

/// The checkpoint whose first part is `files[index]`, if it has all its parts.
inline std::optional<CheckpointFiles> gather_parts(const std::vector<FileInfo>& files, size_t index,
                                                   const LogName& first) {
  CheckpointFiles checkpoint{first.version, {files[index].name}};
  const std::string prefix = log_name(first.version, ".checkpoint.");
  const auto found = [&] { return static_cast<int64_t>(checkpoint.names.size()); };
  while (found() < first.parts && ++index < files.size() && files[index].name.starts_with(prefix)) {
    const std::optional<LogName> name = parse_log_name(files[index].name);
    if (name && name->parts == first.parts && name->part == found() + 1) checkpoint.names.push_back(files[index].name);
  }
  return found() == first.parts ? std::optional(std::move(checkpoint)) : std::nullopt;
}

LAKEKIT_INLINE LogListing sort_log_files(const std::vector<FileInfo>& files) {
  LogListing listing;
  for (size_t i = 0; i < files.size(); ++i) {
    const std::optional<LogName> name = parse_log_name(files[i].name);
    if (!name || files[i].is_folder) continue;
    if (name->kind == LogName::Kind::commit) {
      listing.commits.push_back(name->version);
    } else if (name->kind == LogName::Kind::compaction) {
      listing.compactions.push_back({name->version, name->last_version});
    } else if (name->kind == LogName::Kind::checkpoint && name->part == 1) {
      if (auto checkpoint = gather_parts(files, i, *name)) listing.checkpoints.push_back(std::move(*checkpoint));
    }
  }
  return listing;
}

LAKEKIT_INLINE Result<LogListing> list_log(const TableLocation& table, Version first) {
  const ListOptions options{.after = first > 0 ? log_name(first, "") : "", .details = false};
  LAKEKIT_TRY(const auto files, table.storage->list(table.log_folder(), options));
  return sort_log_files(files);
}

LAKEKIT_INLINE Result<Version> commit_after_gap(const TableLocation& table, Version missing, Version present) {
  while (present - missing > 1) {
    const Version middle = missing + (present - missing) / 2;
    LAKEKIT_TRY(const std::optional<FileInfo> file, table.storage->stat(table.commit_path(middle)));
    (file ? present : missing) = middle;
  }
  return present;
}

LAKEKIT_INLINE CheckpointHint read_checkpoint_hint(const TableLocation& table) {
  const Result<Buffer> bytes = table.storage->read(table.log_file("_last_checkpoint"));
  if (!bytes) return {};
  const Result<json::Node> hint = json::parse(bytes->text());
  if (!hint) return {};
  return {std::max<Version>((*hint)["version"].integer().value_or(-1), -1),
          static_cast<uint64_t>(std::max<int64_t>((*hint)["size"].integer().value_or(0), 0))};
}

}  // namespace lakekit::detail::delta
