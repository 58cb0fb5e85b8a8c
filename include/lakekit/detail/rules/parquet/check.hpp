// Holding a Parquet file to the rules.
#pragma once

#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/rules/findings.hpp"

namespace lakekit::detail::rules {

/// Fails only if the storage does, or memory runs out. The time goes with the number of values.
Status check_parquet_file(const ReadableFile& file, Findings& findings);

}  // namespace lakekit::detail::rules
