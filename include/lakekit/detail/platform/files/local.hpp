// The machine's own file system.
#pragma once

#include <memory>

#include "lakekit/detail/storage/file_system/file_system.hpp"

namespace lakekit::detail {

std::shared_ptr<FileSystem> local_file_system();
/// The same, but it maps large files where it can.
std::shared_ptr<FileSystem> mapping_file_system();

}  // namespace lakekit::detail
