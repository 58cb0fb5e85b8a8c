// Carrying out the cures of a diagnosis.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/delta/schema/features.hpp"
#include "lakekit/detail/ops/upkeep/policy.hpp"
#include "lakekit/detail/ops/verify/diagnosis.hpp"
#include "lakekit/detail/ops/verify/salvage.hpp"
#include "lakekit/detail/snapshot/checkpoint/checkpoint.hpp"
#include "lakekit/detail/txn/staging.hpp"
#include "lakekit/detail/txn/table_state.hpp"

namespace lakekit::detail::verifying {

/// Copies, and only then removes, so that a power cut loses no file.
inline Status set_aside(const delta::TableLocation& table, const std::vector<Finding>& findings,
                        Durability durability) {
  const std::string folder = set_aside_place(table);
  for (const Finding& finding : findings) {
    for (const std::string& name : finding.set_aside) {
      LAKEKIT_TRY(const bool copied, copy_aside(table, folder, name, durability));
      if (copied) LAKEKIT_CHECK(table.storage->remove(table.log_file(name)));
    }
  }
  return table.storage->sync_folder(table.log_folder());
}

inline Result<Version> commit_cures(const Diagnosis& diagnosis, uint64_t rows_lost, const TableOptions& options,
                                    const txn::CommitHooks& hooks) {
  const Table handle = txn::TableState::at(*diagnosis.snapshot, options, hooks);
  const upkeep::Turn no_upkeep(txn::TableState::of(handle).upkeep);  // which might delete what was just taken out
  LAKEKIT_TRY(Transaction transaction, txn::Staging::begin(handle, *diagnosis.snapshot));
  txn::Staging& staging = txn::Staging::of(transaction);
  txn::Change change{.operation = "FSCK", .repairs = true};
  for (const Finding& finding : diagnosis.findings) {
    if (finding.anchor) change.actions.transactions.push_back(*finding.anchor);
    if (finding.remove) change.actions.removes.push_back(delta::removal_of(*finding.remove, staging.now_millis()));
  }
  for (const Finding& finding : diagnosis.findings) {
    if (!finding.corrected) continue;
    const auto same = [key = delta::file_key(*finding.corrected)](const auto& file) {
      return delta::file_key(file) == key;
    };
    if (std::any_of(change.actions.removes.begin(), change.actions.removes.end(), same)) continue;
    change.actions.adds.push_back(*finding.corrected);
    change.actions.adds.back().data_change = false;
    staging.reads().files.insert(delta::path_key(finding.corrected->path));
  }
  change.metrics = {{"numRemovedFiles", change.actions.removes.size()}, {"numLostRows", rows_lost}};
  LAKEKIT_CHECK(staging.stage(std::move(change)));
  LAKEKIT_TRY(const Version version, transaction.commit());
  // The checksum that an `Appender` would start from may have been set aside.
  LAKEKIT_TRY(const Snapshot repaired, handle.snapshot());
  LAKEKIT_CHECK(snapshot::write_version_checksum(repaired, options.durability));
  return version;
}

LAKEKIT_INLINE Result<RepairReport> repair_table(std::string_view path, const RepairOptions& options,
                                                 const txn::CommitHooks& hooks) {
  const BudgetScope scope(options.resources.memory);
  LAKEKIT_TRY(const Location place, open_storage(path, options.storage));
  const delta::TableLocation table{place.storage, place.path};
  LAKEKIT_TRY(const auto salvaged, salvage_log(table, {.dry_run = options.dry_run, .durability = options.durability}));
  LAKEKIT_TRY(auto diagnosis, diagnose(table, options.resources, true));
  RepairReport done;
  for (const Salvaged& file : salvaged) {
    done.mended.push_back(file.fault);
    std::erase_if(diagnosis.findings,
                  [&](const Finding& finding) { return options.dry_run && finding.problem.starts_with(file.path); });
  }
  if (diagnosis.snapshot) {
    done.version = diagnosis.snapshot->version();
    const Status writable = delta::check_writable(*diagnosis.snapshot->state().definition);
    if (!writable) return writable.error().at(table.path);
  }
  for (Finding& finding : diagnosis.findings) {
    if (diagnosis.blocked) finding.cure.clear();
    if (finding.cure.empty()) {
      done.left.push_back({finding.problem, finding.advice});
    } else {
      done.mended.push_back({finding.problem, finding.cure});
      done.rows_lost += finding.rows_lost;
    }
  }
  if (options.dry_run || done.mended.size() == salvaged.size()) return done;
  LAKEKIT_CHECK(set_aside(table, diagnosis.findings, options.durability));
  if (!diagnosis.snapshot) return done;
  // The commit that the snapshot is anchored on may just have been set aside.
  LAKEKIT_TRY(diagnosis.snapshot, snapshot::load_snapshot(table, options.resources, done.version));
  const TableOptions opening = {
      .storage = options.storage, .durability = options.durability, .resources = options.resources};
  LAKEKIT_TRY(done.version, commit_cures(diagnosis, done.rows_lost, opening, hooks));
  return done;
}

}  // namespace lakekit::detail::verifying
