// Examining a Delta table: its log, then the files of the newest version that opens.
#pragma once

#include <map>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/delta/log/version_checksum.hpp"
#include "lakekit/detail/ops/verify/diagnosis.hpp"
#include "lakekit/detail/ops/verify/file_check.hpp"
#include "lakekit/detail/ops/verify/steady.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint_reader.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::verifying {

LAKEKIT_INLINE bool is_damage(const Error& error) {
  return error.code() == Errc::corrupt || error.code() == Errc::not_found || error.code() == Errc::invalid_data;
}

LAKEKIT_INLINE Fault fault_of(const Finding& finding) {
  if (finding.cure.empty()) return {finding.problem, finding.advice};
  return {finding.problem,
          concat(finding.advice, finding.advice.empty() ? "" : ", or ", "run `lakekit repair`, which ", finding.cure)};
}

class Doctor {
 public:
  Doctor(const delta::TableLocation& table, const Resources& resources, bool deep)
      : table_(table), resources_(resources), deep_(deep) {}

  Result<Diagnosis> run() {
    LAKEKIT_TRY(log_files_, table_.storage->list(table_.log_folder(), {.details = false}));
    listing_ = delta::sort_log_files(log_files_);
    if (listing_.latest() < 0) return fail(Errc::not_found, table_.path, ": there is no Delta table here");
    LAKEKIT_CHECK(check_checkpoints());
    LAKEKIT_TRY(const Version sound, check_commits());
    LAKEKIT_CHECK(open(sound));
    if (result_.snapshot) {
      LAKEKIT_CHECK(check_checksum());
      LAKEKIT_CHECK(check_files());
      LAKEKIT_CHECK(check_deleted_keys());
      LAKEKIT_CHECK(check_savepoints());
    }
    return std::move(result_);
  }

 private:
  static constexpr const char* from_backup = "put the file back from a backup";

  Result<Snapshot> replay(Version version) const { return snapshot::load_snapshot(table_, resources_, version, false); }

  /// Without the pointer to `verify` that errors carry.
  static std::string problem_of(const Error& error) {
    return error.message().substr(0, error.message().rfind("; run `lakekit verify`"));
  }

  /// The commits and version checksums from `first` to `last`.
  std::vector<std::string> names_between(Version first, Version last) const {
    std::vector<std::string> names;
    for (const FileInfo& file : log_files_) {
      const std::optional<delta::LogName> name = delta::parse_log_name(file.name);
      if (!name || name->version < first || name->version > last) continue;
      if (name->kind == delta::LogName::Kind::commit || name->kind == delta::LogName::Kind::checksum) {
        names.push_back(file.name);
      }
    }
    return names;
  }

  Status check_checkpoints() {
    const Version hinted = delta::read_checkpoint_hint(table_).version;
    for (const delta::CheckpointFiles& checkpoint : listing_.checkpoints) {
      const Status sound = snapshot::check_checkpoint(table_, checkpoint);
      if (sound) {
        last_checkpoint_ = checkpoint.version;
        continue;
      }
      if (!is_damage(sound.error())) return sound;
      Finding finding{problem_of(sound.error()), "sets the checkpoint aside", from_backup};
      if (checkpoint.version == hinted) finding.set_aside = {"_last_checkpoint"};
      finding.set_aside.insert(finding.set_aside.end(), checkpoint.names.begin(), checkpoint.names.end());
      result_.findings.push_back(std::move(finding));
    }
    return {};
  }

  /// The damaged commits, and the first missing one of each gap, with their problems.
  Result<std::map<Version, std::string>> bad_commits() const {
    std::map<Version, std::string> bad;
    Version expected =
        listing_.commits.empty() ? last_checkpoint_ + 1 : std::min(listing_.commits[0], last_checkpoint_ + 1);
    const auto note_gap = [&](Version before) {
      for (const delta::Compaction& compaction : listing_.compactions) {
        if (compaction.first <= expected && expected < before) expected = std::max(expected, compaction.last + 1);
      }
      if (expected < before)
        bad[expected] = concat(table_.commit_path(expected), ": version ", expected, " is missing from the log");
    };
    for (const Version version : listing_.commits) {
      note_gap(version);
      expected = version + 1;
      const Result<delta::Actions> actions = delta::read_commit(table_, version);
      if (!actions && !is_damage(actions.error())) return actions.error();
      if (!actions) bad[version] = problem_of(actions.error());
    }
    expected = std::max(expected, last_checkpoint_ + 1);
    note_gap(listing_.latest() + 1);
    return bad;
  }

  Result<bool> has_one_flipped_bit(Version version) const {
    if (!listing_.has_commit(version)) return false;
    LAKEKIT_TRY(const Buffer bytes, table_.storage->read(table_.commit_path(version)));
    std::string text(bytes.text());
    return delta::undo_flipped_bit(text);
  }

  /// Returns the newest version that should open.
  Result<Version> check_commits() {
    LAKEKIT_TRY(const auto bad, bad_commits());
    Version last_good = listing_.latest();
    while (last_good > last_checkpoint_ && bad.contains(last_good) && listing_.has_commit(last_good)) --last_good;
    Version sound = last_good;
    Version set_aside_from = 0;
    for (const auto& [version, problem] : bad) {
      Finding finding{problem, "", from_backup};
      LAKEKIT_TRY(const bool restorable, has_one_flipped_bit(version));
      if (restorable) {
        finding.cure = "puts a flipped bit right: nothing is lost";
        if (version > last_checkpoint_) sound = std::min(sound, version - 1);
      } else if (version <= last_checkpoint_) {
        finding.cure = concat("sets the commits up to version ", version, " aside: their history is lost, and no row");
        finding.set_aside = names_between(std::exchange(set_aside_from, version + 1), version);
      } else if (version > last_good) {
        finding.cure = concat("sets the commit aside: what version ", version, " changed is lost");
        finding.set_aside = names_between(version, version);
      } else {
        if (!std::exchange(result_.blocked, true)) sound = std::min(sound, version - 1);
        finding.advice += sound < 0 ? "" : concat("; else copy the rows of version ", sound, " to a new table");
      }
      result_.findings.push_back(std::move(finding));
    }
    return sound;
  }

  Status open(Version version) {
    if (version < 0) return {};
    Result<Snapshot> snapshot = replay(version);
    if (snapshot) {
      result_.snapshot = *std::move(snapshot);
      return {};
    }
    if (!is_damage(snapshot.error())) return snapshot.error();
    result_.blocked = true;
    result_.findings.push_back({problem_of(snapshot.error()), "", "put the log back from a backup"});
    return {};
  }

  /// Only the newest, since each needs a replay.
  Status check_checksum() {
    for (auto file = log_files_.rbegin(); file != log_files_.rend(); ++file) {
      const std::optional<delta::LogName> name = delta::parse_log_name(file->name);
      if (!name || name->kind != delta::LogName::Kind::checksum || name->version > result_.snapshot->version())
        continue;
      const Result<Snapshot> snapshot =
          name->version == result_.snapshot->version() ? Result<Snapshot>(*result_.snapshot) : replay(name->version);
      const Status agreed =
          snapshot ? delta::check_version_checksum(snapshot->state(), snapshot->state().files.totals()) : Status();
      if (agreed || !is_damage(agreed.error())) return agreed;
      result_.findings.push_back({agreed.error().message(),
                                  "trusts the log and sets the checksum aside",
                                  "put the log back from a backup",
                                  {file->name}});
    }
    return {};
  }

  Status check_files() {
    std::map<std::string, delta::AddFile> seen;  // by the path in the storage
    return result_.snapshot->state().files.for_each([&](const delta::AddFile& add) -> Status {
      const std::string path = resolve_uri(table_.path, add.path);
      delta::AddFile brief = add;
      if (!brief.deletion_vector) brief.stats.clear();
      const auto [earlier, is_first] = seen.try_emplace(path, brief);
      if (is_first) return check_one(path, add);
      Finding finding{path + ": the file is live twice, so its rows are doubled", "keeps only the later entry"};
      if (delta::file_key(earlier->second) == delta::file_key(add)) {
        finding.corrected = add;
      } else {
        finding.remove = std::exchange(earlier->second, brief);
      }
      result_.findings.push_back(std::move(finding));
      return {};
    });
  }

  Status check_one(const std::string& path, const delta::AddFile& add) {
    const Result<FileVerdict> verdict = check_file(*result_.snapshot, add, deep_);
    if (verdict && verdict->false_statistic.empty()) return {};
    Finding finding;
    if (verdict) {
      finding = {concat(path, ": the statistics are false: ", verdict->false_statistic),
                 "drops them, and keeps the rows"};
      finding.corrected = add;
      finding.corrected->stats = concat("{\"numRecords\":", verdict->rows, '}');
    } else if (is_damage(verdict.error())) {
      const std::optional<uint64_t> rows = delta::live_record_count(add);
      finding = {verdict.error().message(),
                 concat("takes ", printable(add.path), " out of the table: its ", rows ? concat(*rows, ' ') : "",
                        "rows are lost"),
                 from_backup};
      finding.remove = add;
      finding.rows_lost = rows.value_or(0);
    } else if (verdict.error().code() == Errc::unsupported) {
      finding = {verdict.error().message(), "", "check the file with another reader"};
    } else {
      return verdict.error();
    }
    result_.findings.push_back(std::move(finding));
    return {};
  }

  Status check_deleted_keys() {
    for (const delta::Anchor& keys : delta::anchors_of(result_.snapshot->state(), delta::deleted_keys_anchor)) {
      const Status sound =
          check_parquet({table_.storage, table_.file(delta::deleted_keys_file(keys))}, deep_, resources_);
      if (sound) continue;
      if (!is_damage(sound.error())) return sound;
      Finding finding{sound.error().message(), "forgets these deleted keys: a late update may revive their rows",
                      from_backup};
      finding.anchor = delta::drop_anchor(delta::deleted_keys_anchor, keys.name);
      result_.findings.push_back(std::move(finding));
    }
    return {};
  }

  Status check_savepoints() {
    for (const delta::Anchor& savepoint : delta::anchors_of(result_.snapshot->state(), delta::savepoint_anchor)) {
      const Result<Snapshot> saved = replay(savepoint.version);
      const Status intact =
          !saved ? saved.error() : saved->state().files.for_each([&](const delta::AddFile& add) -> Status {
            if (deep_) LAKEKIT_CHECK(check_file(*saved, add, true));
            return check_present(table_, add);
          });
      if (intact) continue;
      if (!is_damage(intact.error())) return intact;
      result_.findings.push_back(
          {concat(problem_of(intact.error()), "; the savepoint ", quote(savepoint.name), " needs it"), "",
           concat(from_backup, ", or drop the savepoint with `lakekit savepoint --drop`")});
    }
    return {};
  }

  const delta::TableLocation& table_;
  const Resources& resources_;
  bool deep_;
  std::vector<FileInfo> log_files_;
  delta::LogListing listing_;
  Version last_checkpoint_ = -1;  // the newest sound one
  Diagnosis result_;
};

LAKEKIT_INLINE Result<Diagnosis> diagnose(const delta::TableLocation& table, const Resources& resources, bool deep) {
  Result<Diagnosis> diagnosis = Diagnosis();
  LAKEKIT_CHECK(check_steadily(table, [&] {
    diagnosis = Doctor(table, resources, deep).run();
    if (!diagnosis) return diagnosis.error().message();
    std::string problems;
    for (const Finding& finding : diagnosis->findings) problems += finding.problem;
    return problems;
  }));
  return diagnosis;
}

}  // namespace lakekit::detail::verifying
