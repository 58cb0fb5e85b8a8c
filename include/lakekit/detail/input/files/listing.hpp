// The files that some paths, folders and patterns stand for.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lakekit/api/data/value.hpp"
#include "lakekit/api/text/input.hpp"

namespace lakekit::detail::input {

/// A file, a pipe or a table.
struct Listed {
  std::string path = {};
  bool is_table = false;
  FileInfo info = {};                                 ///< Of a file that exists.
  std::vector<std::optional<Value>> in_folders = {};  ///< For each of `Listing::columns`, if its path says.
};

struct Listing {
  std::vector<Listed> entries = {};  ///< At least one.
  std::vector<Field> columns = {};   ///< From folders such as `day=2024-01-31`.
};

/// In the order given, and within a folder or pattern by name.
Result<Listing> list_inputs(std::span<const std::string> paths, const InputOptions& options);

/// The format that a file's ending names, after any `.gz` or `.zst`; `detect` if it names none.
InputFormat format_by_name(std::string_view path);

}  // namespace lakekit::detail::input
