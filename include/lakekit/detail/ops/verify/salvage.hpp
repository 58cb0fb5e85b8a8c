// Mending the log itself: damaged commits, and a checkpoint that has a spare copy.
#pragma once

#include <vector>

#include "lakekit/api/ops/verify.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit::detail::verifying {

struct SalvageOptions {
  /// Look only at the commits from the newest checkpoint on, which is cheap.
  bool only_recent = false;
  /// An empty commit takes the place of one of which nothing can be saved, so that the table opens again.
  bool unattended = false;
  bool dry_run = false;
  Durability durability = Durability::full;
};

struct Salvaged {
  std::string path = {};
  Fault fault = {};    ///< What was wrong, and what was done.
  bool exact = false;  ///< The file is again as it was written.
};

/// Puts right what it can, and copies each file that it replaces by a guess to `_set_aside/`. Writers may go on.
Result<std::vector<Salvaged>> salvage_log(const delta::TableLocation& table, const SalvageOptions& options);

/// Keeps a copy of the log's oldest checkpoint while the table could not be opened without that.
Status keep_spare_checkpoint(const delta::TableLocation& table, Durability durability);

/// A new folder's path under `_set_aside/`.
std::string set_aside_place(const delta::TableLocation& table);
/// Copies a file of the log there, durably. False if it is missing.
Result<bool> copy_aside(const delta::TableLocation& table, const std::string& folder, std::string_view name,
                        Durability durability);

}  // namespace lakekit::detail::verifying
