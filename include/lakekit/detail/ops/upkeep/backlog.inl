// Working out a backlog from the log.
#pragma once

#include <algorithm>
#include <set>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/actions/action_json.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/delta/log/restoration.hpp"
#include "lakekit/detail/ops/upkeep/backlog.hpp"
#include "lakekit/detail/snapshot/files/list_memory.hpp"

namespace lakekit::detail::upkeep {

inline const std::string* parameter_of(const delta::Actions& actions, const std::string& name) {
  if (!actions.info) return nullptr;
  const auto found = actions.info->parameters.find(name);
  return found == actions.info->parameters.end() ? nullptr : &found->second;
}

inline bool is_housekeeping(const delta::Actions& actions) {
  return parameter_of(actions, "upkeep") || (actions.info && actions.info->operation == "FSCK");
}

LAKEKIT_INLINE bool changes_rows(const delta::Actions& actions) {
  if (is_housekeeping(actions)) return false;
  for (const delta::RemoveFile& file : actions.removes) {
    if (file.data_change) return true;
  }
  // A restore that only adds files brings back rows that were shipped before.
  return actions.info && actions.info->operation == "RESTORE" && !actions.adds.empty();
}

LAKEKIT_INLINE bool appends_rows(const delta::Actions& actions) {
  const auto is_new = [](const delta::AddFile& file) { return file.data_change; };
  return !is_housekeeping(actions) && !changes_rows(actions) &&
         std::any_of(actions.adds.begin(), actions.adds.end(), is_new);
}

LAKEKIT_INLINE bool revises_backlog(const delta::Actions& actions) {
  return parameter_of(actions, packed_parameter) || parameter_of(actions, restated_parameter);
}

LAKEKIT_INLINE uint64_t OwedFile::rows() const {
  uint64_t sum = 0;
  for (const RowRun& run : runs) sum += run.rows;
  return sum;
}

inline uint64_t memory_of(const OwedFile& file) {
  return snapshot::listed_size(file.add) + file.runs.size() * sizeof(RowRun);
}

inline RowRun whole_file(const delta::AddFile& add, Version version) {
  return {version, static_cast<uint64_t>(delta::record_count(add.stats).value_or(0))};
}

LAKEKIT_INLINE Status Backlog::owe(OwedFile file) {
  listed_bytes_ += memory_of(file);
  if (listed_bytes_ > memory_.bytes()) {
    LAKEKIT_CHECK(snapshot::charge_list(memory_, listed_bytes_ - memory_.bytes(), source_));
  }
  if (!file.definition) file.definition = definition;
  files_.push_back(std::move(file));
  return {};
}

LAKEKIT_INLINE void Backlog::lose(Version version, uint64_t commits) {
  lost_commits += commits;
  lost_through = std::max(lost_through, version);
}

LAKEKIT_INLINE void Backlog::settle(const std::function<bool(const OwedFile&)>& settled) {
  size_t kept = 0;
  for (OwedFile& file : files_) {
    if (settled(file)) {
      listed_bytes_ -= memory_of(file);
    } else if (&files_[kept++] != &file) {
      files_[kept - 1] = std::move(file);
    }
  }
  while (files_.size() > kept) files_.pop_back();
}

LAKEKIT_INLINE Status Backlog::take_snapshot(const Snapshot& snapshot) {
  return snapshot.state().files.for_each([&](const delta::AddFile& add) {
    return owe({add, {whole_file(add, snapshot.version())}});
  });
}

LAKEKIT_INLINE Status Backlog::take(Version version, const delta::Actions& actions) {
  if (const std::string* counts = parameter_of(actions, packed_parameter)) return take_packed(*counts, actions);
  const std::string* through = parameter_of(actions, restated_parameter);
  const std::string* restated = through ? parameter_of(actions, concat(backlog_parameter, target_)) : nullptr;
  if (restated) return take_restated(parse_int(*through).value_or(-1), *restated);

  const bool appends = appends_rows(actions), changes = changes_rows(actions);
  has_changes = has_changes || changes;
  for (const delta::AddFile& add : actions.adds) {
    if (changes || (appends && add.data_change)) LAKEKIT_CHECK(owe({add, {whole_file(add, version)}, appends}));
  }
  for (const delta::CdcFile& cdc : actions.cdcs) LAKEKIT_CHECK(owe({{cdc}, {{version}}, false}));
  return {};
}

/// The new file takes the place of the first owed one that it holds.
LAKEKIT_INLINE Status Backlog::take_packed(std::string_view counts, const delta::Actions& actions) {
  const std::vector<std::string_view> groups = split(counts, ',');
  size_t next = 0;
  for (size_t group = 0; group < std::min(groups.size(), actions.adds.size()); ++group) {
    std::set<std::string> held;
    for (int64_t left = parse_int(groups[group]).value_or(0); left > 0 && next < actions.removes.size(); --left) {
      held.insert(actions.removes[next++].path);
    }
    OwedFile packed{actions.adds[group]};
    size_t place = 0;
    settle([&](const OwedFile& file) {
      const bool is_held = held.contains(file.add.path);
      if (is_held) packed.runs.insert(packed.runs.end(), file.runs.begin(), file.runs.end());
      place += packed.runs.empty();
      return is_held;
    });
    if (packed.runs.empty()) continue;
    LAKEKIT_CHECK(owe(std::move(packed)));
    for (size_t at = files_.size() - 1; at > place; --at) std::swap(files_[at], files_[at - 1]);
  }
  return {};
}

// The text is a line "LOST_COMMITS LOST_THROUGH", then two lines for each file: its runs, and its `add` action. Runs
// are joined by commas. Each is "STEP:ROWS", where the step leads from the version before, or from 0. A step of 1 is
// left out with its colon, and so are rows that equal those before.
LAKEKIT_INLINE std::string Backlog::encode() const {
  std::string text = concat(lost_commits, ' ', lost_through, '\n');
  for (const OwedFile& file : files_) {
    if (!file.appended) continue;
    RowRun before;
    for (const RowRun& run : file.runs) {
      const bool is_first = &run == file.runs.data();
      if (!is_first) text += ',';
      if (is_first || run.version != before.version + 1) text += concat(run.version - before.version, ':');
      if (run.rows != before.rows) text += concat(run.rows);
      before = run;
    }
    delta::append_action(text += '\n', "add", file.add);
  }
  return text;
}

inline uint64_t count_in(std::string_view text, uint64_t otherwise) {
  const std::optional<int64_t> number = parse_int(text);
  return number && *number >= 0 && *number < int64_t{1} << 40 ? static_cast<uint64_t>(*number) : otherwise;
}

LAKEKIT_INLINE Status Backlog::take_restated(Version through, std::string_view text) {
  const std::vector<std::string_view> lines = split(text, '\n');
  const std::vector<std::string_view> lost = split(lines.empty() ? "" : lines[0], ' ');
  lost_commits = 0;
  lost_through = lost.size() == 2 ? parse_int(lost[1]).value_or(-1) : -1;
  if (lost_through > shipped_) lost_commits = count_in(lost[0], 0);

  std::vector<OwedFile> earlier = std::exchange(files_, {});
  listed_bytes_ = 0;
  for (size_t line = 1; line + 1 < lines.size(); line += 2) {
    const Result<delta::Actions> actions = delta::decode_commit(lines[line + 1]);
    if (!actions || actions->adds.size() != 1) {
      return fail(Errc::corrupt, source_.path, ": the backlog as of version ", through, " is malformed");
    }
    OwedFile file{actions->adds[0]};
    RowRun run;
    for (const std::string_view token : split(lines[line], ',')) {
      const size_t colon = token.find(':');
      const uint64_t step = colon == std::string_view::npos ? 1 : count_in(token.substr(0, colon), 1);
      run = {std::min(run.version + static_cast<Version>(step), through), count_in(token.substr(colon + 1), run.rows)};
      if (run.version > shipped_) file.runs.push_back(run);
    }
    if (!file.runs.empty()) LAKEKIT_CHECK(owe(std::move(file)));
  }
  for (OwedFile& file : earlier) {
    if (file.first() > through) LAKEKIT_CHECK(owe(std::move(file)));
  }
  return {};
}

LAKEKIT_INLINE Result<Snapshot> first_snapshot(const Snapshot& source, Version start, Version spared_from) {
  const snapshot::SnapshotState& state = source.state();
  Result<Snapshot> first = snapshot::load_snapshot(state.location, state.resources, start);
  if (first || first.error().code() != Errc::not_found || start >= spared_from) return first;
  return snapshot::load_snapshot(state.location, state.resources, spared_from - 1);
}

LAKEKIT_INLINE Status Backlogs::start(const Snapshot& source) {
  const snapshot::SnapshotState& state = source.state();
  targets.clear();
  firsts_.clear();
  version_ = state.version;
  for (const delta::Anchor& target : delta::anchors_of(state, delta::unshipped_anchor)) {
    Backlog& backlog = targets.emplace_back(state.location, target.name,
                                            state.txn_number(concat(shipped_anchor, target.name)).value_or(-1));
    Version first = target.version;
    if (const Version start = state.txn_number(concat(sync_start_anchor, target.name)).value_or(-1); start >= 0) {
      Result<Snapshot> found = first_snapshot(source, start, target.version);
      if (!found && found.error().code() == Errc::not_found) found = source;  // another engine has cleaned the log
      LAKEKIT_TRY(const Snapshot snapshot, std::move(found));
      LAKEKIT_CHECK(backlog.take_snapshot(snapshot));
      first = snapshot.version() + 1;
    }
    firsts_.push_back(first);
    version_ = std::min(version_, first - 1);
  }
  return {};
}

LAKEKIT_INLINE Status Backlogs::update(const Snapshot& source, const HealthCallback& on_health) {
  const snapshot::SnapshotState& state = source.state();
  std::string positions = state.definition->metadata.id;
  for (const std::string_view kind : {delta::unshipped_anchor, shipped_anchor, sync_start_anchor}) {
    for (const delta::Anchor& anchor : delta::anchors_of(state, kind)) {
      positions += concat(kind, anchor.name, anchor.version);
    }
  }
  // After a failure it starts anew.
  if (std::exchange(positions_, {}) != positions || version_ > state.version) LAKEKIT_CHECK(start(source));
  for (Version version = version_ + 1; version <= state.version && !targets.empty(); ++version) {
    const Result<delta::Actions> actions = delta::read_restored_commit(state.location, version, on_health);
    if (!actions && actions.error().code() != Errc::not_found) return actions.error();
    for (size_t i = 0; i < targets.size() && actions; ++i) {
      if (version >= firsts_[i]) LAKEKIT_CHECK(targets[i].take(version, *actions));
    }
  }
  version_ = state.version;
  positions_ = std::move(positions);
  return {};
}

}  // namespace lakekit::detail::upkeep
