// Finding and following a log's head without the engine.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/delta/append/blind_writer.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/delta/log/listing.hpp"

namespace lakekit::detail::appending {

/// Goes to the newest version that has a checksum, or to before version 0. Gives the newest version that is listed.
inline Result<Version> FollowedLog::start_again() {
  const delta::TableLocation table = head_.location;
  const Version hint = delta::read_checkpoint_hint(table).version;
  LAKEKIT_TRY(delta::LogListing listing, delta::list_log(table, std::max<Version>(hint, 0)));
  if (listing.latest() < 0 && hint > 0) {
    LAKEKIT_TRY(listing, delta::list_log(table));
  }
  delta::LogHead head{.location = table};
  delta::FileTotals totals;
  for (Version version = listing.latest(); version >= 0; --version) {
    LAKEKIT_TRY(const auto summary, delta::read_version_checksum(table, version, true));  // it may be the only one
    if (summary) {
      LAKEKIT_TRY(const delta::CommitHead commit, delta::read_commit_head(table, version));
      head.version = version;
      head.timestamp = commit.timestamp;
      head.commit_hash = commit.fingerprint;
      delta::HeadUpdate update(head);
      update.take(summary->actions);
      LAKEKIT_CHECK(update.finish());
      totals = summary->totals;
      break;
    }
    LAKEKIT_TRY(const auto commit, table.storage->stat(table.commit_path(version)));
    if (commit) continue;
    return fail(Errc::unsupported, table.path, ": commit ", version,
                " is gone, and an Appender reads no checkpoint; run lakekit checkpoint on the table, or use Table");
  }
  head_ = std::move(head);
  totals_ = totals;
  summarized_ = head_.version;
  return listing.latest();
}

inline Status FollowedLog::read_new_commits(delta::HeadUpdate& update) {
  while (true) {
    uint64_t hash = 0;
    const auto commit =
        delta::read_actions(*head_.location.storage, head_.location.commit_path(head_.version + 1), &hash);
    if (!commit) return commit.error().code() == Errc::not_found ? Status() : commit.error();
    // Any other commit may name a file that is there already.
    const bool only_new = head_.version < 0 || (commit->info && commit->info->is_blind_append.value_or(false));
    if (!commit->removes.empty()) totals_.reset();
    for (const delta::AddFile& add : commit->adds) {
      if (!only_new || add.deletion_vector) totals_.reset();
      if (!totals_) break;
      ++totals_->files;
      totals_->bytes += static_cast<uint64_t>(add.size);
    }
    update.take_commit(*commit, hash);
  }
}

LAKEKIT_INLINE Status FollowedLog::refresh() {
  Version listed = -1;
  LAKEKIT_TRY(const bool anchored, head_.definition ? delta::is_anchored(head_) : Result<bool>(false));
  if (!anchored) {
    LAKEKIT_TRY(listed, start_again());
  }
  delta::HeadUpdate update(head_);
  const Status read = read_new_commits(update);
  if (const Status defined = head_.version >= 0 ? update.finish() : Status(); !defined) {
    head_.definition = nullptr;
    return read ? defined : read;
  }
  if (!read || head_.version >= listed) return read;
  return fail(Errc::corrupt, head_.location.commit_path(head_.version + 1), ": it is missing; run lakekit repair");
}

LAKEKIT_INLINE void FollowedLog::summarize(Durability durability) {
  constexpr Version interval = 100;
  if (head_.version + 1 - summarized_ < interval || !totals_ || !refresh() || !totals_) return;
  if (delta::write_version_checksum(head_, *totals_, durability)) summarized_ = head_.version;
}

}  // namespace lakekit::detail::appending
