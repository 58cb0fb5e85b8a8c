// What the code that calls POSIX shares.
#pragma once

#include <sys/stat.h>

#include <cerrno>
#include <string>

#include "lakekit/detail/storage/file_system/file_system.hpp"

// A header cannot choose _FILE_OFFSET_BITS for its program, so on 32-bit glibc it names the 64-bit calls itself.
#if defined(__GLIBC__) && __SIZEOF_POINTER__ == 4
#define LAKEKIT_DETAIL_LARGE(call) ::call##64
#else
#define LAKEKIT_DETAIL_LARGE(call) ::call
#endif

namespace lakekit::detail::posix {

using FileStatus = struct LAKEKIT_DETAIL_LARGE(stat);

/// Repeats a system call that a signal interrupted.
template <class Call>
auto retry(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

/// `open`, for files of any size, and not inherited by child processes.
int open_descriptor(const std::string& path, int flags, unsigned permissions);

}  // namespace lakekit::detail::posix
