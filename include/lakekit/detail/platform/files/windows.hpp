// What the code that opens files on Windows shares.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "lakekit/detail/platform/win32.hpp"
#include "lakekit/detail/storage/file_system/file_system.hpp"

#ifdef _WIN32

namespace lakekit::detail::win32 {

namespace right {
inline constexpr Dword add_file = 0x2, add_folder = 0x4, read_attributes = 0x80, remove = 0x10000;
inline constexpr Dword write = 0x40000000, read = 0x80000000;
}  // namespace right

namespace share {
inline constexpr Dword nothing = 0, everything = 7;
}  // namespace share

namespace creation {
inline constexpr Dword create_new = 1, open_existing = 3, open_always = 4;
}  // namespace creation

namespace flag {
inline constexpr Dword read_only = 0x1, folder = 0x10, temporary = 0x100, reparse_point = 0x400;
inline constexpr Dword link_itself = 0x200000, folders_too = 0x2000000, delete_on_close = 0x4000000;
}  // namespace flag

namespace fault {
inline constexpr Dword invalid_function = 1, access_denied = 5, no_more_files = 18;
inline constexpr Dword sharing_violation = 32, lock_violation = 33, end_of_file = 38, not_supported = 50;
inline constexpr Dword invalid_parameter = 87, invalid_name = 123, more_data = 234;
}  // namespace fault

inline constexpr Dword disk_file = 1;
/// What one `ReadFile` or `WriteFile` is asked for. Network drives fail on much more.
inline constexpr size_t largest_transfer = 16 << 20;

/// Closes its handle. One that failed to open holds the reason.
class Opened {
 public:
  Opened() = default;
  /// Takes what a call has just returned.
  explicit Opened(Handle handle) {
    if (handle && reinterpret_cast<intptr_t>(handle) != -1) {
      handle_ = handle;
    } else {
      fault_ = GetLastError();
    }
  }
  Opened(Opened&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)), fault_(other.fault_) {}
  Opened& operator=(Opened other) noexcept {
    std::swap(handle_, other.handle_);
    fault_ = other.fault_;
    return *this;
  }
  ~Opened() {
    if (handle_) CloseHandle(handle_);
  }

  explicit operator bool() const { return handle_ != nullptr; }
  Handle get() const { return handle_; }
  Dword fault() const { return fault_; }

 private:
  Handle handle_ = nullptr;
  Dword fault_ = 0;
};

/// The nearest `errno` value to what `GetLastError` gave. A name that cannot exist counts as missing.
Errno errno_of(Dword code);

/// `path` as `\\?\C:\...`, which may be of any length, and whose names Windows takes as they are spelled.
/// Empty if no file can have that name.
std::wstring native_path(std::string_view path);

inline std::wstring path_in(std::wstring_view folder, std::wstring_view name) {
  return std::wstring(folder).append(folder.ends_with(L'\\') ? L"" : L"\\").append(name);
}

/// Others may read, write, rename and remove the file meanwhile, as on POSIX.
Opened open_shared(const std::wstring& path, Dword rights, Dword creation, Dword flags);

/// `GetFileInformationByHandleEx` and `SetFileInformationByHandle`. They give 0 or the fault.
Dword query(Handle file, int kind, void* out, size_t size);
Dword change(Handle file, int kind, void* wanted, size_t size);

/// `FILE_STANDARD_INFO`.
struct Extent {
  static constexpr int kind = 1;
  uint64_t allocated;
  uint64_t size;
  Dword links;
  uint8_t delete_pending;
  uint8_t is_folder;
};

/// These give 0 or the fault, and work on a file that others hold open. See windows_names.inl.
Dword rename_if_absent(const std::wstring& from, const std::wstring& to);
Dword rename_over(const std::wstring& from, const std::wstring& to);
Dword remove_name(const std::wstring& path);

/// A fresh name in `folder` for a file that goes when its last handle closes.
std::wstring doomed_name(std::wstring_view folder);
/// True for such a file while it is open. One that a power cut left is listed, so that vacuum finds it.
bool is_doomed(const std::wstring& folder, std::wstring_view name);

}  // namespace lakekit::detail::win32

#endif
