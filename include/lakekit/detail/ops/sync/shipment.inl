// One pass of `sync`: what both modes share.
#pragma once

#include <algorithm>
#include <set>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/ops/sync/shipment.hpp"
#include "lakekit/detail/snapshot/files/deletion_vector.hpp"
#include "lakekit/detail/snapshot/files/list_memory.hpp"
#include "lakekit/detail/storage/path.hpp"
#include "lakekit/detail/txn/table_state.hpp"

namespace lakekit::detail::syncing {

inline constexpr std::string_view reset_remedy = "pass --reset to overwrite the target with the source";

LAKEKIT_INLINE Result<bool> has_history(const Route& route, Position received) {
  if (route.source.state().version < received.version) return false;
  int64_t hash =
      route.record.shipped && route.record.shipped->version == received.version ? route.record.shipped->hash : 0;
  if (hash == 0) {
    LAKEKIT_TRY(const auto commit, read_source_commit(route.from(), received.version));
    if (commit) hash = commit->position.hash;
  }
  return hash == received.hash || hash == 0 || received.hash == 0;
}

inline Status check_same_history(const Route& route, Position received) {
  LAKEKIT_TRY(const bool same, has_history(route, received));
  if (same) return {};
  const bool behind = route.source.state().version < received.version;
  return fail(
      Errc::invalid_argument, route.from().path, ": ", route.to().path, " has received ", behind ? "" : "another ",
      "version ", received.version, " of this table", behind ? ", which it does not have" : "",
      ", so this is a clone or was restored from a backup; ",
      route.options.mode == SyncMode::mirror ? reset_remedy : "give it a --name of its own to ship its new rows");
}

/// The furthest that any copy of the source has come in the target.
inline Version furthest_copy(const Route& route) {
  Version furthest = -1;
  for (const delta::Anchor& anchor : delta::anchors_of(route.target.state(), received_anchor)) {
    if (anchor.name.starts_with(route.source_id())) furthest = std::max(furthest, anchor.version);
  }
  return furthest;
}

LAKEKIT_INLINE Result<std::optional<Position>> Route::resume_point() const {
  const bool mirror = options.mode == SyncMode::mirror;
  if (mirror && options.reset) return std::nullopt;
  if (!mirror && !delta::anchors_of(target.state(), mirror_anchor).empty()) {
    return fail(Errc::invalid_argument, to().path,
                ": the target is a mirror; pass --mode mirror, or use another target");
  }
  std::optional<Position> received = received_in(target, source_name());
  if (received) LAKEKIT_CHECK(check_same_history(*this, *received));
  if (mirror) LAKEKIT_CHECK(check_mirror(*this));
  if (!record.shipped) return received;
  // A copy with a new name goes on from where the original stood when it was copied.
  if (!received && !mirror && furthest_copy(*this) >= record.shipped->version) received = record.shipped;
  if (received && received->version >= record.shipped->version) return received;
  return fail(Errc::invalid_argument, to().path, ": the target has diverged: it no longer has version ",
              record.shipped->version, " of ", from().path, ", which was shipped to it; ",
              mirror ? reset_remedy : "pass --forget once, then sync again to send what the source still has");
}

LAKEKIT_INLINE Status Shipment::charge(uint64_t bytes) {
  return snapshot::charge_list(memory_, (snapshot::copies_in_commit + 1) * bytes,
                               from());  // one more for the `FileCopy`
}

LAKEKIT_INLINE void Shipment::relocate(delta::FileAction& file) const {
  const std::string path = percent_decode(file.path), normal = normalize_path(path);
  const bool inside = url_scheme(path).empty() && root_size(normal) == 0 && !normal.starts_with("../");
  // Sources that were converted from plain folders may all have a part-0.parquet.
  uint8_t tag[8];
  store(tag, xxh3(as_bytes(path), xxh3(as_bytes(source_id()))));
  const std::string_view name = file_name(normal).size() <= 200 ? file_name(normal) : "part.parquet";
  file.path = delta::encode_path(join_path(inside ? parent_path(normal) : "", concat(to_hex(tag), '-', name)));
}

LAKEKIT_INLINE Status Shipment::plan_copy(delta::FileAction& file, std::vector<FileCopy>& copies) const {
  LAKEKIT_TRY(std::string path, delta::resolve_path(from(), file.path));
  relocate(file);
  copies.push_back(
      {.from = std::move(path), .to = percent_decode(file.path), .size = static_cast<uint64_t>(file.size)});
  return {};
}

LAKEKIT_INLINE Status Shipment::plan_vector_copies(std::span<const delta::AddFile> adds,
                                                   std::vector<FileCopy>& copies) const {
  std::set<std::string> planned;
  for (const delta::AddFile& add : adds) {
    if (!add.deletion_vector || add.deletion_vector->storage_type == 'i') continue;
    LAKEKIT_TRY(const std::string path, snapshot::deletion_vector_path(from(), *add.deletion_vector));
    const size_t root_size = from().path.size() + !from().path.ends_with('/');
    const std::string relative = normalize_path(path.substr(std::min(root_size, path.size())));
    if (add.deletion_vector->storage_type != 'u' || relative.starts_with("../")) {
      return fail(Errc::unsupported, path, ": this deletion vector lies outside its table; run optimize on the source");
    }
    if (planned.insert(path).second) copies.push_back({.from = path, .to = relative});
  }
  return {};
}

LAKEKIT_INLINE Status Shipment::copy(std::span<FileCopy> copies) {
  const Copier copier{.source = from().storage,
                      .target = to(),
                      .durability = target_table.options().durability,
                      .resources = target_table.options().resources,
                      .bandwidth = options.bandwidth,
                      .stop = options.stop};
  Status status = copier.copy(copies);
  for (const FileCopy& file : copies) {
    if (file.outcome != FileCopy::Outcome::sent) continue;
    ++totals.files;
    totals.bytes += *file.size;
  }
  return status;
}

LAKEKIT_INLINE Status Shipment::commit(txn::Change change, Position position, uint64_t skipped_commits,
                                       uint64_t lost_commits) {
  LAKEKIT_TRY(Transaction transaction, txn::Staging::begin(target_table, target));
  txn::Staging& staging = txn::Staging::of(transaction);
  set_received(change.actions, source_name(), position);
  if (options.mode == SyncMode::mirror) {
    change.actions.transactions.push_back(delta::set_anchor(mirror_anchor, source_name(), target.state().version + 1));
    staging.reads() = {.filters = {Expr()}, .all_files = true, .serializable = true};
  } else {
    staging.reads().app_prefixes.emplace_back(mirror_anchor);
  }
  // Readers of the target get its whole retention period, however late the removal arrives.
  for (delta::RemoveFile& file : change.actions.removes) file.deletion_timestamp = staging.now_millis();
  if (change.operation.empty()) change.operation = "SYNC";
  change.parameters[source_parameter] = source_name();
  change.parameters["syncSourceVersion"] = concat(position.version);
  if (lost_commits > 0) change.metrics.emplace_back("numLostCommits", lost_commits);
  LAKEKIT_CHECK(staging.stage(std::move(change)));
  LAKEKIT_TRY(const Version version, transaction.commit());
  memory_ = {};
  // The commit stands even if there was no memory for its snapshot.
  if (txn::TableState::of(target_table).cached().version() < version) LAKEKIT_CHECK(target_table.refresh());
  LAKEKIT_TRY(target, target_table.snapshot({.version = version}));
  reached = position;
  totals.source_version = position.version;
  totals.target_version = version;
  ++totals.commits;
  totals.skipped_commits += skipped_commits;
  totals.lost_commits += lost_commits;
  if (options.on_commit) options.on_commit(totals);
  return {};
}

LAKEKIT_INLINE delta::Metadata Shipment::adopted(delta::Metadata metadata) const {
  std::erase_if(metadata.configuration, is_per_table);
  metadata.id = Uuid::random().to_string();
  metadata.created_time = delta::to_millis(to().storage->now());
  if (const auto& own = target.state().definition) {
    metadata.id = own->metadata.id;
    metadata.created_time = own->metadata.created_time;
    for (const auto& entry : own->metadata.configuration) {
      if (is_per_table(entry)) metadata.configuration.insert(entry);
    }
  }
  return metadata;
}

LAKEKIT_INLINE bool is_per_table(const Properties::value_type& property) {
  constexpr std::string_view names[] = {
      "delta.logRetentionDuration",
      "delta.deletedFileRetentionDuration",
      "delta.checkpointInterval",
      "delta.targetFileSize",
      delta::property::symlink_manifest,
      delta::property::in_commit_timestamps_version,
      delta::property::in_commit_timestamps_time,
  };
  return property.first.starts_with("lakekit.upkeep") || std::count(std::begin(names), std::end(names), property.first);
}

LAKEKIT_INLINE bool is_mirrored(const delta::SetTransaction& transaction) {
  return !transaction.app_id.starts_with(delta::anchor_prefix) ||
         transaction.app_id.starts_with(delta::deleted_keys_anchor);
}

LAKEKIT_INLINE bool is_bookkeeping(const delta::Actions& actions) {
  return actions.adds.empty() && actions.removes.empty() && !actions.metadata && !actions.protocol &&
         actions.domains.empty() && std::none_of(actions.transactions.begin(), actions.transactions.end(), is_mirrored);
}

LAKEKIT_INLINE Status check_none_missing(std::span<const FileCopy> copies) {
  for (const FileCopy& file : copies) {
    if (file.outcome != FileCopy::Outcome::missing) continue;
    return fail(Errc::corrupt, file.from, ": the file is gone, and its rows have not been shipped; put it back, or ",
                "pass --skip-changes in append mode to go on without it");
  }
  return {};
}

}  // namespace lakekit::detail::syncing
