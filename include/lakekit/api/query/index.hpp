// The index beside the log, with which a table of very many files or commits opens at once.
#pragma once

#include <cstdint>

#include "lakekit/log/snapshot.hpp"
#include "lakekit/storage/storage.hpp"

namespace lakekit {

/// How `write_index` writes. It has the snapshot's resources.
struct IndexOptions {
  Durability durability = Durability::full;  ///< An index that a power cut tore is ignored, so `none` risks only speed.
};

/// What `_lakekit/` holds after `write_index`.
struct IndexReport {
  Version version = 0;         ///< The version that was indexed.
  uint64_t files = 0;          ///< Data files in the statistics index.
  uint64_t index_bytes = 0;    ///< Its size.
  uint64_t commits = 0;        ///< Commits in the history pack.
  uint64_t history_bytes = 0;  ///< Its size.
};

/// Writes the statistics index and the history pack of `snapshot` to the table's `_lakekit/` folder. From then on they
/// are used without being asked for, and each checkpoint brings them up to date; deleting the folder ends that.
/// Makes no commit, and is safe beside other readers and writers.
Result<IndexReport> write_index(const Snapshot& snapshot, const IndexOptions& options = {});

}  // namespace lakekit
