// Saving what can be saved of a damaged log.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/ops/upkeep/policy.hpp"
#include "lakekit/detail/ops/verify/diagnosis.hpp"
#include "lakekit/detail/ops/verify/salvage.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint_reader.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::verifying {

inline constexpr std::string_view spare_folder = "_lakekit_spare";

LAKEKIT_INLINE std::string set_aside_place(const delta::TableLocation& table) {
  return table.file(join_path(upkeep::set_aside_folder, Uuid::random().to_string().substr(0, 8)));
}

LAKEKIT_INLINE Result<bool> copy_aside(const delta::TableLocation& table, const std::string& folder,
                                       std::string_view name, Durability durability) {
  const Result<Buffer> bytes = table.storage->read(table.log_file(name));
  if (!bytes && bytes.error().code() == Errc::not_found) return false;
  if (!bytes) return bytes.error();
  const std::string copy = join_path(folder, name);
  LAKEKIT_CHECK(table.storage->replace(copy, bytes->bytes(), durability));
  LAKEKIT_CHECK(sync_parents(*table.storage, table.path, {&copy, 1}));
  return true;
}

/// What a commit whose seal is broken still says. A line that parses may be wrong all the same, so a file's size and
/// row count are taken from the file, and its other statistics are dropped.
class Remains {
 public:
  Remains(const delta::TableLocation& table, std::string_view text)
      : table_(table), rearranges_(text.find("\"dataChange\":false") != std::string_view::npos) {
    for (const std::string_view line : split(text, '\n')) {
      if (!line.empty()) take_line(line);
    }
    is_whole = lost_lines == 0 && text.ends_with('\n');
  }

  Status check_files() {
    for (delta::AddFile& add : actions.adds) {
      const Result<std::string> path = delta::resolve_path(table_, add.path);
      const Result<ParquetReader> file = path ? ParquetReader::open(*path, {.storage = table_.storage}) : path.error();
      if (!file && !is_damage(file.error()) && file.error().code() != Errc::unsupported) return file.error();
      if (!file) continue;  // it may have been compacted since
      LAKEKIT_TRY(const auto stored, table_.storage->stat(*path));
      if (stored) add.size = static_cast<int64_t>(stored->size);
      add.stats = concat("{\"numRecords\":", file->rows(), '}');
    }
    return {};
  }

  delta::Actions actions;
  size_t lost_lines = 0;
  bool is_whole = false;

 private:
  void take_line(std::string_view line) {
    // A space keeps the first line from being taken for a whole commit with a seal.
    Result<delta::Actions> one = delta::decode_commit(concat("  ", line));
    if (one && one->metadata && !delta::parse_schema(one->metadata->schema_string)) one->metadata.reset();
    const size_t before = actions.adds.size() + actions.removes.size() + actions.transactions.size();
    if (one && take(*std::move(one))) return;
    take_named_file(line);
    const bool named = actions.adds.size() + actions.removes.size() + actions.transactions.size() != before;
    if (!named && !line.starts_with("{\"commitInfo\"")) ++lost_lines;
  }

  bool take(delta::Actions one) {
    const auto gather = [](auto& all, auto& more) {
      all.insert(all.end(), more.begin(), more.end());
      return !more.empty();
    };
    if (one.info) actions.info = one.info;
    if (one.protocol) actions.protocol = one.protocol;
    if (one.metadata) actions.metadata = one.metadata;
    return one.info || one.protocol || one.metadata || gather(actions.transactions, one.transactions) ||
           gather(actions.domains, one.domains) || gather(actions.adds, one.adds) ||
           gather(actions.removes, one.removes) || gather(actions.cdcs, one.cdcs);
  }

  /// From a broken line, if its start is intact and the file has neither partition values nor a deletion vector.
  void take_named_file(std::string_view line) {
    for (const std::string_view start : {R"({"add":{"path":")", R"({"remove":{"path":")"}) {
      if (!line.starts_with(start) || line.find("deletionVector") != std::string_view::npos) continue;
      const std::string path(line.substr(start.size(), line.find('"', start.size()) - start.size()));
      if (!path.ends_with(".parquet") || path.find('/') != std::string::npos || !is_utf8(path)) continue;
      const auto stored = table_.storage->stat(table_.file(percent_decode(path)));
      const delta::FileAction file = {.path = path, .size = -1, .data_change = !rearranges_};
      if (start[2] == 'r') actions.removes.push_back({file, delta::to_millis(table_.storage->now())});
      if (start[2] == 'a' && stored && *stored) actions.adds.push_back({file, delta::to_millis((*stored)->modified)});
    }
  }

  const delta::TableLocation& table_;
  bool rearranges_;
};

class Salvage {
 public:
  Salvage(const delta::TableLocation& table, const SalvageOptions& options) : table_(table), options_(options) {}

  Result<std::vector<Salvaged>> run() {
    const Version hint = delta::read_checkpoint_hint(table_).version;
    LAKEKIT_TRY(const delta::LogListing listing, delta::list_log(table_, options_.only_recent ? hint : 0));
    for (const delta::CheckpointFiles& checkpoint : listing.checkpoints) {
      if (!options_.only_recent) LAKEKIT_CHECK(mend_checkpoint(checkpoint));
    }
    const Version checkpoint = listing.checkpoints.empty() ? -1 : listing.checkpoints.back().version;
    Version expected = std::max(checkpoint, hint) + 1;
    for (const Version version : listing.commits) {
      constexpr Version longest_gap = 8;  // more is no accident of the flash
      const bool fills = options_.unattended && expected > 0 && version - expected <= longest_gap;
      for (; fills && expected < version; ++expected) LAKEKIT_CHECK(fill_gap(expected));
      expected = std::max(expected, version + 1);
      LAKEKIT_CHECK(mend_commit(version, version == listing.latest() && version > checkpoint));
    }
    return std::move(done_);
  }

 private:
  Status mend_checkpoint(const delta::CheckpointFiles& checkpoint) {
    const std::string& name = checkpoint.names[0];
    const Result<Buffer> spare = table_.storage->read(table_.file(join_path(spare_folder, name)));
    if (!spare) return spare.error().code() == Errc::not_found ? Status() : spare.error();
    const Status sound = snapshot::check_checkpoint(table_, checkpoint);
    if (sound || !is_damage(sound.error())) return sound;
    LAKEKIT_TRY(const Buffer damaged, table_.storage->read(table_.log_file(name)));
    if (damaged.text() == spare->text()) return {};
    done_.push_back({table_.log_file(name), {sound.error().message(), "puts its spare copy in its place"}, true});
    return replace(name, spare->text());
  }

  Status fill_gap(Version version) {
    const std::string path = table_.commit_path(version);
    if (options_.dry_run || delta::read_checkpoint_hint(table_).version >= version) return {};
    const Status put = table_.storage->put_if_absent(path, as_bytes(encoded({}, version)), options_.durability);
    if (!put) return put.error().code() == Errc::already_exists ? Status() : put;
    done_.push_back(
        {path, {path + ": the commit is missing", "puts an empty one in its place: what it changed is lost"}});
    return {};
  }

  Status mend_commit(Version version, bool is_last) {
    const std::string path = table_.commit_path(version);
    const Result<Buffer> bytes = table_.storage->read(path);
    if (!bytes) return bytes.error().code() == Errc::not_found ? Status() : bytes.error();
    const Result<delta::Actions> decoded = delta::decode_commit(bytes->text());
    if (decoded) return {};
    const std::string problem = concat(path, ": ", decoded.error().message());
    if (std::string text(bytes->text()); delta::undo_flipped_bit(text)) {
      done_.push_back({path, {problem, "puts a flipped bit right: nothing is lost"}, true});
      return options_.dry_run ? Status() : table_.storage->replace(path, as_bytes(text), options_.durability);
    }

    Remains remains(table_, bytes->text());
    delta::Actions& actions = remains.actions;
    // The last commit may be torn, and half of it would be worse than none.
    const bool all_or_nothing = is_last && (!remains.is_whole || !actions.removes.empty());
    const size_t files = actions.adds.size() + actions.removes.size();
    if (all_or_nothing) actions = {};
    if ((all_or_nothing || files == 0) && !options_.unattended) return {};
    if (version == 0 && is_last && (!actions.protocol || !actions.metadata)) return {};
    LAKEKIT_CHECK(remains.check_files());
    const std::string cure = all_or_nothing ? std::string("what it changed is lost")
                                            : concat("keeps the ", files, " files that it still names; ",
                                                     remains.lost_lines, " lines are lost");
    done_.push_back({path, {problem, "sets the commit aside, and " + cure}});
    return replace(file_name(path), encoded(std::move(actions), version));
  }

  /// As a commit that is dated just after the one before it.
  std::string encoded(delta::Actions actions, Version version) const {
    delta::CommitInfo info{.operation = "SALVAGE"};
    if (actions.info) {
      info.operation = actions.info->operation;
      info.parameters = actions.info->parameters;
      info.is_blind_append = actions.info->is_blind_append;
      std::erase_if(info.parameters,
                    [](const auto& entry) { return entry.first.starts_with(upkeep::backlog_parameter); });
    } else if (actions.adds.empty()) {
      info.parameters["upkeep"] = "damage";  // so that `sync` goes on
    }
    const Result<delta::Actions> before = delta::read_commit(table_, std::max<Version>(version - 1, 0));
    info.timestamp = before ? delta::stated_time(*before) + 1 : delta::to_millis(table_.storage->now());
    if (before && before->info && before->info->in_commit_timestamp) info.in_commit_timestamp = info.timestamp;
    info.txn_id = Uuid::random().to_string();
    actions.info = std::move(info);
    return delta::encode_commit(actions);
  }

  Status replace(std::string_view name, std::string_view content) const {
    if (options_.dry_run) return {};
    LAKEKIT_CHECK(copy_aside(table_, set_aside_place(table_), name, options_.durability));
    return table_.storage->replace(table_.log_file(name), as_bytes(content), options_.durability);
  }

  const delta::TableLocation& table_;
  const SalvageOptions& options_;
  std::vector<Salvaged> done_;
};

LAKEKIT_INLINE Result<std::vector<Salvaged>> salvage_log(const delta::TableLocation& table,
                                                         const SalvageOptions& options) {
  return Salvage(table, options).run();
}

LAKEKIT_INLINE Status keep_spare_checkpoint(const delta::TableLocation& table, Durability durability) {
  LAKEKIT_TRY(const delta::LogListing listing, delta::list_log(table));
  const Version run_start = listing.run_start(listing.latest());
  std::string needed;
  for (const delta::CheckpointFiles& checkpoint : listing.checkpoints) {
    if (run_start == 0 || checkpoint.version + 1 < run_start) continue;
    if (checkpoint.names.size() == 1) needed = checkpoint.names[0];
    break;
  }
  const std::string folder = table.file(spare_folder);
  LAKEKIT_TRY(const std::vector<FileInfo> spares, table.storage->list(folder, {.details = false}));
  bool has_it = needed.empty();
  for (const FileInfo& spare : spares) {
    has_it = has_it || spare.name == needed;
    if (spare.name != needed) LAKEKIT_CHECK(table.storage->remove(join_path(folder, spare.name)));
  }
  if (!has_it) LAKEKIT_CHECK(copy_aside(table, folder, needed, durability));
  return {};
}

}  // namespace lakekit::detail::verifying
