// What is wrong with a Delta table, and what `repair` can do about it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lakekit/api/ops/verify.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"
#include "lakekit/detail/txn/table_state.hpp"

namespace lakekit::detail::verifying {

struct Finding {
  std::string problem = {};
  std::string cure = {};    ///< What `repair` does, as in "it sets ...". Empty if it can do nothing.
  std::string advice = {};  ///< What a person can do instead.

  std::vector<std::string> set_aside = {};                     ///< Names in the log folder.
  std::optional<delta::AddFile> remove = std::nullopt;         ///< A file to take out of the table.
  std::optional<delta::AddFile> corrected = std::nullopt;      ///< A file to add again with these statistics.
  std::optional<delta::SetTransaction> anchor = std::nullopt;  ///< An anchor to drop.
  uint64_t rows_lost = 0;
};

struct Diagnosis {
  std::optional<Snapshot> snapshot = std::nullopt;  ///< The newest version that opens.
  bool blocked = false;                             ///< There are later ones, which `repair` will not give up.
  std::vector<Finding> findings = {};
};

/// A failure of the storage itself is an error, since it says nothing about the table.
Result<Diagnosis> diagnose(const delta::TableLocation& table, const Resources& resources, bool deep);

/// True for the failures that stored bytes cause.
bool is_damage(const Error& error);
/// The finding as `verify` reports it.
Fault fault_of(const Finding& finding);

/// What `repair` does.
Result<RepairReport> repair_table(std::string_view path, const RepairOptions& options, const txn::CommitHooks& hooks);

}  // namespace lakekit::detail::verifying
