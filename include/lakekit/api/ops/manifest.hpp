// The symlink manifest, through which Hive and Presto read a table.
#pragma once

#include <cstdint>

#include "lakekit/api/table/table.hpp"

namespace lakekit {

/// What a manifest holds.
struct ManifestReport {
  Version version = -1;     ///< Of the table.
  uint64_t partitions = 0;  ///< Each has a file named `manifest`.
  uint64_t files = 0;       ///< Data files listed.
};

/// Lists the newest version's files under `_symlink_format_manifest/`, and removes the lists of partitions that are
/// gone. Refused if deletion vectors or column mapping would make a reader of plain files see other rows.
Result<ManifestReport> write_manifest(const Table& table);

}  // namespace lakekit
