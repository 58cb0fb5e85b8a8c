// Files in memory.
#pragma once

#include <memory>

#include "lakekit/storage/storage.hpp"

namespace lakekit {

/// An empty file system in memory, on the real clock. Its contents are not charged to any memory budget.
std::shared_ptr<Storage> memory_storage();

namespace detail {

/// `bytes` as an open file called `path`.
std::shared_ptr<ReadableFile> file_of(Buffer bytes, std::string path);

}  // namespace detail
}  // namespace lakekit
