// Sending rows to standard output or a file, in any format.
#pragma once

#include <string>
#include <string_view>

#include "lakekit/core/resources.hpp"
#include "lakekit/data/batch.hpp"

namespace lakekit::cli {

/// Unbuffered. If the reader has gone away, as `head` does, the process ends quietly.
Status write_standard_output(std::string_view text);

/// The format that a file's ending suggests; CSV if none.
std::string format_for_file(std::string_view file);

/// An empty `file` is standard output.
Status print_rows(BatchSource& rows, std::string_view format, const std::string& file, const Resources& resources);

}  // namespace lakekit::cli
