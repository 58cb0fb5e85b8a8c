// Checking a new rule against the rows that a table holds.
#pragma once

#include <string>
#include <string_view>

#include "lakekit/detail/txn/staging.hpp"

namespace lakekit::detail::txn {

/// Refuses a constraint that a row breaks. Statistics settle most files unread.
Status check_stored_rows(Staging& staging, std::string_view name, const std::string& sql);

/// Refuses the staged key if a row lacks it, or two rows share it. Reads the key columns of every file.
Status check_stored_keys(Staging& staging);

}  // namespace lakekit::detail::txn
