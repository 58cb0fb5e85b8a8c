// Rewriting the files of one partition along a Z-order curve.
#pragma once

#include "lakekit/table/optimize/curve.hpp"
#include "lakekit/table/optimize/plan.hpp"
#include "lakekit/table/staging.hpp"

namespace lakekit::detail::optimizing {

/// Reads `files` twice: the curve's columns for a sample, and then all rows. The new files belong to `staging`.
Result<Files> cluster(table::Staging& staging, const Files& files, const std::vector<CurveColumn>& columns,
                      uint64_t target_size);

/// Calls `take` with the live rows of `files`, in the columns of the table that `columns` names, or in all.
Status read_rows(table::Staging& staging, const Files& files, std::vector<std::string> columns,
                 const std::function<Status(const Batch&)>& take);

}  // namespace lakekit::detail::optimizing
