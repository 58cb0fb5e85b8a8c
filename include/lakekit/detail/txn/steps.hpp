// Folding the steps of a transaction into the actions of one commit.
#pragma once

#include "lakekit/detail/txn/staging.hpp"

namespace lakekit::detail::txn {

struct MergedSteps {
  delta::Actions actions = {};              ///< `info` has the operation, its parameters and its metrics.
  std::vector<std::string> cancelled = {};  ///< Paths that one step added, a later one removed, and no action names.
};

/// The net effect: at most one action for each file, application and domain, one `metaData` and one `protocol`.
MergedSteps merge_steps(std::vector<Change> steps);

/// True if committing `actions` would change nothing.
bool is_empty(const delta::Actions& actions);

}  // namespace lakekit::detail::txn
