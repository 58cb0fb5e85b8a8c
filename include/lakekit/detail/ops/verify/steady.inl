// Telling damage from a log that moved.
#pragma once

#include <vector>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/ops/verify/steady.hpp"

namespace lakekit::detail::verifying {

inline Result<std::vector<std::string>> names_in_log(const delta::TableLocation& table) {
  LAKEKIT_TRY(std::vector<FileInfo> files, table.storage->list(table.log_folder(), {.details = false}));
  std::vector<std::string> names;
  names.reserve(files.size());
  for (FileInfo& file : files) names.push_back(std::move(file.name));
  return names;
}

LAKEKIT_INLINE Status check_steadily(const delta::TableLocation& table, const std::function<std::string()>& check) {
  constexpr int most_attempts = 50;
  std::string earlier;
  LAKEKIT_TRY(std::vector<std::string> before, names_in_log(table));
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    std::string complaints = check();
    if (complaints.empty() || complaints == earlier) return {};
    LAKEKIT_TRY(std::vector<std::string> after, names_in_log(table));
    if (after == before) return {};
    before = std::move(after);
    earlier = std::move(complaints);
  }
  return fail(Errc::conflict, table.path, ": the log changed during each of ", most_attempts,
              " checks; pause the writer, and run it again");
}

}  // namespace lakekit::detail::verifying
