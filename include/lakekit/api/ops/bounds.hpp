// The statistics by which files are skipped.
#pragma once

#include <string_view>

#include "lakekit/api/query/dataset.hpp"

namespace lakekit {

/// A row for each column of each data file: `path`, `column`, `min` and `max` as text, and `nulls`. What is unknown is
/// null. Those of a Delta table are the log's, as it spells them; the others come from the Parquet footers.
Result<Batch> file_bounds(std::string_view path, const DatasetOptions& options = {});

}  // namespace lakekit
