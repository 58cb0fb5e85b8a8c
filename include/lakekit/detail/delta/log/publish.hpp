// The one place where commits are written.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "lakekit/detail/delta/log/head.hpp"

namespace lakekit::detail::delta {

/// `Errc::conflict`, with the cause, unless the commit may follow `rival`, whose bytes are `text`. It may change the
/// commit's actions.
using RivalCheck = std::function<Status(const Actions& rival, std::string_view text)>;

/// A commit on its way into the log.
class Publisher {
 public:
  /// `new_files` are the paths of the files that `actions` bring. Both must outlive it.
  Publisher(const LogHead& base, Actions& actions, std::span<const std::string> new_files, Durability durability,
            RivalCheck pass);

  /// Makes the new files durable, then takes the first free version, unless a commit before it conflicts.
  /// `known` is a version that is known to exist.
  Status run(Version known);

  /// After success: the version, the actions and the bytes that were written.
  Version version() const { return tip_.version + 1; }
  const Actions& written() const { return *attempt_; }
  std::string_view text() const { return text_; }

 private:
  Storage& storage() const { return *tip_.location.storage; }
  Status sync_folders();
  Status prepare();
  Status stamp_time();
  Result<bool> catch_up();

  LogHead tip_;
  const Actions& actions_;
  std::span<const std::string> new_files_;
  Durability durability_;
  RivalCheck pass_;
  std::optional<Actions> attempt_;  // copied anew each time, since assigning it takes 3 KB of code
  std::string text_;
};

/// The conflicts that bind every commit, a blind append too: a new definition, and a shared `txn` or domain.
Status check_common_conflicts(const Actions& ours, const Actions& rival);

/// The duties of row tracking, if the table has it: gives each new file of the commit after `head` its row ids, and
/// raises the high-water mark.
Status assign_row_ids(const LogHead& head, Actions& actions);

/// Sleeps for a random time that grows with `attempt`, so that rivals fall out of step.
void back_off(Storage& storage, unsigned attempt);

}  // namespace lakekit::detail::delta
