// Replaying a Delta log from its oldest version, and the rules for the log as a whole.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/rules/delta/check.hpp"
#include "lakekit/detail/rules/delta/data_file.hpp"
#include "lakekit/detail/rules/delta/versions.hpp"

namespace lakekit::detail::rules {

class LogCheck {
 public:
  explicit LogCheck(Inquiry inquiry) : inquiry_(std::move(inquiry)), location_(inquiry_.location) {}

  Status run() {
    // The hint comes first, since a writer that is at work names a checkpoint only once it is there.
    LAKEKIT_CHECK(read_hint());
    LAKEKIT_TRY(const std::vector<FileInfo> files, location_.storage->list(location_.log_folder(), {.details = false}));
    listing_ = delta::sort_log_files(files);
    std::set<Version> versions(listing_.commits.begin(), listing_.commits.end());
    for (const delta::CheckpointFiles& checkpoint : listing_.checkpoints) versions.insert(checkpoint.version);
    for (const FileInfo& file : files) {
      const std::optional<delta::LogName> name = delta::parse_log_name(file.name);
      if (name && name->kind == delta::LogName::Kind::checksum) checksums_.insert(name->version);
    }
    for (const Version version : versions) LAKEKIT_CHECK(check_version(version));
    for (const delta::Compaction& compaction : listing_.compactions) LAKEKIT_CHECK(check_compaction(compaction));
    if (!versions.empty()) check_end(*versions.rbegin());
    if (!state_.table) return {};
    for (const auto& [path, add] : state_.ledger.adds) {
      LAKEKIT_CHECK(check_added_file(inquiry_, *state_.table, add, state_.version == *versions.rbegin()));
    }
    check_row_ids(state_);
    return {};
  }

 private:
  Site hint_site() const { return inquiry_.site(location_.log_file("_last_checkpoint")); }

  Status read_hint() {
    const Site site = hint_site();
    const Result<Buffer> content = location_.storage->read(site.file);
    if (!content) return content.error().code() == Errc::not_found ? Status() : content.error();
    if (Result<Json> hint = json::parse(content->text())) hint_ = *std::move(hint);
    if (!hint_["version"].integer() || !hint_["size"].integer()) {
      site.report("delta.last-checkpoint.fields", "it must be JSON with a version and a size",
                  concat("it is ", quote(content->text())));
    }
    return {};
  }

  /// Writers differ on whether a checkpoint's sidecars count.
  void check_hint(const Checkpoint& checkpoint) {
    if (hint_["parts"].integer().value_or(1) != checkpoint.parts) return;
    hint_is_met_ = true;
    if (!checkpoint.site.file.ends_with(hint_["v2Checkpoint"]["path"].text)) return;  // it tells of a twin
    const Rule rule = "delta.last-checkpoint.fields";
    const Ledger& ledger = checkpoint.ledger;
    const int64_t size = hint_["size"].integer().value_or(0);
    if (size != checkpoint.own_actions && size != ledger.actions - static_cast<int64_t>(ledger.sidecars.size())) {
      expect(hint_site(), rule, hint_, "size", ledger.actions);
    }
    if (hint_["sizeInBytes"].integer() != checkpoint.own_bytes) {
      expect(hint_site(), rule, hint_, "sizeInBytes", checkpoint.bytes);
    }
    expect(hint_site(), rule, hint_, "numOfAddFiles", static_cast<int64_t>(ledger.adds.size()));
  }

  void check_end(Version latest) const {
    if (hint_["version"].integer() && !hint_is_met_) {
      // Readers list the log from the version that it names, and get by if they find a later checkpoint.
      const bool is_overtaken =
          !listing_.checkpoints.empty() && listing_.checkpoints.back().version > hint_["version"].integer();
      hint_site().report(
          is_overtaken ? Rule("delta.last-checkpoint.fields") : Rule("delta.last-checkpoint.target"),
          concat("it names version ", hint_["version"].text, ", in ", hint_["parts"].integer().value_or(1), " part(s)"),
          "there is no such checkpoint");
    }
    if (const auto orphan = checksums_.upper_bound(latest); orphan != checksums_.end()) {
      inquiry_.site(location_.commit_path(*orphan))
          .report("delta.log.commit-first", "the version has a .crc file", "its commit is missing");
    }
    if (state_.version < latest && !listing_.has_commit(state_.version + 1)) {
      inquiry_.site(location_.commit_path(state_.version + 1))
          .report("delta.log.gap", concat("the log goes on to version ", latest), "this commit is missing");
    } else if (!listing_.has_commit(latest)) {
      inquiry_.site(location_.commit_path(latest))
          .report("delta.log.commit-first", "the version has a checkpoint", "its commit is missing");
    }
  }

  Result<TablePointer> define(const Stated& protocol, const Stated& metadata, const Site& site) const {
    if (!protocol.body.has_value() || !metadata.body.has_value()) {
      site.report("delta.log.definition", "a version has a protocol and a metaData",
                  protocol.body.has_value() ? "it has no metaData" : "it has no protocol");
      return nullptr;
    }
    LAKEKIT_TRY(TablePointer table, check_definition(protocol, metadata));
    if (table) static_cast<void>(RowRules(*table, metadata.site));
    return table;
  }

  /// Checks the files that a commit takes out or states anew. A repair admits that they were bad.
  Status check_ended_files(const Ledger& commit) {
    if (!state_.table || commit.commit_info.body["operation"].text == "FSCK") return {};
    std::set<const FileEntry*> ended;
    const auto check = [&](const FileEntry& action, bool is_add) -> Status {
      const auto live = state_.ledger.adds.find(action.path);
      if (live == state_.ledger.adds.end() || !(is_add || live->second.is_same_file(action))) return {};
      return ended.insert(&live->second).second ? check_added_file(inquiry_, *state_.table, live->second, false)
                                                : Status();
    };
    for (const auto& [key, remove] : commit.removes) LAKEKIT_CHECK(check(remove, false));
    for (const auto& [path, add] : commit.adds) LAKEKIT_CHECK(check(add, true));
    return {};
  }

  void mark_new_files(Ledger& commit, const TablePointer& table) const {
    const std::string& operation = commit.commit_info.body["operation"].text;
    if (operation == "RESTORE" || operation == "CLONE") return;
    for (auto& [path, add] : commit.adds) {
      const auto removed = state_.ledger.removes.lower_bound({path, ""});
      const bool was_removed = removed != state_.ledger.removes.end() && removed->first.first == path;
      if (!was_removed && !state_.ledger.adds.contains(path)) add.first_table = table;
    }
  }

  Status take_commit(Ledger commit, const Site& site) {
    TablePointer table = state_.table;
    const bool has_protocol = commit.protocol.body.has_value();
    const bool has_metadata = commit.metadata.body.has_value();
    if (has_protocol || has_metadata || state_.version < 0) {
      LAKEKIT_TRY(table, define(has_protocol ? commit.protocol : state_.ledger.protocol,
                                has_metadata ? commit.metadata : state_.ledger.metadata, site));
      if (table && state_.table)
        check_succession(*state_.table, *table, commit.commit_info.body["operation"].text, site);
    }
    LAKEKIT_CHECK(check_ended_files(commit));
    if (table) {
      mark_new_files(commit, table);
      check_commit(state_, commit, *table, site);
      LAKEKIT_CHECK(check_changes(inquiry_, *table, commit, state_.ledger, changes_remain_));
    }
    state_.ledger.apply(std::move(commit));
    state_.table = std::move(table);
    ++state_.version;
    return {};
  }

  Status take_checkpoint(const delta::CheckpointFiles& files) {
    LAKEKIT_TRY(std::optional<Checkpoint> checkpoint, read_checkpoint(inquiry_, files));
    const bool is_hinted = hint_["version"].integer() == files.version;
    if (!checkpoint) {
      hint_is_met_ |= is_hinted;
      return {};
    }
    if (is_hinted && !hint_is_met_) check_hint(*checkpoint);
    if (state_.version == files.version) {
      compare_definitions(checkpoint->ledger, state_.ledger, true, "delta.checkpoint.state", checkpoint->site);
      compare_files(checkpoint->ledger, state_.ledger, "delta.checkpoint.state", checkpoint->site);
      check_checkpoint(*checkpoint, checkpoint->ledger, state_, location_.storage->now());
      return {};
    }
    // The commits do not reach it, so the replay starts anew from it.
    state_ = {files.version, std::move(checkpoint->ledger)};
    LAKEKIT_TRY(state_.table, define(state_.ledger.protocol, state_.ledger.metadata, checkpoint->site));
    check_checkpoint(*checkpoint, state_.ledger, state_, location_.storage->now());
    return {};
  }

  Status check_version(Version version) {
    std::optional<int64_t> timestamp;
    if (listing_.has_commit(version)) {
      const Site site = inquiry_.site(location_.commit_path(version));
      Ledger commit;
      LAKEKIT_TRY(const bool read, read_actions(inquiry_, site.file, LogFile::commit, commit));
      timestamp = commit.commit_info.body["inCommitTimestamp"].integer();
      if (read && version == state_.version + 1) LAKEKIT_CHECK(take_commit(std::move(commit), site));
    }
    for (const delta::CheckpointFiles& files : listing_.checkpoints) {
      if (files.version == version) LAKEKIT_CHECK(take_checkpoint(files));
    }
    if (state_.version != version) return {};
    state_.timestamp = state_.table && state_.table->settings.in_commit_timestamps ? timestamp : std::nullopt;
    if (!checksums_.contains(version)) return {};
    return check_checksum(inquiry_, location_.log_file(delta::log_name(version, ".crc")), state_);
  }

  Status check_compaction(const delta::Compaction& compaction) {
    const std::string ending = concat('.', delta::log_name(compaction.last, ".compacted.json"));
    const Site site = inquiry_.site(location_.log_file(delta::log_name(compaction.first, ending)));
    Ledger stated;
    LAKEKIT_TRY(bool whole, read_actions(inquiry_, site.file, LogFile::compaction, stated));
    if (listing_.run_start(compaction.last) > compaction.first) return {};
    Findings repeats;
    Inquiry again = {location_, inquiry_.resources, &repeats};
    Ledger truth;
    for (Version done = compaction.first - 1; done < compaction.last && whole; ++done) {
      Ledger commit;
      LAKEKIT_TRY(whole, read_actions(again, location_.commit_path(done + 1), LogFile::commit, commit));
      truth.apply(std::move(commit));
    }
    if (!whole) return {};
    const Rule rule = "delta.compaction.state";
    compare_definitions(stated, truth, false, rule, site);
    compare_files(stated, truth, rule, site);
    for (const auto& [key, remove] : truth.removes) {
      if (!stated.removes.contains(key))
        site.report(rule, concat("it has no remove of ", remove.uri), "the commits do");
    }
    for (const auto& [key, remove] : stated.removes) {
      if (!truth.removes.contains(key)) remove.site.report(rule, "the file is removed", "not by the commits");
    }
    return {};
  }

  Inquiry inquiry_;
  const delta::TableLocation& location_;
  delta::LogListing listing_;
  std::set<Version> checksums_;
  Json hint_;
  bool hint_is_met_ = false;
  bool changes_remain_ = false;
  Replay state_;
};

LAKEKIT_INLINE Status check_delta_table(const delta::TableLocation& location, const Resources& resources,
                                        Findings& findings) {
  return LogCheck({location, resources, &findings}).run();
}

}  // namespace lakekit::detail::rules
