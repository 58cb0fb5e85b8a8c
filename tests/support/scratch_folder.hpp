// A real, empty folder that is removed with all it holds.
#pragma once

#include <cstdlib>
#include <string>

#include "lakekit/detail/storage/file_system/file_system.hpp"
#include "lakekit/detail/storage/path.hpp"
#include "support/check.hpp"

namespace testing {

class ScratchFolder {
 public:
  ScratchFolder() : path_(lakekit::detail::system_temporary_folder() + "/lakekit-test-XXXXXX") {
    if (!::mkdtemp(path_.data())) std::abort();
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { remove_tree(*lakekit::local_storage(), path_); }

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return lakekit::detail::join_path(path_, name); }

 private:
  static void remove_tree(lakekit::Storage& storage, const std::string& path) {
    if (storage.remove(path)) return;
    for (const auto& entry : must(storage.list(path))) remove_tree(storage, path + "/" + entry.name);
    must(storage.remove(path));
  }

  std::string path_;
};

}  // namespace testing
