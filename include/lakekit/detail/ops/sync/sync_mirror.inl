// `sync` in mirror mode: one commit for each of the source's, or one that makes up the whole difference.
#pragma once

#include <algorithm>
#include <map>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/ops/sync/vetting.hpp"
#include "lakekit/detail/snapshot/files/list_memory.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::syncing {

inline Error diverged(const Route& route, std::string_view how) {
  return fail(Errc::invalid_argument, route.to().path, ": the target has diverged from ", route.from().path, ": ", how,
              "; pass --reset to overwrite it with the source");
}

/// A `remove` must repeat its `add` byte for byte, and an earlier lakekit escaped more characters.
inline Status spell_as_in_target(const Shipment& shipment, std::span<delta::RemoveFile> removes) {
  std::map<std::string, delta::RemoveFile*> doubtful;
  for (delta::RemoveFile& file : removes) {
    if (file.path != percent_encode(percent_decode(file.path), "/=-_.~")) doubtful[delta::file_key(file)] = &file;
  }
  if (doubtful.empty()) return {};
  return shipment.target.state().files.for_each([&](const delta::AddFile& add) {
    if (const auto found = doubtful.find(delta::file_key(add)); found != doubtful.end()) found->second->path = add.path;
    return Status();
  });
}

/// Makes `actions`, which name the source's files, fit the target, and gives the copies that they need.
inline Result<std::vector<FileCopy>> translate(const Shipment& shipment, delta::Actions& actions) {
  std::vector<FileCopy> copies;
  for (delta::AddFile& file : actions.adds) LAKEKIT_CHECK(shipment.plan_copy(file, copies));
  for (delta::CdcFile& file : actions.cdcs) LAKEKIT_CHECK(shipment.plan_copy(file, copies));
  for (delta::RemoveFile& file : actions.removes) shipment.relocate(file);
  LAKEKIT_CHECK(spell_as_in_target(shipment, actions.removes));
  LAKEKIT_CHECK(shipment.plan_vector_copies(actions.adds, copies));

  std::erase_if(actions.transactions, [](const auto& transaction) { return !is_mirrored(transaction); });
  for (const delta::SetTransaction& anchor : actions.transactions) {
    if (!anchor.app_id.starts_with(delta::deleted_keys_anchor) || anchor.version < 0) continue;
    const std::string name = anchor.app_id.substr(delta::deleted_keys_anchor.size());
    const std::string relative = delta::deleted_keys_file({std::string(file_name(name)), anchor.version});
    copies.push_back({.from = shipment.from().file(relative), .to = relative});
  }

  const auto& own = shipment.target.state().definition;
  if (actions.metadata) actions.metadata = shipment.adopted(*std::move(actions.metadata));
  if (own && actions.metadata == own->metadata) actions.metadata.reset();
  actions.info.reset();
  return copies;
}

/// False if the source no longer has all its files, or one is damaged.
inline Result<bool> replay(Shipment& shipment, SourceCommit commit) {
  const delta::CommitInfo info = commit.actions.info.value_or(delta::CommitInfo{});
  LAKEKIT_CHECK(shipment.charge(snapshot::listed_size(commit.actions.adds)));
  const Status undamaged = check_undamaged(shipment, commit.actions.adds, false);
  if (!undamaged) return undamaged.error().code() == Errc::corrupt ? Result<bool>(false) : undamaged.error();
  LAKEKIT_TRY(auto copies, translate(shipment, commit.actions));
  LAKEKIT_CHECK(shipment.copy(copies));
  if (!check_none_missing(copies)) return false;
  LAKEKIT_CHECK(shipment.commit(
      {.operation = info.operation, .parameters = info.parameters, .actions = std::move(commit.actions)},
      commit.position));
  return true;
}

/// Ends the anchors and domains that the target has and the source has not.
inline void drop_leftovers(const Shipment& shipment, delta::Actions& actions) {
  const snapshot::SnapshotState& source = shipment.source.state();
  for (const auto kind : {mirror_anchor, received_anchor, received_hash_anchor, delta::deleted_keys_anchor}) {
    for (const delta::Anchor& anchor : delta::anchors_of(shipment.target.state(), kind)) {
      const bool stays = kind == delta::deleted_keys_anchor ? source.transactions->contains(concat(kind, anchor.name))
                                                            : anchor.name == shipment.source_name();
      if (!stays) actions.transactions.push_back(delta::drop_anchor(kind, anchor.name));
    }
  }
  for (const auto& [name, domain] : *shipment.target.state().domains) {
    if (!source.domains->contains(name)) actions.domains.push_back({name, domain.configuration, true});
  }
}

/// The target's files that the source lacks, by their key, and the source's that the target lacks.
struct Difference {
  std::map<std::string, delta::RemoveFile> unwanted;
  std::vector<delta::AddFile> lacking;
};

inline Result<Difference> find_difference(Shipment& shipment) {
  Reservation memory;
  LAKEKIT_TRY(const uint64_t target_bytes, snapshot::listed_size(shipment.target));
  LAKEKIT_CHECK(snapshot::charge_list(memory, target_bytes, shipment.to()));
  Difference difference;
  LAKEKIT_CHECK(shipment.target.state().files.for_each([&](const delta::AddFile& file) {
    difference.unwanted.emplace(delta::file_key(file), delta::removal_of(file, 0));
    return Status();
  }));
  const auto key_in_target = [&](const delta::AddFile& file) {
    delta::FileAction there{.path = file.path, .deletion_vector = file.deletion_vector};
    shipment.relocate(there);
    return delta::file_key(there);
  };
  const snapshot::FileList& files = shipment.source.state().files;
  uint64_t lacking_bytes = 0;
  LAKEKIT_CHECK(files.for_each([&](const delta::AddFile& file) {
    if (!difference.unwanted.contains(key_in_target(file))) lacking_bytes += snapshot::listed_size(file);
    return Status();
  }));
  LAKEKIT_CHECK(shipment.charge(lacking_bytes));
  LAKEKIT_CHECK(files.for_each([&](const delta::AddFile& file) {
    if (difference.unwanted.erase(key_in_target(file)) == 0) difference.lacking.emplace_back(file).data_change = true;
    return Status();
  }));
  uint64_t unwanted_bytes = 0;
  for (const auto& entry : difference.unwanted) unwanted_bytes += snapshot::listed_size(entry.second);
  LAKEKIT_CHECK(shipment.charge(unwanted_bytes));
  return difference;
}

inline Status ship_difference(Shipment& shipment) {
  const snapshot::SnapshotState& source = shipment.source.state();
  LAKEKIT_TRY(Difference difference, find_difference(shipment));
  LAKEKIT_CHECK(check_undamaged(shipment, difference.lacking, true));
  delta::Actions actions{.protocol = source.definition->protocol,
                         .metadata = source.definition->metadata,
                         .adds = std::move(difference.lacking)};
  for (const auto& entry : *source.transactions) actions.transactions.push_back(entry.second);
  for (const auto& entry : *source.domains) actions.domains.push_back(entry.second);
  LAKEKIT_TRY(auto copies, translate(shipment, actions));
  for (auto& entry : difference.unwanted) actions.removes.push_back(std::move(entry.second));
  drop_leftovers(shipment, actions);

  LAKEKIT_CHECK(shipment.copy(copies));
  LAKEKIT_CHECK(check_none_missing(copies));
  LAKEKIT_TRY(const Position position, position_of(shipment.source));
  // An append-only source may have compacted files that the target still has.
  return shipment.commit({.actions = std::move(actions), .repairs = true}, position);
}

/// Whether the target's commit `version` changed more of its metadata than its own housekeeping.
inline Result<bool> redefines(const Route& route, Version version, delta::Metadata after) {
  LAKEKIT_TRY(const Snapshot earlier, snapshot::load_snapshot(route.to(), route.target.state().resources, version - 1));
  delta::Metadata before = earlier.state().definition->metadata;
  std::erase_if(before.configuration, is_per_table);
  std::erase_if(after.configuration, is_per_table);
  return before != after;
}

LAKEKIT_INLINE Status check_mirror(const Route& route) {
  const snapshot::SnapshotState& target = route.target.state();
  const std::optional<Version> ours = anchor_in(route.target, mirror_anchor, route.source_name());
  if (!ours) {
    const bool unused =
        target.files.totals().files == 0 && delta::anchors_of(route.target.state(), received_anchor).empty();
    return unused ? Status() : diverged(route, "it is not a mirror of this table");
  }
  for (Version version = *ours; version <= target.version; ++version) {
    LAKEKIT_TRY(const auto commit, read_source_commit(route.to(), version));
    if (!commit && version == *ours) continue;
    if (!commit) return diverged(route, concat("its log no longer says what its version ", version, " did"));
    const delta::Actions& actions = commit->actions;
    if (actions.info && actions.info->parameters.contains(source_parameter)) continue;
    LAKEKIT_TRY(const bool redefined, actions.metadata ? redefines(route, version, *actions.metadata) : false);
    if (actions.adds.empty() && actions.removes.empty() && !redefined) continue;
    return diverged(route, concat("another writer changed it in its version ", version));
  }
  return {};
}

LAKEKIT_INLINE Status ship_mirror(Shipment& shipment) {
  if (!shipment.reached) return ship_difference(shipment);
  for (Version version = shipment.reached->version + 1; version <= shipment.source.state().version; ++version) {
    if (shipment.options.stop && *shipment.options.stop) return {};
    LAKEKIT_TRY(auto commit, read_source_commit(shipment.from(), version));
    if (!commit) return ship_difference(shipment);
    if (is_bookkeeping(commit->actions)) continue;
    LAKEKIT_TRY(const bool whole, replay(shipment, *std::move(commit)));
    if (!whole) return ship_difference(shipment);
  }
  return {};
}

}  // namespace lakekit::detail::syncing
