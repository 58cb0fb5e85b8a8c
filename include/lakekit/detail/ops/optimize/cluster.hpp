// Rewriting the files of one partition along a Z-order curve.
#pragma once

#include "lakekit/detail/ops/optimize/curve.hpp"
#include "lakekit/detail/ops/optimize/pack.hpp"

namespace lakekit::detail::optimizing {

/// Reads `files` twice: the curve's columns for a sample, and then all rows. The new files belong to `staging`.
Result<Files> cluster(txn::Staging& staging, const Files& files, const std::vector<CurveColumn>& columns,
                      uint64_t target_size);

}  // namespace lakekit::detail::optimizing
