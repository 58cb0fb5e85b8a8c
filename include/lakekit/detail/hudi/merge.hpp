// Merging a slice's log blocks with its base file, by record key.
#pragma once

#include <vector>

#include "lakekit/detail/hudi/view.hpp"

namespace lakekit::detail::hudi {

/// The base file without the rows that the log replaces or deletes, and the log's rows as a file in memory; either may
/// be missing. Only the `columns` are decoded, and the log's rows are held in memory.
Result<std::vector<ScanFile>> merge_slice(const View& view, const FileSlice& slice, const std::vector<LogBlock>& blocks,
                                          const std::vector<std::string>& columns);

/// The columns, which may be nested, that identify a record.
std::vector<std::string> key_columns(const Settings& settings);

}  // namespace lakekit::detail::hudi
