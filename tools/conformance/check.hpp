// One line of the suite's `checks.jsonl`: what to ask a reader, and what it must answer.
#pragma once

#include <string>
#include <vector>

#include "conformance/model.hpp"

namespace lakekit::conformance {

inline constexpr std::string_view checks_file = "checks.jsonl";
inline constexpr int suite_version = 1;

struct Check {
  std::string name = {};
  std::string feature = {};
  std::string description = {};
  std::string verb = "scan";
  std::string path = {};  ///< Relative to the suite, as `expected` is.
  std::vector<std::string> flags = {};
  std::string schema = {};    ///< The types by which values are compared.
  std::string expected = {};  ///< A JSON Lines file; empty if the reader must refuse.
  bool ordered = false;

  std::string to_json() const;
  static Result<Check> from_json(const Json& json);
};

}  // namespace lakekit::conformance
