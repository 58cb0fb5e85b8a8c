// What another writer is asked to write.
#pragma once

#include <string>
#include <vector>

#include "conformance/model.hpp"

namespace lakekit::conformance {

struct Operation {
  std::string_view name = {};
  std::string members = {};  ///< More of its JSON, as `"where":"id < 3"`.
  std::string rows = {};     ///< Those that it is given, as `parse_rows` takes them.
  std::string result = {};   ///< All the rows after it. Empty if it changes none.
};

struct Job {
  std::string name = {};  ///< `parquet/NAME` or `delta/NAME`.
  std::string_view feature = {};
  std::string schema = {};
  std::vector<Operation> operations = {};
  std::string_view options = "{}";

  bool is_table() const { return name.starts_with("delta/"); }
  /// What the writer reads.
  Result<std::string> to_json() const;
};

std::vector<Job> writer_jobs();

}  // namespace lakekit::conformance
