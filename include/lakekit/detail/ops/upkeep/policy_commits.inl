// The steps of a policy that commit: dropping data, and compaction.
#pragma once

#include <algorithm>
#include <map>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/ops/optimize/pack.hpp"
#include "lakekit/detail/ops/optimize/plan.hpp"
#include "lakekit/detail/ops/upkeep/policy.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint.hpp"

namespace lakekit::detail::upkeep {

/// Calls `visit` with each live file and its date. One that is dated in the future, or far before the table or the file
/// ahead of it, was written under a wrong clock; it takes the date of the next sound one, which errs on the young side.
inline Status for_each_dated(const Snapshot& snapshot, Timestamp now,
                             const std::function<Status(const delta::AddFile&, int64_t)>& visit) {
  const delta::Definition& table = *snapshot.state().definition;
  const Duration step = table.settings.upkeep.max_clock_step;
  Timestamp previous = std::min(delta::from_millis(table.metadata.created_time.value_or(0)), now);
  std::vector<delta::AddFile> doubtful;
  const auto settle = [&](Timestamp date) -> Status {
    for (const delta::AddFile& add : std::exchange(doubtful, {})) LAKEKIT_CHECK(visit(add, delta::to_millis(date)));
    return {};
  };
  LAKEKIT_CHECK(snapshot.state().files.for_each([&](const delta::AddFile& add) {
    const Timestamp stated = delta::from_millis(add.modification_time);
    doubtful.push_back(add);
    return stated >= previous - step && stated <= now + step ? settle(previous = stated) : Status();
  }));
  return settle(now);
}

/// The files that neither a savepoint nor `sync` holds on to, oldest first.
LAKEKIT_INLINE Result<std::vector<DatedFile>> PolicyRun::unpinned_files(const Snapshot& snapshot) const {
  FileSet pinned(location_);
  LAKEKIT_CHECK(add_savepoint_files(snapshot, pinned));
  LAKEKIT_CHECK(add_unshipped_files(snapshot, pinned));
  std::multimap<int64_t, delta::AddFile> by_date;
  LAKEKIT_CHECK(for_each_dated(snapshot, clock_.now, [&](const delta::AddFile& add, int64_t written) -> Status {
    LAKEKIT_TRY(const bool held, pinned.contains(add));
    if (!held) by_date.emplace(written, add);
    return {};
  }));
  std::vector<DatedFile> files;
  for (auto& [written, add] : by_date) files.push_back({std::move(add), written});
  return files;
}

LAKEKIT_INLINE Status PolicyRun::stage_drop(txn::Staging& staging, std::span<const delta::AddFile> files,
                                            const char* reason) {
  if (files.empty()) return {};
  txn::Change change{.operation = "DELETE", .parameters = {{"upkeep", reason}}};
  uint64_t rows = 0;
  uint64_t bytes = 0;
  for (const delta::AddFile& add : files) {
    change.actions.removes.push_back(delta::removal_of(add, staging.now_millis()));
    rows += delta::live_record_count(add).value_or(0);
    bytes += static_cast<uint64_t>(add.size);
  }
  change.metrics = {{"numRemovedFiles", files.size()}, {"numRemovedBytes", bytes}, {"numDeletedRows", rows}};
  report.files_dropped += files.size();
  report.rows_dropped += rows;
  return dry_run_ ? staging.check_removable() : staging.stage(std::move(change));
}

inline Result<std::vector<delta::AddFile>> expired_files(const Snapshot& snapshot, Timestamp cutoff, Timestamp now) {
  const std::string& column = snapshot.state().definition->settings.upkeep.age_column;
  std::vector<delta::AddFile> files;
  if (column.empty()) {
    LAKEKIT_CHECK(for_each_dated(snapshot, now, [&](const delta::AddFile& add, int64_t written) {
      if (delta::from_millis(written) < cutoff) files.push_back(add);
      return Status();
    }));
    return files;
  }
  // A day is old only once all of it is.
  const std::optional<size_t> index = snapshot.schema().find(column);
  const bool by_day = index && snapshot.schema()[*index].type.id() == TypeId::date;
  const Value limit = by_day ? Value(std::chrono::floor<std::chrono::days>(cutoff)) : Value(cutoff);
  const Expr expired = col(column) < limit;
  Result<std::vector<snapshot::MatchedFile>> matched = snapshot::match_files(snapshot, expired);
  if (!matched) return matched.error().at(delta::property::age_column);
  for (snapshot::MatchedFile& file : *matched) {
    LAKEKIT_TRY(const bool whole, snapshot::matches_whole(snapshot, file, expired));
    if (whole) files.push_back(std::move(file.add));
  }
  return files;
}

LAKEKIT_INLINE Status PolicyRun::drop_expired(size_t most_files) {
  if (!policy().max_age || ago(*policy().max_age) == distant_past) return {};
  return commit([&](txn::Staging& staging) -> Status {
    LAKEKIT_TRY(const auto files, expired_files(staging.base(), ago(*policy().max_age), clock_.now));
    return stage_drop(staging, std::span(files).first(std::min(files.size(), most_files)), "retention");
  });
}

LAKEKIT_INLINE Status PolicyRun::drop_oldest(uint64_t bytes, size_t most_files) {
  return commit([&](txn::Staging& staging) -> Status {
    LAKEKIT_TRY(std::vector<DatedFile> candidates, unpinned_files(staging.base()));
    std::vector<delta::AddFile> files;
    uint64_t freed = 0;
    for (DatedFile& file : candidates) {
      if (freed >= bytes || files.size() == most_files) break;
      freed += static_cast<uint64_t>(file.add.size);
      files.push_back(std::move(file.add));
    }
    return stage_drop(staging, files, "size-cap");
  });
}

/// The size of a version's commit, checkpoint and checksum. `listing` is sorted.
inline uint64_t log_bytes_of(const std::vector<FileInfo>& listing, Version version) {
  const std::string stem = concat("_delta_log/", zero_padded(static_cast<uint64_t>(version), 20), '.');
  auto file =
      std::partition_point(listing.begin(), listing.end(), [&](const FileInfo& one) { return one.name < stem; });
  uint64_t bytes = 0;
  for (; file != listing.end() && file->name.starts_with(stem); ++file) bytes += file->size;
  return bytes;
}

/// Gives up the oldest unshipped commits that hold `bytes` of data and log, and no more: moves every `sync` position
/// past them, drops their data, and writes the checkpoint that lets exactly them leave the log.
LAKEKIT_INLINE Status PolicyRun::give_up_unshipped(uint64_t bytes, size_t most_files) {
  Version first = 0;
  Version next = 0;
  uint64_t data = 0;
  LAKEKIT_CHECK(commit([&](txn::Staging& staging) -> Status {
    next = first = first_unshipped(staging.base());
    data = 0;
    LAKEKIT_TRY(const delta::LogListing listing, delta::list_log(location_, first));
    uint64_t log = 0;
    for (const Version version : listing.commits) {
      if ((next > first && data + log >= bytes) || version > staging.base().version()) break;
      LAKEKIT_TRY(const delta::Actions actions, delta::read_commit(location_, version));
      for (const delta::AddFile& add : actions.adds) data += static_cast<uint64_t>(add.size);
      log += log_bytes_of(listing_, version);
      if (!actions.adds.empty()) ++report.unshipped_commits_dropped;
      if (!actions.adds.empty() || next > first) next = version + 1;
    }
    txn::Change change{.operation = "GIVE UP UNSHIPPED",
                       .parameters = {{"upkeep", "size-cap"}, {"from", concat(first)}, {"to", concat(next - 1)}}};
    for (const delta::Anchor& target : delta::anchors_of(staging.base().state(), delta::unshipped_anchor)) {
      if (target.version >= next) continue;
      change.actions.transactions.push_back(delta::set_anchor(delta::unshipped_anchor, target.name, next));
    }
    return staging.stage(std::move(change));
  }));
  if (next == first) return {};
  // `sync` finds rows through their commits, so rows that outlived theirs would take room and never be shipped.
  LAKEKIT_CHECK(drop_oldest(data, most_files));
  const Result<Snapshot> last_given_up = table_.snapshot({.version = next - 1});
  if (!last_given_up) return last_given_up.error().code() == Errc::not_found ? Status() : last_given_up.error();
  const auto written = snapshot::write_checkpoint(*last_given_up, clock_.now, table_.options().durability, true);
  return written || written.error().code() == Errc::no_space ? Status() : written.error();
}

/// Rewrites `files`; the new ones keep the date of the newest, so that rows age as if they had not moved.
inline Status add_packed(txn::Staging& staging, const optimizing::Files& files, uint64_t target_size,
                         Actions& actions) {
  LAKEKIT_TRY(optimizing::Files packed, optimizing::pack(staging, files, target_size));
  int64_t newest = INT64_MIN;
  for (const delta::AddFile& file : files) {
    newest = std::max(newest, file.modification_time);
    actions.removes.push_back(delta::removal_of(file, staging.now_millis(), false));
  }
  for (delta::AddFile& file : packed) {
    file.modification_time = newest;
    actions.adds.push_back(std::move(file));
  }
  return {};
}

LAKEKIT_INLINE Status PolicyRun::stage_compaction(txn::Staging& staging) {
  // Data is dropped a file at a time, so no file may hold much of the size cap or span much of the age limit.
  constexpr size_t least_files = 8;
  const uint64_t cap = policy().max_size.value_or(UINT64_MAX);
  const uint64_t target_size = std::min(settings().target_file_size.value_or(32 << 20), cap / 16);
  const int64_t window = std::max<int64_t>(policy().max_age.value_or(Duration::max()).count() / 8000, 1);
  LAKEKIT_TRY(const std::optional<uint64_t> free, location_.storage->free_space(location_.path));
  uint64_t room = std::min(cap - std::min(cap, report.folder_bytes), free.value_or(UINT64_MAX) / 2);

  LAKEKIT_TRY(std::vector<DatedFile> files, unpinned_files(staging.base()));
  txn::Change change{.operation = "OPTIMIZE", .parameters = {{"auto", "true"}}};
  for (size_t next = 0; next < files.size();) {
    optimizing::Files same_window;
    for (const int64_t number = files[next].written / window;
         next < files.size() && files[next].written / window == number; ++next) {
      same_window.push_back(std::move(files[next].add));
      same_window.back().modification_time = files[next].written;
    }
    LAKEKIT_TRY(auto partitions, optimizing::group_by_partition(*definition_, std::move(same_window)));
    for (optimizing::Files& partition : partitions) {
      const optimizing::Files small = optimizing::files_to_pack(std::move(partition), {target_size, true});
      if (small.size() < least_files || optimizing::total_size(small) / 2 > room) continue;
      room -= optimizing::total_size(small) / 2;
      report.files_compacted += small.size();
      if (!dry_run_) LAKEKIT_CHECK(add_packed(staging, small, target_size, change.actions));
    }
  }
  change.metrics = {{"numRemovedFiles", change.actions.removes.size()}, {"numAddedFiles", change.actions.adds.size()}};
  return staging.stage(std::move(change));
}

LAKEKIT_INLINE Status PolicyRun::compact() {
  if (!policy().compact) return {};
  if (policy().max_size) LAKEKIT_CHECK(measure());
  return commit([&](txn::Staging& staging) { return stage_compaction(staging); });
}

}  // namespace lakekit::detail::upkeep
