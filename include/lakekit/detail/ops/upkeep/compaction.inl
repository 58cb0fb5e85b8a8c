// The step of a policy that packs small files.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/delta/log/health.hpp"
#include "lakekit/detail/ops/optimize/pack.hpp"
#include "lakekit/detail/ops/upkeep/policy.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::upkeep {

using optimizing::Files;

/// Who is owed a file, and the commits that its rows are from.
struct Debt {
  std::string targets = {};  ///< The same for files with the same creditors.
  Version first = INT64_MAX;
  Version last = 0;
  bool movable = true;
};

inline std::map<std::string, Debt> debts_by_path(const Backlogs& backlogs) {
  std::map<std::string, Debt> debts;
  for (size_t target = 0; target < backlogs.targets.size(); ++target) {
    for (const OwedFile& file : backlogs.targets[target].files()) {
      Debt& debt = debts[file.add.path];
      debt.targets += concat(target, ',');
      if (file.first() < debt.first) std::tie(debt.first, debt.last) = std::pair(file.first(), file.last());
      debt.movable = debt.movable && file.appended && delta::record_count(file.add.stats);
    }
  }
  return debts;
}

/// The files that one commit packs. Each group of owed files becomes one file, with the rows in the order of their
/// commits, which is what lets `sync` ship that file in their place.
class CompactionPlan {
 public:
  uint64_t target_size = 0;
  int64_t window = 0;  ///< In milliseconds. Files of different windows stay apart.
  size_t least_files = 0;
  bool only_owed = false;
  uint64_t room = 0;

  std::vector<Files> owed_groups;
  std::vector<Files> other_groups;
  bool is_partial = false;  ///< More is to be packed than one commit should hold.

  /// `files` are dated, oldest first.
  Status make(const delta::Definition& table, Files files, const Backlogs& backlogs) {
    debts_ = debts_by_path(backlogs);
    std::map<std::string, Files> kinds;
    for (delta::AddFile& file : files) {
      const auto debt = debts_.find(file.path);
      if (debt == debts_.end() ? only_owed : !debt->second.movable || file.deletion_vector) continue;
      const std::string creditors = debt == debts_.end() ? "" : debt->second.targets;
      kinds[concat(file.modification_time / window, ' ', creditors)].push_back(std::move(file));
    }
    for (auto& kind : kinds) {
      LAKEKIT_TRY(auto partitions, optimizing::group_by_partition(table, std::move(kind.second)));
      for (Files& partition : partitions) take_partition(std::move(partition));
    }
    return {};
  }

 private:
  void take_partition(Files partition) {
    const bool owed = debts_.contains(partition[0].path);
    std::multimap<Version, const delta::AddFile*> in_order;
    for (const delta::AddFile& file : partition) in_order.emplace(owed ? debts_[file.path].first : 0, &file);
    std::set<std::string> small;
    for (const delta::AddFile& file : optimizing::files_to_pack(partition, {target_size, true}))
      small.insert(file.path);
    if (small.size() < least_files) return;

    Files group;
    for (const auto& [first, file] : in_order) {
      const bool is_small = small.contains(file->path);
      const bool overlaps = owed && !group.empty() && debts_[group.back().path].last > first;
      const bool full = group.size() == most_files_ || optimizing::total_size(group) >= target_size;
      if (full || (owed && (!is_small || overlaps))) take_group(std::exchange(group, {}), owed);
      if (is_small) group.push_back(*file);
    }
    take_group(std::move(group), owed);
  }

  void take_group(Files group, bool owed) {
    const uint64_t size = optimizing::total_size(group);
    if (group.size() < 2 || (group.size() < least_files && size < target_size / 2) || size > room) return;
    is_partial = is_partial || files_ + group.size() > most_files_;
    if (is_partial) return;
    room -= size;
    files_ += group.size();
    (owed ? owed_groups : other_groups).push_back(std::move(group));
  }

  /// Keeps the commit within memory, and small enough to be restored after a flipped bit.
  const size_t most_files_ = std::max<size_t>(memory_share(128 * 4096, 4) / 4096, 16);
  size_t files_ = 0;
  std::map<std::string, Debt> debts_;
};

/// Rewrites `files`; the new ones keep the date of the newest, so that rows age as if they had not moved.
inline Status add_packed(txn::Staging& staging, const Files& files, uint64_t target_size, Actions& actions) {
  // Small row groups keep a logger's memory low, and let a query for the latest rows skip the rest.
  constexpr size_t row_group_bytes = 512 << 10;
  const size_t columns = staging.definition().schema.size();
  LAKEKIT_TRY(Files packed, optimizing::pack(staging, files, target_size, row_group_bytes * (1 + columns / 8)));
  int64_t newest = INT64_MIN;
  bool doubted = false;
  for (const delta::AddFile& file : files) {
    newest = std::max(newest, file.modification_time);
    doubted = doubted || clock_doubt(file);
    actions.removes.push_back(delta::removal_of(file, staging.now_millis(), false));
  }
  for (delta::AddFile& file : packed) {
    file.modification_time = newest;
    if (doubted && !clock_doubt(file)) file.tags.emplace_back(delta::clock_tag, "0");
    actions.adds.push_back(std::move(file));
  }
  return {};
}

/// A file that cannot be read, and why.
struct Casualty {
  delta::AddFile file;
  Error cause;
  bool owed;
};

inline std::optional<Casualty> find_casualty(txn::Staging& staging, const Files& group, bool owed) {
  for (const delta::AddFile& file : group) {
    const Status read = optimizing::read_rows(staging, {file}, {}, [](const Batch&) { return Status(); });
    if (read) continue;
    // A file outside the table's folder may only be out of reach.
    const bool is_own =
        url_scheme(file.path).empty() && !file.path.starts_with('/') && file.path.find("..") == std::string::npos;
    const Errc code = read.error().code();
    if (is_own && (code == Errc::corrupt || code == Errc::not_found)) return Casualty{file, read.error(), owed};
  }
  return std::nullopt;
}

inline Status stage_plan(txn::Staging& staging, const CompactionPlan& plan, std::optional<Casualty>& casualty) {
  txn::Change change{.operation = "OPTIMIZE", .parameters = {{"auto", "true"}}};
  Actions& actions = change.actions;
  for (const bool owed : {true, false}) {
    for (const Files& group : owed ? plan.owed_groups : plan.other_groups) {
      const size_t adds = actions.adds.size();
      if (const Status packed = add_packed(staging, group, owed ? INT64_MAX : plan.target_size, actions); !packed) {
        const Errc code = packed.error().code();
        if (code == Errc::corrupt || code == Errc::not_found) casualty = find_casualty(staging, group, owed);
        return packed;
      }
      if (!owed) continue;
      uint64_t rows = 0;
      for (const delta::AddFile& file : group) rows += delta::live_record_count(file).value_or(0);
      if (actions.adds.size() != adds + 1 || delta::live_record_count(actions.adds.back()) != rows) {
        return fail(Errc::corrupt, staging.location().path, ": the log miscounts the rows of ", group[0].path,
                    " or of a file after it; run `lakekit repair`");
      }
      std::string& counts = change.parameters[packed_parameter];
      counts += concat(counts.empty() ? "" : ",", group.size());
    }
  }
  change.metrics = {{"numRemovedFiles", actions.removes.size()}, {"numAddedFiles", actions.adds.size()}};
  return actions.removes.empty() ? Status() : staging.stage(std::move(change));
}

/// An owed file stays where it is, for `sync` to ship what is intact in it.
inline Status bury(Table& table, const delta::TableLocation& location, const Casualty& casualty) {
  LAKEKIT_TRY(const uint64_t rows, take_out_damaged(table, casualty.file.path));
  if (rows == 0 && casualty.cause.code() == Errc::not_found) return {};  // a rival has just compacted it
  LAKEKIT_TRY(const std::string path, delta::resolve_path(location, casualty.file.path));
  if (!casualty.owed) (void)location.storage->rename(path, location.file(join_path(set_aside_folder, file_name(path))));
  delta::report_health(location, table.options().on_health,
                       {.kind = HealthKind::damage,
                        .path = path,
                        .message = concat(casualty.cause.message(), "; the file was taken out of the table",
                                          casualty.owed ? ", and sync will ship what is intact" : ""),
                        .rows = casualty.owed ? 0 : rows});
  return {};
}

LAKEKIT_INLINE Status PolicyRun::compact(size_t least_files, bool only_unshipped) {
  if (!policy().compact) return {};
  if (policy().max_size && (state_.folder_bytes < 0 || dry_run_)) LAKEKIT_CHECK(measure());
  // Data is dropped a file at a time, so no file may hold much of the size cap or span much of the age limit.
  const uint64_t cap = policy().max_size.value_or(UINT64_MAX);
  for (bool more = true; more;) {
    std::optional<Casualty> casualty;
    LAKEKIT_TRY(const std::optional<uint64_t> free, location_.storage->free_space(location_.path));
    const Status committed = commit([&](txn::Staging& staging) -> Status {
      CompactionPlan plan;
      plan.target_size = std::min(settings().target_file_size.value_or(32 << 20), cap / 16);
      plan.window = std::max<int64_t>(policy().max_age.value_or(Duration::max()).count() / 8000, 1);
      plan.least_files = least_files;
      plan.only_owed = only_unshipped;
      plan.room = std::min(cap - std::min(cap, report.folder_bytes + cap / 64), free.value_or(UINT64_MAX) / 2);
      LAKEKIT_TRY(Files files, unsaved_files(staging.base()));
      LAKEKIT_TRY(const Backlogs* const owed, backlogs(staging.base()));
      LAKEKIT_CHECK(plan.make(*definition_, std::move(files), *owed));
      more = plan.is_partial && !dry_run_;
      for (const auto* groups : {&plan.owed_groups, &plan.other_groups}) {
        for (const Files& group : *groups) report.files_compacted += group.size();
      }
      return dry_run_ ? Status() : stage_plan(staging, plan, casualty);
    });
    if (!casualty) LAKEKIT_CHECK(committed);
    if (casualty) LAKEKIT_CHECK(bury(table_, location_, *casualty));
    more = more || casualty;
  }
  return {};
}

}  // namespace lakekit::detail::upkeep
