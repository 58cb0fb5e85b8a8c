// Values that a changelog leaves out when a row gets a new key.
#pragma once

#include "lakekit/detail/ops/rows/editor.hpp"
#include "lakekit/detail/ops/rows/upsert/events.hpp"
#include "lakekit/detail/txn/chunker.hpp"

namespace lakekit::detail::rows {

/// Copies `events` to `filled`, where each key change is an update that has the values of the row under its old key.
/// Refuses one whose old row cannot be found, unless a later version of the new key is known.
Status fill_key_changes(Staging& staging, const EventReader& reader, writing::Spool& events, writing::Spool& filled);

/// Tells the two halves of a key change, which belong in one commit. Null for an input that has none.
txn::FindHalf key_change_halves(const Schema& input, const UpsertOptions& options);

}  // namespace lakekit::detail::rows
