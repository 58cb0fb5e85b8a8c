// The outcome of a run, by feature.
#pragma once

#include <string>
#include <vector>

#include "conformance/runner.hpp"

namespace lakekit::conformance {

/// Passed, failed and skipped for each feature, and then the totals.
Result<Batch> summary_by_feature(const std::vector<Outcome>& outcomes);
std::string junit_xml(const std::vector<Outcome>& outcomes);

}  // namespace lakekit::conformance
