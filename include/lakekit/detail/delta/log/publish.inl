// Writing a commit: put-if-absent, and rebasing on the rivals that got there first.
#pragma once

#include <algorithm>

#include "lakekit/core/config.hpp"
#include "lakekit/core/uuid.hpp"
#include "lakekit/log/commit_file.hpp"
#include "lakekit/table/conflicts.hpp"
#include "lakekit/table/publish.hpp"
#include "lakekit/table/table_state.hpp"

namespace lakekit::detail::table {

LAKEKIT_INLINE Publisher::Publisher(const Snapshot& base, const ReadSet& reads, delta::Actions& actions,
                                    std::span<const std::string> new_files, Durability durability)
    : tip_(base), reads_(reads), actions_(actions), new_files_(new_files), durability_(durability) {
  const delta::SnapshotState& state = base.state();
  delta::CommitInfo& info = *actions.info;
  info.engine = "lakekit/" LAKEKIT_VERSION;
  info.txn_id = Uuid::random().to_string();
  info.is_blind_append = reads.filters.empty() && reads.files.empty() && !reads.all_files && actions.removes.empty();
  if (state.version >= 0) info.read_version = state.version;
  const bool serializable = !state.definition || is_serializable(*state.definition, reads, actions);
  info.isolation_level = serializable ? "Serializable" : "WriteSerializable";
}

LAKEKIT_INLINE Status Publisher::stamp_time() {
  const delta::SnapshotState& tip = tip_.state();
  const bool was_in_commit = tip.definition && tip.definition->settings.in_commit_timestamps;
  const bool in_commit =
      attempt_.metadata ? delta::read_settings(attempt_.metadata->configuration).in_commit_timestamps : was_in_commit;
  int64_t previous = tip.timestamp;
  const bool switches_on = in_commit && !was_in_commit && tip.version >= 0;
  if (switches_on) {
    LAKEKIT_TRY(const auto file, storage().stat(tip.location.commit_path(tip.version)));
    if (file) previous = std::max(previous, delta::to_millis(file->modified));
  }
  // A clock that was set back must not reorder history.
  const int64_t time = std::max(delta::to_millis(storage().now()), previous + (previous < INT64_MAX));
  attempt_.info->timestamp = time;
  if (in_commit) attempt_.info->in_commit_timestamp = time;
  if (switches_on) {
    attempt_.metadata->configuration[delta::property::in_commit_timestamps_version] = concat(version());
    attempt_.metadata->configuration[delta::property::in_commit_timestamps_time] = concat(time);
  }
  return {};
}

LAKEKIT_INLINE Status Publisher::prepare() {
  attempt_ = actions_;
  LAKEKIT_CHECK(delta::assign_row_ids(tip_, attempt_));
  LAKEKIT_CHECK(stamp_time());
  text_ = delta::encode_commit(attempt_);
  return {};
}

LAKEKIT_INLINE Status Publisher::sync_folders() {
  if (durability_ == Durability::none) return {};
  const delta::TableLocation& table = tip_.state().location;
  if (version() > 0) return sync_parents(storage(), table.path, new_files_);

  // A later writer syncs nothing above the table's folder, so all the way to the log must be durable before the table
  // can be seen. Starting a file makes its folders, and dropping it leaves them.
  LAKEKIT_CHECK(storage().create(table.commit_path(0), Placement::if_absent, Durability::none));
  std::vector<std::string> paths(new_files_.begin(), new_files_.end());
  paths.push_back(table.log_folder());
  return sync_parents(storage(), "", paths);
}

LAKEKIT_INLINE Status Publisher::pass(const delta::Actions& rival) {
  const delta::SnapshotState& tip = tip_.state();
  if (tip.definition) return check_conflict(*tip.definition, reads_, actions_, rival);
  if (!reads_.joins_twin || !create_the_same_table(actions_, rival)) return fail(Errc::conflict, "created the table");
  LAKEKIT_TRY(const auto definition, delta::define_table(*actions_.protocol, *actions_.metadata));
  actions_.protocol.reset();
  actions_.metadata.reset();
  delta::Actions rest = rival;
  rest.protocol.reset();
  rest.metadata.reset();
  return check_conflict(*definition, reads_, actions_, rest);
}

/// Moves `tip_` past the rivals' commits. True if the next one is ours after all, as when a reply was lost.
LAKEKIT_INLINE Result<bool> Publisher::catch_up() {
  for (bool may_be_ours = !text_.empty();; may_be_ours = false) {
    const std::string path = tip_.state().location.commit_path(version());
    const auto text = storage().read(path);
    if (!text && text.error().code() == Errc::not_found) return false;
    if (!text && may_be_ours) {
      return fail(Errc::outcome_unknown, text.error().message(), "; version ", version(), " may be this commit");
    }
    if (!text) return text.error();
    if (may_be_ours && text->text() == text_) return true;
    const auto rival = delta::decode_commit(text->text());
    if (!rival) return rival.error().at(path);
    if (const Status passed = pass(*rival); !passed) {
      if (passed.error().code() != Errc::conflict) return passed.error();
      return fail(Errc::conflict, tip_.state().location.path, ": version ", version(), ", a rival's commit, ",
                  passed.error().message(), "; nothing was changed, run it again");
    }
    LAKEKIT_TRY(tip_, delta::advance(tip_, *rival, text->text()));
  }
}

LAKEKIT_INLINE Status Publisher::run(Version known) {
  constexpr unsigned max_attempts = 1000;
  const delta::TableLocation table = tip_.state().location;
  LAKEKIT_CHECK(sync_folders());
  if (version() > 0) {
    LAKEKIT_TRY(const bool anchored, delta::is_anchored(tip_));
    if (!anchored) {
      return fail(Errc::conflict, table.path, ": version ", version() - 1,
                  " left the log while this commit was made on it; nothing was changed, run it again");
    }
  }
  if (known >= version()) LAKEKIT_CHECK(catch_up());
  for (unsigned attempt = 0; attempt < max_attempts; ++attempt) {
    LAKEKIT_CHECK(prepare());
    Status placed = storage().put_if_absent(table.commit_path(version()), as_bytes(text_), durability_);
    if (placed || placed.error().code() != Errc::already_exists) return placed;
    back_off(storage(), attempt);
    LAKEKIT_TRY(const bool ours, catch_up());
    if (!ours) continue;
    const Status synced = storage().sync_folder(table.log_folder());
    if (synced) return {};
    return fail(Errc::outcome_unknown, synced.error().message(), "; version ", version(), " may not be durable");
  }
  return fail(Errc::conflict, table.path, ": rivals took the next version ", max_attempts,
              " times; nothing was changed, run it again");
}

LAKEKIT_INLINE Result<Snapshot> Publisher::snapshot() const {
  return delta::advance(tip_, attempt_, text_);
}

}  // namespace lakekit::detail::table
