// The part of the Windows API that the library calls, declared without <windows.h> and its thousands of macros.
//
// Each function has exactly the type that <windows.h> gives it, so a program may include that before or after.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#ifdef _WIN32

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
struct _OVERLAPPED;
struct _SECURITY_ATTRIBUTES;
union _ULARGE_INTEGER;
struct HINSTANCE__;

namespace lakekit::detail::win32 {

using Handle = void*;
using Dword = unsigned long;
#ifdef _WIN64
using Size = unsigned long long;
#else
using Size = unsigned long;
#endif
using Procedure = intptr_t(__stdcall*)();

#define LAKEKIT_DETAIL_WIN32(Returned) extern "C" __declspec(dllimport) Returned __stdcall

LAKEKIT_DETAIL_WIN32(Dword) GetLastError();
LAKEKIT_DETAIL_WIN32(int) CloseHandle(Handle);
LAKEKIT_DETAIL_WIN32(void) Sleep(Dword);
LAKEKIT_DETAIL_WIN32(HINSTANCE__*) GetModuleHandleW(const wchar_t*);
LAKEKIT_DETAIL_WIN32(Procedure) GetProcAddress(HINSTANCE__*, const char*);
LAKEKIT_DETAIL_WIN32(int) MultiByteToWideChar(unsigned, Dword, const char*, int, wchar_t*, int);
LAKEKIT_DETAIL_WIN32(int) WideCharToMultiByte(unsigned, Dword, const wchar_t*, int, char*, int, const char*, int*);
LAKEKIT_DETAIL_WIN32(Dword) GetEnvironmentVariableW(const wchar_t*, wchar_t*, Dword);
LAKEKIT_DETAIL_WIN32(Dword) GetTempPathW(Dword, wchar_t*);

LAKEKIT_DETAIL_WIN32(Handle) CreateFileW(const wchar_t*, Dword, Dword, _SECURITY_ATTRIBUTES*, Dword, Dword, Handle);
LAKEKIT_DETAIL_WIN32(int) ReadFile(Handle, void*, Dword, Dword*, _OVERLAPPED*);
LAKEKIT_DETAIL_WIN32(int) WriteFile(Handle, const void*, Dword, Dword*, _OVERLAPPED*);
LAKEKIT_DETAIL_WIN32(int) FlushFileBuffers(Handle);
LAKEKIT_DETAIL_WIN32(int) LockFileEx(Handle, Dword, Dword, Dword, Dword, _OVERLAPPED*);
LAKEKIT_DETAIL_WIN32(int) UnlockFileEx(Handle, Dword, Dword, Dword, _OVERLAPPED*);
LAKEKIT_DETAIL_WIN32(Dword) GetFileType(Handle);
LAKEKIT_DETAIL_WIN32(int) CreateDirectoryW(const wchar_t*, _SECURITY_ATTRIBUTES*);
LAKEKIT_DETAIL_WIN32(int) MoveFileExW(const wchar_t*, const wchar_t*, Dword);
LAKEKIT_DETAIL_WIN32(int) DeleteFileW(const wchar_t*);
LAKEKIT_DETAIL_WIN32(int) RemoveDirectoryW(const wchar_t*);
LAKEKIT_DETAIL_WIN32(Dword) GetFileAttributesW(const wchar_t*);
LAKEKIT_DETAIL_WIN32(int) SetFileAttributesW(const wchar_t*, Dword);
LAKEKIT_DETAIL_WIN32(Dword) GetFullPathNameW(const wchar_t*, Dword, wchar_t*, wchar_t**);
LAKEKIT_DETAIL_WIN32(Dword) GetFinalPathNameByHandleW(Handle, wchar_t*, Dword, Dword);
LAKEKIT_DETAIL_WIN32(int) GetDiskFreeSpaceExW(const wchar_t*, _ULARGE_INTEGER*, _ULARGE_INTEGER*, _ULARGE_INTEGER*);

LAKEKIT_DETAIL_WIN32(Handle) CreateFileMappingW(Handle, _SECURITY_ATTRIBUTES*, Dword, Dword, Dword, const wchar_t*);
LAKEKIT_DETAIL_WIN32(void*) MapViewOfFile(Handle, Dword, Dword, Dword, Size);
LAKEKIT_DETAIL_WIN32(int) UnmapViewOfFile(const void*);

LAKEKIT_DETAIL_WIN32(Handle) GetStdHandle(Dword);
LAKEKIT_DETAIL_WIN32(int) PeekNamedPipe(Handle, void*, Dword, Dword*, Dword*, Dword*);

#undef LAKEKIT_DETAIL_WIN32
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

/// A function of kernel32 whose type cannot be spelled without <windows.h>.
template <class Function>
Function kernel_function(const char* name) {
  using Untyped = void (*)();
  return reinterpret_cast<Function>(reinterpret_cast<Untyped>(GetProcAddress(GetModuleHandleW(L"kernel32"), name)));
}

inline constexpr unsigned utf8_code_page = 65001;

/// Empty if `text` is not UTF-8.
inline std::wstring to_wide(std::string_view text) {
  constexpr Dword refuse_invalid = 8;
  const auto size = static_cast<int>(text.size());
  std::wstring wide(text.size(), L'\0');
  const int made = MultiByteToWideChar(utf8_code_page, refuse_invalid, text.data(), size, wide.data(), size);
  wide.resize(static_cast<size_t>(made));
  return wide;
}

inline std::string to_utf8(std::wstring_view wide) {
  const auto size = static_cast<int>(wide.size());
  std::string text(3 * wide.size(), '\0');
  const int made = WideCharToMultiByte(utf8_code_page, 0, wide.data(), size, text.data(), 3 * size, nullptr, nullptr);
  text.resize(static_cast<size_t>(made));
  return text;
}

/// The answer of a call that fills a buffer and gives the length, or else the room that it needs. Empty on failure.
template <class Call>
std::string text_from(Call call) {
  std::wstring wide(260, L'\0');
  while (true) {
    const Dword size = call(wide.data(), static_cast<Dword>(wide.size()));
    if (size < wide.size()) return to_utf8({wide.data(), size});
    wide.resize(2 * size_t{size});
  }
}

}  // namespace lakekit::detail::win32

#endif
