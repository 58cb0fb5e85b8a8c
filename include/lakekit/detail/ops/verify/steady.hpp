// Checking a table while a writer adds to its log and cleans it.
#pragma once

#include <functional>
#include <string>

#include "lakekit/detail/delta/log/location.hpp"

namespace lakekit::detail::verifying {

/// Runs `check`, which returns its complaints, until it has none, repeats them, or saw a log that stood still. A file
/// that was cleaned away under it looks like damage, but only once.
Status check_steadily(const delta::TableLocation& table, const std::function<std::string()>& check);

}  // namespace lakekit::detail::verifying
