// Running a reader on Windows.

#ifdef _WIN32

#include "cli/system/windows_api.hpp"
#include "conformance/process.hpp"
#include "lakekit/detail/platform/files/windows.hpp"

namespace lakekit::conformance {
namespace {

namespace win32 = detail::win32;

// Exit codes from here on are the statuses of crashes.
constexpr DWORD first_crash_code = 0xc0000000;

// So that the C runtime gives it back unchanged: backslashes are special only before a quote.
std::string as_argument(std::string_view text) {
  std::string word = "\"";
  size_t backslashes = 0;
  for (const char letter : text) {
    if (letter == '"') word.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    word += letter;
  }
  return word.append(backslashes, '\\') + '"';
}

class Pipe {
 public:
  Pipe() {
    HANDLE ours = nullptr, theirs = nullptr;
    CreatePipe(&ours, &theirs, nullptr, 1 << 20);
    SetHandleInformation(theirs, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    ours_ = win32::Opened(ours);
    theirs_ = win32::Opened(theirs);
  }

  HANDLE child_end() const { return theirs_.get(); }

  /// Takes what is there without waiting. False if that is nothing.
  bool drain(std::string& out) const {
    DWORD size = 0;
    if (!PeekNamedPipe(ours_.get(), nullptr, 0, nullptr, &size, nullptr) || size == 0) return false;
    const size_t start = out.size();
    out.resize(start + size);
    if (!ReadFile(ours_.get(), out.data() + start, size, &size, nullptr)) size = 0;
    out.resize(start + size);
    return size != 0;
  }

 private:
  win32::Opened ours_, theirs_;
};

// Until the child has ended and its pipes are empty. Gives what went wrong, if anything did.
std::string collect(HANDLE child, const Pipe& output, const Pipe& errors, Duration timeout, Answer& answer) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  for (bool busy = true;;) {
    const bool ended = WaitForSingleObject(child, busy ? 0 : 5) == WAIT_OBJECT_0;
    busy = output.drain(answer.output);
    busy = errors.drain(answer.errors) || busy;
    if (ended && !busy) return {};
    if (std::chrono::steady_clock::now() > deadline) return too_long;
    if (answer.output.size() + answer.errors.size() > most_output) return too_much;
  }
}

}  // namespace

std::string own_program() {
  std::wstring path(32768, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size())));
  return as_argument(win32::to_utf8(path));
}

Result<Answer> run_process(const std::string& command, const std::vector<std::string>& arguments, Duration timeout) {
  std::string line = command;
  for (const std::string& argument : arguments) line += ' ' + as_argument(argument);

  const Pipe output, errors;
  const win32::Opened nothing = win32::open_shared(L"NUL", GENERIC_READ, OPEN_EXISTING, 0);
  SetHandleInformation(nothing.get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  STARTUPINFOW streams = {};
  streams.cb = sizeof streams;
  streams.dwFlags = STARTF_USESTDHANDLES;
  streams.hStdInput = nothing.get();
  streams.hStdOutput = output.child_end();
  streams.hStdError = errors.child_end();
  PROCESS_INFORMATION started = {};
  if (!CreateProcessW(nullptr, win32::to_wide(line).data(), nullptr, nullptr, TRUE, CREATE_SUSPENDED, nullptr, nullptr,
                      &streams, &started)) {
    const int code = win32::errno_of(GetLastError());
    return Answer{.exit_code = 127, .errors = std::strerror(code)};  // as a shell would
  }
  const win32::Opened child(started.hProcess), thread(started.hThread);
  // So that all that it starts can be stopped with it.
  const win32::Opened family(CreateJobObjectW(nullptr, nullptr));
  AssignProcessToJobObject(family.get(), child.get());
  ResumeThread(thread.get());

  Answer answer;
  answer.fault = collect(child.get(), output, errors, timeout, answer);
  if (!answer.fault.empty()) {
    TerminateJobObject(family.get(), 1);
    TerminateProcess(child.get(), 1);
    WaitForSingleObject(child.get(), INFINITE);
  }
  DWORD code = 0;
  GetExitCodeProcess(child.get(), &code);
  answer.exit_code = static_cast<int>(code);
  if (answer.fault.empty() && code >= first_crash_code) answer.fault = detail::concat("it died of exception ", code);
  return answer;
}

}  // namespace lakekit::conformance

#endif
