// Finding a CSV file's delimiter and header.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lakekit/detail/input/csv/splitter.hpp"
#include "lakekit/detail/input/text/window.hpp"

namespace lakekit::detail::csv {

struct FileLayout {
  Dialect dialect = {};
  bool spaced = false;                  ///< A space follows each delimiter, and is not part of the value.
  size_t data_start = 0;                ///< The length of the title and the header.
  std::vector<std::string> names = {};  ///< One for each column; empty where there is none.
  bool trailing = false;                ///< Each row ends with a delimiter, and the header does not.
  size_t title_lines = 0;               ///< Lines above the header that nobody asked to skip.
};

/// From the text in `window`, or null if more is needed.
Result<std::optional<FileLayout>> detect_layout(const input::Window& window, const InputOptions& options);

}  // namespace lakekit::detail::csv
