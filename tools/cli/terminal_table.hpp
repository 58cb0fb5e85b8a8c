// Rows laid out for people.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lakekit/api/data/batch.hpp"

namespace lakekit::cli {

/// Aligned columns. The first rows are held back to size the columns; a later, wider cell widens its column from there
/// on, so no value is ever cut. Control characters are escaped.
class TerminalTable {
 public:
  explicit TerminalTable(Schema schema);

  /// Gives `sink` the lines that are ready. A batch without rows releases those held back.
  Status add(const Batch& batch, const std::function<Status(Bytes)>& sink);
  /// The remaining lines, and the row count.
  std::string finish();

 private:
  using Line = std::vector<std::string>;

  void hold(Line line);
  std::string release();
  void append_line(std::string& out, const Line& line) const;

  Schema schema_;
  std::vector<size_t> widths_;
  std::vector<Line> held_;
  size_t held_bytes_ = 0;
  bool header_printed_ = false;
  uint64_t rows_ = 0;
};

/// The first row of a batch, as a line for each column.
Result<std::string> record_lines(const Batch& row);

}  // namespace lakekit::cli
