// Putting a reader or a writer through the suite.
#pragma once

#include <string>
#include <vector>

#include "conformance/check.hpp"
#include "conformance/process.hpp"

namespace lakekit::conformance {

/// A reader or a writer exits with this to say that it does not claim the feature.
inline constexpr int exit_not_claimed = 77;

enum class Verdict : uint8_t { passed, failed, skipped };

struct Outcome {
  Check check;
  Verdict verdict;
  std::string reason;
};

struct RunOptions {
  std::string reader;  ///< A shell command; empty for this program.
  std::string writer;  ///< A shell command.
  std::string only;    ///< Run the checks whose name or feature starts with this.
  Duration timeout;
};

Result<std::vector<Outcome>> run_suite(const std::string& folder, const RunOptions& options);
/// Has the writer do each job in a new folder under `folder`, and judges it once by the rules and once by its rows.
Result<std::vector<Outcome>> run_writer(const std::string& folder, const RunOptions& options);

/// As `run_process`, and it is an error if there is no such command.
Result<Answer> run_command(const std::string& command, const std::vector<std::string>& arguments, Duration timeout);
/// How the JSON Lines of `output` differ from `wanted`; empty if they do not.
Result<std::string> difference_of(const Rows& wanted, std::string_view output, const Schema& schema, bool ordered);
std::string last_line(std::string_view text);

}  // namespace lakekit::conformance
