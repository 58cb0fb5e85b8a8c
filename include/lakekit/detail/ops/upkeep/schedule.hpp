// What a table does around each commit: checkpoints, and its upkeep policy.
#pragma once

#include "lakekit/detail/txn/table_state.hpp"

namespace lakekit::detail::upkeep {

using delta::Actions;

/// Call once, before the first attempt to commit `actions` (whose files are written) to a table that exists. At the
/// size cap it makes room, perhaps by commits of its own that the caller then rebases on, or fails with
/// `Errc::no_space`.
Status before_commit(Table& table, const Snapshot& base, const Actions& actions);

/// Call after the commit is durable and the table knows it. The commit stands whatever happens here, and what fails is
/// reported, and tried again after a later one.
void after_commit(Table& table, const Snapshot& committed, const Actions& actions);

/// Call when a write failed with `Errc::no_space` and its files are removed. True if the policy freed some space, so
/// that trying again may work.
bool on_full_disk(Table& table);

/// Packs the small files that `sync` has yet to ship, so that the target gets few.
Status pack_unshipped(Table& table);

}  // namespace lakekit::detail::upkeep
