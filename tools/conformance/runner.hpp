// Putting a reader through the suite.
#pragma once

#include <string>
#include <vector>

#include "conformance/check.hpp"

namespace lakekit::conformance {

/// A reader exits with this to say that it does not claim the feature.
inline constexpr int exit_not_claimed = 77;

enum class Verdict : uint8_t { passed, failed, skipped };

struct Outcome {
  Check check;
  Verdict verdict;
  std::string reason;
};

struct RunOptions {
  std::string reader;  ///< A shell command; empty for this program.
  std::string only;    ///< Run the checks whose name or feature starts with this.
  Duration timeout;
};

Result<std::vector<Outcome>> run_suite(const std::string& folder, const RunOptions& options);

/// Passed, failed and skipped for each feature, and then the totals.
Result<Batch> summary_by_feature(const std::vector<Outcome>& outcomes);
std::string junit_xml(const std::vector<Outcome>& outcomes);

/// What lakekit's own codecs answer to a file of vectors.
Result<std::string> answer_vectors(const Rows& questions);

}  // namespace lakekit::conformance
