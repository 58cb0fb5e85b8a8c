// Checking a new rule against the rows that a table holds.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lakekit/detail/txn/staging.hpp"

namespace lakekit::detail::txn {

/// Refuses a constraint that a row breaks. Statistics settle most files unread.
Status check_stored_rows(Staging& staging, std::string_view name, const std::string& sql);

/// Refuses the staged key if a row lacks it, or two rows share it. Reads the key columns of every file.
Status check_stored_keys(Staging& staging);

struct KeyFaults {
  std::optional<std::string> null_column = std::nullopt;  ///< If there is one, nothing else is filled in.
  uint64_t repeated = 0;                                  ///< Keys that several rows have,
  std::string example = {};                               ///< and one of them.
};

/// Looks at the keys of the stored rows where `where` is true. Records the read.
Result<KeyFaults> find_key_faults(Staging& staging, const Expr& where);

}  // namespace lakekit::detail::txn
