// Writing a commit: put-if-absent, and rebasing on the rivals that got there first.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/delta/log/publish.hpp"

namespace lakekit::detail::delta {

LAKEKIT_INLINE Status check_common_conflicts(const Actions& ours, const Actions& rival) {
  if (rival.metadata) return fail(Errc::conflict, "set the table's schema or properties");
  if (rival.protocol) return fail(Errc::conflict, "changed the table's protocol");
  for (const SetTransaction& theirs : rival.transactions) {
    for (const SetTransaction& own : ours.transactions) {
      if (own.app_id == theirs.app_id) return fail(Errc::conflict, "was also made for ", quote(own.app_id));
    }
  }
  for (const DomainMetadata& theirs : rival.domains) {
    for (const DomainMetadata& own : ours.domains) {
      if (own.domain == theirs.domain) return fail(Errc::conflict, "also changed the domain ", quote(own.domain));
    }
  }
  return {};
}

LAKEKIT_INLINE void back_off(Storage& storage, unsigned attempt) {
  if (attempt == 0) return;
  const uint64_t most_micros = uint64_t{500} << std::min(attempt, 8u);
  storage.sleep(Duration(static_cast<int64_t>(random_bits() % most_micros)));
}

LAKEKIT_INLINE Publisher::Publisher(const LogHead& base, Actions& actions, std::span<const std::string> new_files,
                                    Durability durability, RivalCheck pass)
    : tip_(base), actions_(actions), new_files_(new_files), durability_(durability), pass_(std::move(pass)) {
  CommitInfo& info = *actions.info;
  info.engine = "lakekit/" LAKEKIT_VERSION;
  info.txn_id = Uuid::random().to_string();
  if (base.version >= 0) info.read_version = base.version;
}

LAKEKIT_INLINE Status Publisher::stamp_time() {
  const bool was_in_commit = tip_.definition && tip_.definition->settings.in_commit_timestamps;
  const bool in_commit =
      attempt_->metadata ? read_settings(attempt_->metadata->configuration).in_commit_timestamps : was_in_commit;
  int64_t previous = tip_.timestamp;
  const bool switches_on = in_commit && !was_in_commit && tip_.version >= 0;
  if (switches_on) {
    LAKEKIT_TRY(const auto file, storage().stat(tip_.location.commit_path(tip_.version)));
    if (file) previous = std::max(previous, to_millis(file->modified));
  }
  // A clock that was set back must not reorder history.
  const int64_t time = std::max(to_millis(storage().now()), previous + (previous < INT64_MAX));
  attempt_->info->timestamp = time;
  if (in_commit) attempt_->info->in_commit_timestamp = time;
  if (switches_on) {
    attempt_->metadata->configuration[property::in_commit_timestamps_version] = concat(version());
    attempt_->metadata->configuration[property::in_commit_timestamps_time] = concat(time);
  }
  return {};
}

LAKEKIT_INLINE Status Publisher::prepare() {
  attempt_.emplace(actions_);
  protect_anchors(tip_, *attempt_);
  LAKEKIT_CHECK(assign_row_ids(tip_, *attempt_));
  LAKEKIT_CHECK(stamp_time());
  text_ = encode_commit(*attempt_);
  return {};
}

LAKEKIT_INLINE Status Publisher::sync_folders() {
  if (durability_ == Durability::none) return {};
  const TableLocation& table = tip_.location;
  if (version() > 0) return sync_parents(storage(), table.path, new_files_);

  // A later writer syncs nothing above the table's folder, so all the way to the log must be durable before the table
  // can be seen. Starting a file makes its folders, and dropping it leaves them.
  LAKEKIT_CHECK(storage().create(table.commit_path(0), Placement::if_absent, Durability::none));
  std::vector<std::string> paths(new_files_.begin(), new_files_.end());
  paths.push_back(table.log_folder());
  return sync_parents(storage(), "", paths);
}

/// Moves `tip_` past the rivals' commits. True if the next one is ours after all, as when a reply was lost.
LAKEKIT_INLINE Result<bool> Publisher::catch_up() {
  for (bool may_be_ours = !text_.empty();; may_be_ours = false) {
    const std::string path = tip_.location.commit_path(version());
    const auto text = storage().read(path);
    if (!text && text.error().code() == Errc::not_found) return false;
    if (!text && may_be_ours) {
      return fail(Errc::outcome_unknown, text.error().message(), "; version ", version(), " may be this commit");
    }
    if (!text) return text.error();
    if (may_be_ours && text->text() == text_) return true;
    const auto rival = decode_commit(text->text());
    if (!rival) return rival.error().at(path);
    if (const Status passed = pass_(*rival, text->text()); !passed) {
      if (passed.error().code() != Errc::conflict) return passed.error();
      return fail(Errc::conflict, tip_.location.path, ": version ", version(), ", a rival's commit, ",
                  passed.error().message(), "; nothing was changed, run it again");
    }
    HeadUpdate update(tip_);
    update.take_commit(*rival, commit_fingerprint(text->bytes()));
    LAKEKIT_CHECK(update.finish());
  }
}

LAKEKIT_INLINE Status Publisher::run(Version known) {
  constexpr unsigned max_attempts = 1000;
  const TableLocation table = tip_.location;
  LAKEKIT_CHECK(sync_folders());
  if (version() > 0) {
    LAKEKIT_TRY(const bool anchored, is_anchored(tip_));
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

}  // namespace lakekit::detail::delta
