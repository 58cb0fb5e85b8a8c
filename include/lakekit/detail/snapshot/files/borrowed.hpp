// Statistics that were copied into the log from a Parquet footer, without a look at who wrote it.
//
// Other engines convert folders that way, and so did lakekit before its statistics named their origin. The log does not
// say which files those are, but they are older than their table.
#pragma once

#include <vector>

#include "lakekit/detail/snapshot/files/file_list.hpp"

namespace lakekit::detail::snapshot {

/// The rows of `chunk` that may have such statistics, if `type` is one for which footers are known to mislead.
Result<std::vector<uint32_t>> doubted_files(const FileChunk& chunk, const delta::Definition& table, const Type& type);

/// A leaf's statistics, less what is in doubt. Those files are opened, and their footers are judged by their writer.
Result<ColumnStatistics> believed_statistics(const FileChunk& chunk, const delta::Definition& table,
                                             const delta::StatisticsLeaf& leaf);

}  // namespace lakekit::detail::snapshot
