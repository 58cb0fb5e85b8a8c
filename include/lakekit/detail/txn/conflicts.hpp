// Delta's conflict rules: whether a commit may follow a rival's that it did not see.
#pragma once

#include "lakekit/detail/txn/staging.hpp"

namespace lakekit::detail::txn {

/// `Errc::conflict`, with the cause, unless `ours`, which was made from `reads` of `table`, can be committed after
/// `rival` as it is.
Status check_conflict(const delta::Definition& table, const ReadSet& reads, const delta::Actions& ours,
                      const delta::Actions& rival);

/// True if both create a table, and files written for one fit the other.
bool create_the_same_table(const delta::Actions& ours, const delta::Actions& rival);

/// True if the commit is ordered against every rival, blind appends included.
bool is_serializable(const delta::Definition& table, const ReadSet& reads, const delta::Actions& ours);

}  // namespace lakekit::detail::txn
