// The command on POSIX. WASI has neither signals nor permissions.

#ifndef _WIN32

#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#ifndef __wasi__
#include <csignal>
#endif

#include "cli/system/system.hpp"
#include "lakekit/detail/core/strings.hpp"

namespace lakekit::cli {

void prepare_process() {
#ifdef __wasi__
  // A WASI program starts in the root, whatever its runtime's folder is.
  if (const char* folder = std::getenv("PWD")) chdir(folder);
#else
  // A file must never get the number of a standard stream that was closed, or a message would land in it. The
  // stand-ins are open the wrong way round, so that using them still fails.
  for (const int stream : {standard_input, standard_output, standard_error}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == standard_input ? O_WRONLY : O_RDONLY);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
#endif
}

const std::atomic<bool>* catch_stop_requests() {
  static std::atomic<bool> stop_requested = false;
#ifndef __wasi__
  struct sigaction action = {};
  action.sa_handler = [](int) { stop_requested = true; };
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
#endif
  return &stop_requested;
}

void explain_lost_mappings() {
#ifndef __wasi__
  std::signal(SIGBUS, [](int) {
    constexpr std::string_view line = "lakekit: a mapped file shrank or could not be read; run it without --map\n";
    write_fully(standard_error, detail::as_bytes(line));
    _exit(1);
  });
#endif
}

bool is_terminal(StandardStream stream) {
  return isatty(stream) != 0;
}

bool is_output_stream(const std::string& path) {
  struct stat facts = {};
  return path.starts_with("/dev/fd/") || path.starts_with("/dev/std") ||
         (::stat(path.c_str(), &facts) == 0 && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode));
}

int open_output_stream(const std::string& path) {
  return ::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
}

void close_output_stream(int descriptor) {
  ::close(descriptor);
}

int write_fully(int descriptor, Bytes bytes) {
  pollfd watched = {descriptor, POLLOUT, 0};
  // A follower with nothing to print has no other way to find out.
  if (bytes.empty() && poll(&watched, 1, 0) > 0 && (watched.revents & POLLERR) != 0) return EPIPE;
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes = bytes.subspan(static_cast<size_t>(written));
    } else if (errno == EAGAIN) {
      poll(&watched, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

std::FILE* create_file(const std::string& path) {
  return std::fopen(path.c_str(), "we");
}

bool is_same_file(const std::string& path, const std::string& other) {
  struct stat a = {}, b = {};
  return stat(path.c_str(), &a) == 0 && S_ISREG(a.st_mode) &&
         (other == "-" ? fstat(standard_input, &b) : stat(other.c_str(), &b)) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

Result<std::unique_ptr<WritableFile>> create_in_place_of(Storage& storage, const std::string& path) {
#ifndef __wasi__
  if (struct stat old = {}; stat(path.c_str(), &old) == 0) {
    const mode_t usual = umask(~old.st_mode & 0777);
    Result<std::unique_ptr<WritableFile>> out = storage.create(path, Placement::replace, Durability::full);
    umask(usual);
    return out;
  }
#endif
  return storage.create(path, Placement::replace, Durability::full);
}

Result<TextDecoder> system_decoder(const std::string& encoding) {
  const iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(opened) == -1) {
    return detail::fail(Errc::invalid_argument, "the system knows no encoding ", detail::quote(encoding),
                        ", and `iconv -l` lists those that it does");
  }
  return [encoding, converter = std::shared_ptr<std::remove_pointer_t<iconv_t>>(opened, iconv_close)](
             std::string_view bytes, std::string& utf8) -> Result<size_t> {
    char* from = const_cast<char*>(bytes.data());
    size_t left = bytes.size();
    int fault = 0;
    do {
      char piece[4096];
      char* to = piece;
      size_t room = sizeof piece;
      // With no bytes it gives up a character that it held back for a combining mark.
      fault = iconv(converter.get(), left ? &from : nullptr, &left, &to, &room) == SIZE_MAX ? errno : 0;
      utf8.append(piece, sizeof piece - room);
    } while (fault == E2BIG);
    if (fault != EILSEQ) return bytes.size() - left;
    return detail::fail(Errc::invalid_data, "byte 0x", detail::to_hex(detail::as_bytes({from, 1})), " is not ",
                        encoding);
  };
}

}  // namespace lakekit::cli

#endif
