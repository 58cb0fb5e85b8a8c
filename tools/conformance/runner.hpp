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

}  // namespace lakekit::conformance
