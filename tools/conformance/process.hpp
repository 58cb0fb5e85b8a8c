// Running a reader.
#pragma once

#include <string>
#include <vector>

#include "lakekit/api/core/units.hpp"

namespace lakekit::conformance {

struct Answer {
  int exit_code = 0;
  std::string fault = {};  ///< Set if it did not exit by itself: a signal, too long, or too much output.
  std::string output = {};
  std::string errors = {};
};

/// Runs `command` in a shell. The `arguments` follow it untouched, whatever they hold.
Result<Answer> run_process(const std::string& command, const std::vector<std::string>& arguments, Duration timeout);

}  // namespace lakekit::conformance
