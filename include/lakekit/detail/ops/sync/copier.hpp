// Copying finished files from one storage to another, at most once each and no faster than allowed.
#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lakekit/api/core/resources.hpp"
#include "lakekit/detail/delta/log/location.hpp"

namespace lakekit::detail::syncing {

struct FileCopy {
  enum class Outcome : uint8_t { sent, was_there, missing };

  std::string from = {};                        ///< A path in the source's storage.
  std::string to = {};                          ///< Relative to the target's folder.
  std::optional<uint64_t> size = std::nullopt;  ///< As the log has it; set by the copy if it does not.
  Outcome outcome = Outcome::missing;
};

struct Copier {
  std::shared_ptr<Storage> source = nullptr;
  delta::TableLocation target = {};
  Durability durability = Durability::full;
  Resources resources = {};
  uint64_t bandwidth = 0;
  const std::atomic<bool>* stop = nullptr;  ///< Once true, copying fails.
  /// True if names are unique, so that a file with the right name and size is the copy. Otherwise its bytes are
  /// compared, and another file in the way is an error.
  bool trusts_names = true;

  /// Copies the files, durably. One that neither side has is no error, and shows in its outcome.
  Status copy(std::span<FileCopy> files) const;
  /// Waits for what is left of the time that `bytes` may take. A clock that jumps can only cancel the wait.
  void pace(uint64_t bytes, Timestamp started) const;

 private:
  Result<bool> is_there(const std::string& path, uint64_t size) const;
  Result<bool> has_same_bytes(const ReadableFile& from, const std::string& path) const;
  Status send(const ReadableFile& from, const std::string& path) const;
  Status copy_one(FileCopy& file) const;
};

}  // namespace lakekit::detail::syncing
