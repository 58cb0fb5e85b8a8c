// Names on Windows: spelling them for the system, and moving and removing them as POSIX would.
//
// NTFS has had POSIX's rules since Windows 10. Elsewhere (FAT, network drives, Wine) an open file cannot be replaced,
// and keeps its name when it is deleted. It can be renamed, though, so there it is moved aside first.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <vector>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/platform/files/windows.hpp"
#include "lakekit/detail/storage/path.hpp"

#ifdef _WIN32

namespace lakekit::detail::win32 {

inline constexpr std::wstring_view doomed_prefix = L".gone.";

inline Dword fault_of(int succeeded) {
  return succeeded ? 0 : GetLastError();
}

/// Virus scanners and indexers hold a new file for a moment, and share nothing. This waits two seconds for them.
template <class Call>
Dword patiently(Call call) {
  Dword code = call();
  for (Dword pause = 1; code == fault::sharing_violation && pause <= 1024; pause *= 2) {
    Sleep(pause);
    code = call();
  }
  return code;
}

inline bool lacks_posix_rules(Dword code) {
  constexpr Dword not_implemented = 120, invalid_level = 124;
  return code == fault::invalid_function || code == fault::not_supported || code == fault::invalid_parameter ||
         code == not_implemented || code == invalid_level;
}

inline bool is_file(Dword attributes) {
  return (attributes & flag::folder) == 0;  // a failure sets every bit
}

/// `FileRenameInfoEx`, with POSIX's rules.
inline Dword posix_rename(const std::wstring& from, const std::wstring& to) {
  constexpr int kind = 22;
  constexpr Dword replace = 1, posix_rules = 2;
  struct Request {
    Dword flags;
    Handle root;
    Dword name_bytes;
    wchar_t name[1];
  };
  const Opened file = open_shared(from, right::remove, creation::open_existing, flag::folders_too | flag::link_itself);
  if (!file) return file.fault();
  const size_t name_bytes = to.size() * sizeof(wchar_t);
  std::vector<Request> request(2 + name_bytes / sizeof(Request));
  request[0] = {
      .flags = replace | posix_rules, .root = nullptr, .name_bytes = static_cast<Dword>(name_bytes), .name = {}};
  std::memcpy(reinterpret_cast<char*>(request.data()) + offsetof(Request, name), to.data(), name_bytes);
  return patiently([&] { return change(file.get(), kind, request.data(), sizeof(Request) + name_bytes); });
}

/// `FileDispositionInfoEx`, with POSIX's rules.
inline Dword posix_remove(const std::wstring& path) {
  constexpr int kind = 21;
  constexpr Dword remove = 1, posix_rules = 2, even_if_read_only = 0x10;
  const Opened file = open_shared(path, right::remove, creation::open_existing, flag::folders_too | flag::link_itself);
  Dword flags = remove | posix_rules | even_if_read_only;
  return file ? change(file.get(), kind, &flags, sizeof flags) : file.fault();
}

inline bool is_in_use(const std::wstring& path) {
  const Opened alone(CreateFileW(path.c_str(), right::read, share::nothing, nullptr, creation::open_existing,
                                 flag::link_itself, nullptr));
  return alone.fault() == fault::sharing_violation;
}

inline std::wstring doomed_name_beside(std::wstring_view path) {
  return doomed_name(path.substr(0, path.rfind(L'\\')));
}

LAKEKIT_INLINE Errno errno_of(Dword code) {
  struct Meaning {
    uint16_t number;
    uint16_t codes[7];
  };
  static constexpr Meaning meanings[] = {
      {ENOENT, {2, 3, 15, 53, 67, 123, 161}},  // no such file, path, drive, server or share; a bad name or path
      {ENOTDIR, {267}},
      {EEXIST, {80, 183}},
      {ENOTEMPTY, {145}},
      {EACCES, {5, 65, 1314}},       // denied here, denied by a server, a missing privilege
      {EBUSY, {32, 33, 231, 1224}},  // not shared, locked, a busy pipe, mapped
      {EROFS, {19}},
      {ENOSPC, {39, 82, 112, 1295}},  // a full disk, a full FAT folder, a full disk again, a quota
      {EFBIG, {223}},
      {EPIPE, {109, 232, 233}},  // broken, closing, not connected
      {ENOMEM, {8, 14, 1450}},
      {EMFILE, {4}},
      {EBADF, {6}},
      {EXDEV, {17}},
      {ENODEV, {21}},
      {ENAMETOOLONG, {206}},
      {ELOOP, {1921}},
      {ENOTSUP, {1, 50, 120}},
      {EINVAL, {87}},
  };
  if (code == 0) return 0;
  for (const Meaning& meaning : meanings) {
    if (std::count(std::begin(meaning.codes), std::end(meaning.codes), code) != 0) return meaning.number;
  }
  return EIO;
}

LAKEKIT_INLINE std::wstring native_path(std::string_view path) {
  const std::string plain = local_spelling(path);
  // Windows resolves only the start. Given the rest, it would drop the dots and spaces at the ends of names.
  const size_t start = std::max<size_t>(root_size(plain), has_drive(plain) ? 2 : 0);
  const std::wstring given = to_wide(plain.substr(0, start) + (start == 0 ? "." : ""));
  const std::string base =
      text_from([&](wchar_t* out, Dword room) { return GetFullPathNameW(given.c_str(), room, out, nullptr); });
  std::string full = normalize_path(join_path(local_spelling(base), plain.substr(start)));
  constexpr std::string_view forbidden("<>\"|?*\0", 7);
  if (base.empty() || full.find_first_of(forbidden) != full.npos) return {};
  // In the last name, a colon would name a hidden stream of another file. In a folder's, the file system decides.
  if (file_name(full).find(':') != full.npos || full.find(":$") != full.npos) return {};
  if (root_size(full) == full.size() && !full.ends_with('/')) full += '/';
  full = full.starts_with("//") ? concat("//?/UNC", full.substr(1)) : concat("//?/", full);
  std::replace(full.begin(), full.end(), '/', '\\');
  return to_wide(full);
}

LAKEKIT_INLINE Opened open_shared(const std::wstring& path, Dword rights, Dword creation, Dword flags) {
  Opened file;
  patiently([&] {
    file = Opened(CreateFileW(path.c_str(), rights, share::everything, nullptr, creation, flags, nullptr));
    return file.fault();
  });
  return file;
}

using Inquiry = int(__stdcall*)(Handle, int, void*, Dword);

LAKEKIT_INLINE Dword query(Handle file, int kind, void* out, size_t size) {
  static const auto call = kernel_function<Inquiry>("GetFileInformationByHandleEx");
  return fault_of(call(file, kind, out, static_cast<Dword>(size)));
}

LAKEKIT_INLINE Dword change(Handle file, int kind, void* wanted, size_t size) {
  static const auto call = kernel_function<Inquiry>("SetFileInformationByHandle");
  return fault_of(call(file, kind, wanted, static_cast<Dword>(size)));
}

LAKEKIT_INLINE Dword rename_if_absent(const std::wstring& from, const std::wstring& to) {
  return patiently([&] { return fault_of(MoveFileExW(from.c_str(), to.c_str(), 0)); });
}

LAKEKIT_INLINE Dword rename_over(const std::wstring& from, const std::wstring& to) {
  Dword code = posix_rename(from, to);
  if (!lacks_posix_rules(code) && code != fault::access_denied) return code;
  // Most readers are done in a moment, and waiting for them keeps the step atomic.
  constexpr Dword replace = 1;
  for (Dword pause = 1; pause <= 64; pause *= 2) {
    code = patiently([&] { return fault_of(MoveFileExW(from.c_str(), to.c_str(), replace)); });
    if (code != fault::access_denied) return code;
    Sleep(pause);
  }
  if (!is_file(GetFileAttributesW(to.c_str()))) return code;
  const std::wstring aside = doomed_name_beside(to);
  if (rename_if_absent(to, aside) != 0) return code;
  code = fault_of(MoveFileExW(from.c_str(), to.c_str(), replace));
  if (code == 0 || rename_if_absent(aside, to) != 0) remove_name(aside);
  return code;
}

LAKEKIT_INLINE Dword remove_name(const std::wstring& path) {
  const Dword code = posix_remove(path);
  if (!lacks_posix_rules(code) && code != fault::access_denied) return code;
  const Dword attributes = GetFileAttributesW(path.c_str());
  if (!is_file(attributes)) return fault_of(RemoveDirectoryW(path.c_str()));
  if (attributes & flag::read_only) SetFileAttributesW(path.c_str(), attributes & ~flag::read_only);
  if (!is_in_use(path)) return patiently([&] { return fault_of(DeleteFileW(path.c_str())); });
  const std::wstring aside = doomed_name_beside(path);
  if (const Dword moved = rename_if_absent(path, aside)) return moved;
  DeleteFileW(aside.c_str());
  return 0;
}

LAKEKIT_INLINE std::wstring doomed_name(std::wstring_view folder) {
  return path_in(folder, doomed_prefix) + to_wide(Uuid::random().to_string() + ".tmp");
}

LAKEKIT_INLINE bool is_doomed(const std::wstring& folder, std::wstring_view name) {
  if (!name.starts_with(doomed_prefix)) return false;
  const std::wstring path = path_in(folder, name);
  return !Opened(CreateFileW(path.c_str(), right::read, share::nothing, nullptr, creation::open_existing, 0, nullptr));
}

}  // namespace lakekit::detail::win32

#endif
