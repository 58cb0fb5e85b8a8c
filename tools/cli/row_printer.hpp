// Sending rows to standard output or a file, in any format.
#pragma once

#include <string>
#include <string_view>

#include "lakekit/api/codec/compression.hpp"
#include "lakekit/api/core/resources.hpp"
#include "lakekit/api/data/batch.hpp"

namespace lakekit::cli {

/// Unbuffered. A reader that has gone away, as `head` does, is no failure, here or in `print_rows`.
Status write_standard_output(std::string_view text);

/// The format that a file's ending suggests: CSV if it says nothing, and empty if it names one that is not written.
std::string format_for_file(std::string_view file);
/// For the endings `.gz` and `.zst`.
Compression compression_for_file(std::string_view file);

/// An empty `file` is standard output.
Status print_rows(BatchSource& rows, std::string_view format, const std::string& file, const Resources& resources);

}  // namespace lakekit::cli
