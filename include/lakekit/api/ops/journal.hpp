// The engine's view of the journals that appenders keep.
#pragma once

#include "lakekit/api/table/table.hpp"

namespace lakekit {

/// The newest version, with the rows that wait in the table's journals as well. Every row that was acknowledged before
/// the call is there once, whatever appends and flushes run meanwhile, in any process. It is for reading only.
Result<Snapshot> snapshot_with_journal(const Table& table);

/// Commits the rows in the journals that have no owner, and returns how many journals had any. Upkeep does this.
Result<size_t> flush_journals(Table& table);

}  // namespace lakekit
