// Applying an input of any size to a keyed table.
#pragma once

#include <optional>

#include "lakekit/api/ops/rows.hpp"
#include "lakekit/detail/ops/rows/editor.hpp"

namespace lakekit::detail::rows {

/// Reads `source` into `spool`, or with a null `source` reads `spool` again, and stages the change to the rows.
Result<RowCounts> upsert_rows(Staging& staging, BatchSource* source, writing::Spool& spool,
                              const UpsertOptions& options, std::optional<Compression> compression = std::nullopt,
                              bool only_new_keys = false);

}  // namespace lakekit::detail::rows
