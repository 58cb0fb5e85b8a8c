// Stand-ins for the file calls that WASI lacks.
#pragma once

#include <cerrno>
#include <string>

#include "lakekit/detail/storage/file_system/file_system.hpp"
#include "lakekit/detail/storage/path.hpp"

#ifdef __wasi__

#include <sys/stat.h>
#include <unistd.h>

namespace lakekit::detail::wasi {

/// WASI has no file locks, so this one excludes only the other owners in the same instance.
class InstanceLock {
 public:
  InstanceLock() = default;
  InstanceLock(const InstanceLock&) = delete;
  InstanceLock& operator=(const InstanceLock&) = delete;
  ~InstanceLock() {
    InstanceLock** link = &first_held;
    while (*link && *link != this) link = &(*link)->next_;
    if (*link) *link = next_;
  }

  Errno take(int descriptor) {
    if (::fstat(descriptor, &file_) < 0) return errno;
    for (const InstanceLock* held = first_held; held; held = held->next_) {
      if (held->file_.st_dev == file_.st_dev && held->file_.st_ino == file_.st_ino) return EWOULDBLOCK;
    }
    next_ = first_held;
    first_held = this;
    return 0;
  }

 private:
  static inline InstanceLock* first_held = nullptr;
  InstanceLock* next_ = nullptr;
  struct stat file_ = {};
};

/// Follows `path` from the real folder `place`, and leaves where it leads there.
inline Errno follow(std::string_view path, std::string& place, int& links_left) {
  if (path.starts_with('/')) place = "/";
  while (!path.empty()) {
    const std::string_view part = path.substr(0, path.find('/'));
    path.remove_prefix(part.size() + (part.size() < path.size()));
    std::string next = normalize_path(join_path(place, part));
    // Folders above those that the runtime opened cannot be looked at, and are taken as they are spelled.
    char target[4096];
    const ssize_t size = ::readlink(next.c_str(), target, sizeof target);
    if (size <= 0) {
      place = std::move(next);
      continue;
    }
    if (--links_left < 0) return ELOOP;
    if (const Errno code = follow({target, static_cast<size_t>(size)}, place, links_left)) return code;
  }
  return 0;
}

inline Errno real_path(const std::string& path, std::string& out) {
  struct stat found;
  char here[4096];
  if (::stat(path.c_str(), &found) < 0 || !::getcwd(here, sizeof here)) return errno;
  out = here;
  int links_left = 40;
  return follow(path, out, links_left);
}

}  // namespace lakekit::detail::wasi

#endif
