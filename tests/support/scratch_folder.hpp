// A real, empty folder that is removed with all it holds.
#pragma once

#include <cstdlib>
#include <string>

#include "lakekit/detail/platform/files/local.hpp"
#include "lakekit/detail/storage/path.hpp"
#include "support/check.hpp"

namespace testing {

class ScratchFolder {
 public:
  // Test programs draw the same random numbers, so the name is the first that can be had.
  ScratchFolder() {
    const auto file_system = lakekit::detail::local_file_system();
    const std::string base = lakekit::detail::join_path(lakekit::detail::system_temporary_folder(), "lakekit-test-");
    for (auto number = lakekit::local_storage()->now().time_since_epoch().count();; ++number) {
      path_ = lakekit::detail::concat(base, number);
      const lakekit::detail::Errno code = file_system->make_folder(path_);
      if (code == 0) return;
      if (code != EEXIST) std::abort();
    }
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
