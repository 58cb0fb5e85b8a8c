// Checking one data file against itself and against the log.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lakekit/detail/parquet/read/audit.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit::detail::verifying {

/// The file is there at its size, and its deletion vector reads.
Status check_present(const delta::TableLocation& table, const delta::AddFile& add);

/// Checks every checksum; with `deep`, also decodes every page.
Status check_parquet(const Location& location, bool deep, const Resources& resources);

/// Takes a batch into the bounds and the null count of one column.
Status observe(const Batch& batch, FooterStatistics& seen);

struct FileVerdict {
  uint64_t rows = 0;
  std::string false_statistic = {};  ///< The first thing that the log says and the file contradicts.
};

/// An error if the file or its deletion vector is missing or damaged.
Result<FileVerdict> check_file(const Snapshot& snapshot, const delta::AddFile& add, bool deep);

}  // namespace lakekit::detail::verifying
