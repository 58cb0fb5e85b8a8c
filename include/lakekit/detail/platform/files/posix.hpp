// What the code that calls POSIX shares.
#pragma once

#include <cerrno>
#include <string>

#include "lakekit/detail/storage/file_system/file_system.hpp"

#if LAKEKIT_WITH_OS && !defined(_WIN32)

// A header cannot choose _FILE_OFFSET_BITS for its program, so on 32-bit glibc it names the 64-bit calls itself.
#if defined(__GLIBC__) && __SIZEOF_POINTER__ == 4
#define LAKEKIT_DETAIL_LARGE(call) ::call##64
#else
#define LAKEKIT_DETAIL_LARGE(call) ::call
#endif

namespace lakekit::detail::posix {

/// The part of `struct stat` that is used, in fields that are wide enough everywhere.
struct FileStatus {
  unsigned mode;
  unsigned links;
  uint64_t size;
  uint64_t blocks;
  int64_t microseconds;
};

/// Repeats a system call that a signal interrupted.
template <class Call>
auto retry(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

/// `open`, for files of any size, and not inherited by child processes.
int open_descriptor(const std::string& path, int flags, unsigned permissions);
/// `fstatat`, or `fstat` for a null `name`, for files of any size and date.
Errno look_at(int descriptor, const char* name, int flags, FileStatus& out);

}  // namespace lakekit::detail::posix

#endif
