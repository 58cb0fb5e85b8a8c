// What the process is told of its surroundings.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <string>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/platform/win32.hpp"

namespace lakekit::detail {

#ifdef _WIN32
inline constexpr bool on_windows = true;
#else
inline constexpr bool on_windows = false;
#endif

/// In UTF-8. Empty if it is not set.
inline std::string environment_variable([[maybe_unused]] const char* name) {
#if !LAKEKIT_WITH_OS
  return {};
#elif defined(_WIN32)
  return win32::text_from([wide = win32::to_wide(name)](wchar_t* out, win32::Dword room) {
    return win32::GetEnvironmentVariableW(wide.c_str(), out, room);
  });
#else
  const char* value = std::getenv(name);
  return value ? value : "";
#endif
}

/// `$TMPDIR`, or else the system's own.
inline std::string system_temporary_folder() {
#ifdef _WIN32
  std::string folder = environment_variable("TMPDIR");
  if (folder.empty()) {
    folder = win32::text_from([](wchar_t* out, win32::Dword room) { return win32::GetTempPathW(room, out); });
  }
  std::replace(folder.begin(), folder.end(), '\\', '/');
  if (folder.size() > 3 && folder.back() == '/') folder.pop_back();
  return folder;
#else
  const std::string folder = environment_variable("TMPDIR");
  return folder.empty() ? "/tmp" : folder;
#endif
}

}  // namespace lakekit::detail
