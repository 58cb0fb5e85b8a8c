// The command on Windows.

#ifdef _WIN32

#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "cli/system/system.hpp"
#include "cli/system/windows_api.hpp"
#include "lakekit/detail/platform/files/windows.hpp"
#include "lakekit/detail/storage/file_system/input_stream.hpp"

namespace lakekit::cli {
namespace {

namespace win32 = detail::win32;

std::atomic<bool> catching_stops = false;
std::atomic<bool> stop_requested = false;
UINT old_code_page = 0;

HANDLE handle_of(int descriptor) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(descriptor));
}

// The console outlives the command, and belongs to the shell.
void restore_console() {
  if (old_code_page != 0) SetConsoleOutputCP(old_code_page);
}

BOOL WINAPI on_console_event(DWORD event) {
  if (!catching_stops) {
    restore_console();
    return FALSE;
  }
  stop_requested = true;
  // When a window is closed or the system shuts down, the process ends as soon as this returns. Windows waits for it
  // for some seconds, in which the main thread commits and exits.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

void prepare_console(StandardStream stream) {
  DWORD mode = 0;
  if (!GetConsoleMode(handle_of(stream), &mode)) return;
  SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  if (old_code_page == 0) old_code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
}

bool identify(HANDLE file, BY_HANDLE_FILE_INFORMATION& out) {
  return GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &out) &&
         (out.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) == 0;
}

bool identify(const std::string& path, BY_HANDLE_FILE_INFORMATION& out) {
  if (path == "-") return identify(handle_of(standard_input), out);
  const win32::Opened file = win32::open_shared(win32::native_path(path), FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0);
  return file && identify(file.get(), out);
}

std::wstring file_or_device(const std::string& path) {
  return is_output_stream(path) ? win32::to_wide(path) : win32::native_path(path);
}

}  // namespace

void prepare_process() {
  for (const int stream : {standard_input, standard_output, standard_error}) _setmode(stream, _O_BINARY);
  std::setvbuf(stderr, nullptr, _IONBF, 0);
  // Or an empty card reader would open a dialog box.
  SetErrorMode(SEM_FAILCRITICALERRORS);
  prepare_console(standard_output);
  prepare_console(standard_error);
  std::atexit(restore_console);
  SetConsoleCtrlHandler(on_console_event, TRUE);
}

const std::atomic<bool>* catch_stop_requests() {
  catching_stops = true;
  return &stop_requested;
}

// `_isatty` is true for NUL as well.
void explain_lost_mappings() {}

bool is_terminal(StandardStream stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0;
}

bool is_output_stream(const std::string& path) {
  return path != "-" && detail::is_local_stream(path);
}

int open_output_stream(const std::string& path) {
  return _wopen(win32::to_wide(path).c_str(), _O_WRONLY | _O_BINARY | _O_NOINHERIT);
}

void close_output_stream(int descriptor) {
  _close(descriptor);
}

int write_fully(int descriptor, Bytes bytes) {
  const HANDLE stream = handle_of(descriptor);
  if (bytes.empty() && GetFileType(stream) != FILE_TYPE_PIPE) return 0;
  do {
    const auto asked = static_cast<DWORD>(std::min(bytes.size(), win32::largest_transfer));
    DWORD written = 0;
    if (!WriteFile(stream, bytes.data(), asked, &written, nullptr)) return win32::errno_of(GetLastError());
    bytes = bytes.subspan(written);
  } while (!bytes.empty());
  return 0;
}

std::FILE* create_file(const std::string& path) {
  return _wfopen(file_or_device(path).c_str(), L"wb");
}

bool is_same_file(const std::string& path, const std::string& other) {
  BY_HANDLE_FILE_INFORMATION a, b;
  return identify(path, a) && identify(other, b) && a.dwVolumeSerialNumber == b.dwVolumeSerialNumber &&
         a.nFileIndexHigh == b.nFileIndexHigh && a.nFileIndexLow == b.nFileIndexLow;
}

Result<std::unique_ptr<WritableFile>> create_in_place_of(Storage& storage, const std::string& path) {
  return storage.create(path, Placement::replace, Durability::full);
}

}  // namespace lakekit::cli

#endif
