// The rows that changed between two versions of a table, and tailing it.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string_view>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/core/resources.hpp"
#include "lakekit/api/data/batch.hpp"
#include "lakekit/api/storage/storage.hpp"

namespace lakekit {
namespace detail::changes {
class ChangeFeed;
}

/// Which commits to read.
struct ChangeOptions {
  std::optional<Version> from = std::nullopt;     ///< The first version; by default the table's first.
  std::optional<Timestamp> since = std::nullopt;  ///< In place of `from`: the first committed at or after it.
  std::optional<Version> to = std::nullopt;       ///< The last version; by default there is none.
  /// At the newest version, `next` waits this long, looks again, and gives a batch without rows. It then ends only at
  /// `to` or on `stop`. Zero: it does not wait.
  Duration follow_every = Duration::zero();
  const std::atomic<bool>* stop = nullptr;     ///< Once true, the stream ends after the current commit.
  std::shared_ptr<Storage> storage = nullptr;  ///< Null: chosen by the path.
  Resources resources = {};
};

/// Changed rows, commit by commit: the table's columns, `_change_type`, `_commit_version` and `_commit_timestamp`.
///
/// The type is `insert` or `delete`, and where the table has a change data feed also `update_preimage` and
/// `update_postimage`. The columns are those of the last version at the time it was opened; a later commit that changes
/// them is an error, after which a new cursor can start at `position()`.
class ChangeCursor final : public BatchSource {
 public:
  /// Opens a Delta or Hudi table. `from` may be one past the newest version.
  static Result<ChangeCursor> open(std::string_view path, const ChangeOptions& options = {});

  ChangeCursor(ChangeCursor&& other) noexcept;
  ChangeCursor& operator=(ChangeCursor&& other) noexcept;
  LAKEKIT_INLINE ~ChangeCursor() override;

  LAKEKIT_INLINE const Schema& schema() const override;
  /// Null once it has caught up. A later call looks for new commits. After an error, a call starts that commit again.
  LAKEKIT_INLINE Result<const Batch*> next() override;

  /// The first version that has not been given in full: the `from` with which to resume.
  Version position() const;

 private:
  explicit ChangeCursor(std::unique_ptr<detail::changes::ChangeFeed> feed);
  std::unique_ptr<detail::changes::ChangeFeed> feed_;
};

}  // namespace lakekit
