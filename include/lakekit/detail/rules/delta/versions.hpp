// The checks of commits, and of the files that sum them up, which `check_delta_table` puts together.
#pragma once

#include <optional>

#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/rules/delta/definition.hpp"

namespace lakekit::detail::rules {

/// A table at one version.
struct Replay {
  Version version = -1;
  Ledger ledger = {};
  TablePointer table = nullptr;                     ///< Null if there is none, or it is too broken to use.
  std::optional<int64_t> timestamp = std::nullopt;  ///< The in-commit timestamp, if it is known.
};

/// Checks a commit against the version before it. `table` is the definition that the commit leaves.
void check_commit(const Replay& before, const Ledger& commit, const delta::Definition& table, const Site& site);
/// Checks what must hold of all the live files together.
void check_row_ids(const Replay& state);

struct Checkpoint {
  Ledger ledger = {};
  Site site = {};
  bool is_v2 = false;
  int64_t parts = 0;
  int64_t own_actions = 0;  ///< Without those of its sidecars; likewise for the bytes.
  int64_t own_bytes = 0;
  int64_t bytes = 0;
  Timestamp written = {};
};

/// None if it cannot be read whole.
Result<std::optional<Checkpoint>> read_checkpoint(Inquiry& inquiry, const delta::CheckpointFiles& files);
/// Checks the checkpoint's `actions` by the table's definition, and notes in `state` the statistics that only they
/// give, to be checked with their files.
void check_checkpoint(const Checkpoint& checkpoint, const Ledger& actions, Replay& state, Timestamp now);
/// Reports where `stated` is not `truth`, but for files. `whole` is false for a run of commits.
void compare_definitions(const Ledger& stated, const Ledger& truth, bool whole, Rule rule, const Site& site);
/// Likewise for the live files.
void compare_files(const Ledger& stated, const Ledger& truth, Rule rule, const Site& site);

Status check_checksum(const Inquiry& inquiry, const std::string& path, const Replay& state);

}  // namespace lakekit::detail::rules
