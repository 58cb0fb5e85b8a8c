// Holding a Delta table to the rules.
#pragma once

#include "lakekit/api/core/resources.hpp"
#include "lakekit/detail/delta/log/location.hpp"
#include "lakekit/detail/rules/findings.hpp"

namespace lakekit::detail::rules {

/// Replays the whole log, and reads every file that it names. Fails only if the storage does, or memory runs out.
Status check_delta_table(const delta::TableLocation& location, const Resources& resources, Findings& findings);

}  // namespace lakekit::detail::rules
