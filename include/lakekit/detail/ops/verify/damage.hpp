// What lakekit's own readers find wrong with a table or a file.
#pragma once

#include "lakekit/api/ops/verify.hpp"
#include "lakekit/detail/ops/dataset/open_dataset.hpp"

namespace lakekit::detail::verifying {

/// The faults have only a problem and a remedy.
Result<VerifyReport> find_damage(const dataset::FoundDataset& found, const Resources& resources, bool deep);

}  // namespace lakekit::detail::verifying
