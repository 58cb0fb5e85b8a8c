// Running a reader on POSIX.

#if !defined(_WIN32) && !defined(__wasi__)

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "conformance/process.hpp"

namespace lakekit::conformance {
namespace {

using Clock = std::chrono::steady_clock;

// A shell reports a death by signal as this plus the signal's number.
constexpr int signal_base = 128;

// Until both pipes close. Gives what went wrong, if anything did.
std::string collect(int output, int errors, Clock::time_point deadline, Answer& answer) {
  pollfd pipes[] = {{output, POLLIN, 0}, {errors, POLLIN, 0}};
  while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
    if (Clock::now() > deadline) return too_long;
    if (answer.output.size() + answer.errors.size() > most_output) return too_much;
    if (poll(pipes, 2, 100) <= 0) continue;
    for (pollfd& pipe : pipes) {
      if (pipe.revents == 0) continue;
      char piece[16384];
      const ssize_t size = read(pipe.fd, piece, sizeof piece);
      if (size > 0) (pipe.fd == output ? answer.output : answer.errors).append(piece, static_cast<size_t>(size));
      if (size == 0 || (size < 0 && errno != EINTR)) pipe.fd = -1;
    }
  }
  return {};
}

// A reader may close its output and go on running. It is left for `waitpid` to collect.
bool ends_by(pid_t child, Clock::time_point deadline) {
  for (; Clock::now() <= deadline; poll(nullptr, 0, 1)) {
    siginfo_t ended = {};
    if (waitid(P_PID, static_cast<id_t>(child), &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0)
      return true;
  }
  return false;
}

[[noreturn]] void become_reader(char* const* argv, int output, int errors) {
  setpgid(0, 0);  // so that all that it starts can be stopped with it
  std::signal(SIGPIPE, SIG_DFL);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  close(output);
  close(errors);
  execv("/bin/sh", argv);
  _exit(127);
}

}  // namespace

std::string own_program() {
#ifdef __APPLE__
  char path[4096] = "";
  uint32_t room = sizeof path;
  _NSGetExecutablePath(path, &room);
  std::string word = "'";
  for (const char letter : std::string_view(path)) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
#else
  return detail::concat("/proc/", getpid(), "/exe");
#endif
}

Result<Answer> run_process(const std::string& command, const std::vector<std::string>& arguments, Duration timeout) {
  std::vector<std::string> words = {"sh", "-c", command + " \"$@\"", "reader"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv(words.size() + 1);
  for (size_t index = 0; index < words.size(); ++index) argv[index] = words[index].data();

  int output[2];
  int errors[2];
  const pid_t child = pipe(output) == 0 && pipe(errors) == 0 ? fork() : -1;
  if (child < 0) return detail::fail(Errc::io, "cannot start the reader: ", std::strerror(errno));
  if (child == 0) become_reader(argv.data(), output[1], errors[1]);
  setpgid(child, child);  // in case it must be stopped before it has run
  close(output[1]);
  close(errors[1]);

  Answer answer;
  const Clock::time_point deadline = Clock::now() + timeout;
  answer.fault = collect(output[0], errors[0], deadline, answer);
  if (answer.fault.empty() && !ends_by(child, deadline)) answer.fault = too_long;
  close(output[0]);
  close(errors[0]);
  if (!answer.fault.empty()) kill(-child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  answer.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : signal_base + WTERMSIG(status);
  if (const int signal = answer.exit_code - signal_base; answer.fault.empty() && signal > 0 && signal < NSIG) {
    answer.fault = detail::concat("it died of signal ", signal);
  }
  return answer;
}

}  // namespace lakekit::conformance

#endif
