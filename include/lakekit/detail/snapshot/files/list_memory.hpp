// Charging an operation's lists of files, which are plain vectors, to the memory budget.
#pragma once

#include "lakekit/api/core/resources.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit::detail::snapshot {

/// A commit holds each action as staged, as attempted and as text, and the text grows by doubling.
inline constexpr uint64_t copies_in_commit = 4;

/// About what one copy of `file` takes in a list. The sizes are those of 64-bit Linux, so that a list which fits a
/// limit on the developer's machine, and only such a list, fits it on the device.
inline uint64_t listed_size(const delta::FileAction& file) {
  constexpr uint64_t file_bytes = 272, entry_bytes = 72;
  uint64_t bytes = file_bytes + file.path.size() + file.stats.size();
  for (const delta::StringMap* map : {&file.partition_values, &file.tags}) {
    for (const auto& entry : *map)
      bytes += entry_bytes + entry.first.size() + (entry.second ? entry.second->size() : 0);
  }
  return bytes + (file.deletion_vector ? file.deletion_vector->path_or_inline.size() : 0);
}

inline uint64_t listed_size(std::span<const delta::AddFile> files) {
  uint64_t bytes = 0;
  for (const delta::AddFile& file : files) bytes += listed_size(file);
  return bytes;
}

/// The same for all live files, without listing them.
inline Result<uint64_t> listed_size(const Snapshot& table) {
  uint64_t bytes = 0;
  LAKEKIT_CHECK(table.state().files.for_each([&](const delta::AddFile& file) {
    bytes += listed_size(file);
    return Status();
  }));
  return bytes;
}

/// Charge a whole list at once, so that a refusal says how much it needs.
inline Status charge_list(Reservation& memory, uint64_t bytes, const delta::TableLocation& table) {
  const Status charged = memory.grow(bytes);
  return charged ? Status() : charged.error().at(table.path, ", its list of files");
}

}  // namespace lakekit::detail::snapshot
