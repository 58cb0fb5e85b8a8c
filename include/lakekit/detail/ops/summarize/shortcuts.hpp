// Answering for whole files of a Delta table, from the statistics that lakekit computed from their rows.
#pragma once

#include <optional>

#include "lakekit/api/query/snapshot.hpp"
#include "lakekit/detail/ops/summarize/groups.hpp"
#include "lakekit/detail/parquet/read/scan/file_scan.hpp"

namespace lakekit::detail::summary {

/// Gives `summary` the answers for the files that need not be read, and returns a scan of the others. None if the
/// question is one that statistics cannot answer.
Result<std::optional<FileScan>> answer_from_statistics(const Snapshot& table, const Expr& where, Summary& summary);

}  // namespace lakekit::detail::summary
