// What a table does around each commit to keep its symlink manifest current.
#pragma once

#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit::detail::manifest {

/// Call before committing new metadata. Refuses a table that asks for a manifest and would make it wrong.
Status check_manifest_property(const delta::Definition& definition);

/// Call after `actions` are committed as `committed`. Does nothing unless the table asks for a manifest. The commit
/// stands whatever happens here, and after a failure the next commit rewrites the whole manifest.
void update_manifest(const Snapshot& committed, const delta::Actions& actions, Durability durability);

}  // namespace lakekit::detail::manifest
