// What a file in `_lakekit/` holds, for people.
#pragma once

#include <string>
#include <vector>

#include "lakekit/api/core/buffer.hpp"
#include "lakekit/api/data/type.hpp"

namespace lakekit::detail::index {

struct Description {
  struct Part {
    std::string name = {};  ///< A column: `path`, `stats.minValues.id`.
    uint64_t bytes = 0;
  };
  std::string kind = {};  ///< "statistics index" or "history pack".
  uint64_t format_version = 0;
  Version first_version = 0;  ///< For a statistics index, the same as the last.
  Version last_version = 0;
  uint64_t entries = 0;  ///< Files or commits.
  uint64_t blocks = 0;
  std::vector<Part> parts = {};
};

/// True if a file that starts with these bytes (4 are enough) is a statistics index or a history pack.
bool has_index_magic(Bytes start);

/// Checks and decodes the whole file.
Result<Description> describe(const Buffer& file);

}  // namespace lakekit::detail::index
