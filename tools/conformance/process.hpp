// Running a reader.
#pragma once

#include <string>
#include <vector>

#include "lakekit/api/core/units.hpp"

namespace lakekit::conformance {

inline constexpr size_t most_output = 64 << 20;
inline constexpr const char* too_long = "it took too long";
inline constexpr const char* too_much = "it printed too much";

struct Answer {
  int exit_code = 0;
  std::string fault = {};  ///< Set if it did not exit by itself: a signal, too long, or too much output.
  std::string output = {};
  std::string errors = {};
};

/// The command that starts this program.
std::string own_program();

/// Runs `command` in a shell, or on Windows without one. The `arguments` follow it untouched, whatever they hold.
Result<Answer> run_process(const std::string& command, const std::vector<std::string>& arguments, Duration timeout);

}  // namespace lakekit::conformance
