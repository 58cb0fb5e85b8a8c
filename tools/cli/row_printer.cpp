#include "cli/row_printer.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <functional>

#include "cli/terminal_table.hpp"
#include "lakekit/api/parquet/writer.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/api/text/output.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::cli {
namespace {

using Sink = ParquetWriter::Sink;

/// An open stream. When its reader goes away, as `head` does, the printing ends, and that is no failure.
class Outlet {
 public:
  Outlet(int descriptor, std::string_view name) : descriptor_(descriptor), name_(name) {}

  Status use(const std::function<Status(const Sink&)>& print) {
    Status printed = print([this](Bytes bytes) { return write(bytes); });
    return reader_gone_ ? Status() : std::move(printed);
  }

 private:
  Status write(Bytes bytes) {
    pollfd watched = {descriptor_, POLLOUT, 0};
    // A follower with nothing to print has no other way to find out.
    if (bytes.empty() && poll(&watched, 1, 0) > 0 && (watched.revents & POLLERR) != 0) return failure(EPIPE);
    while (!bytes.empty()) {
      const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
      if (written >= 0) {
        bytes = bytes.subspan(static_cast<size_t>(written));
      } else if (errno == EAGAIN) {
        poll(&watched, 1, -1);
      } else if (errno != EINTR) {
        return failure(errno);
      }
    }
    return {};
  }

  Error failure(int code) {
    reader_gone_ = code == EPIPE;
    return detail::fail(Errc::io, name_, ": cannot write: ", std::strerror(code));
  }

  int descriptor_;
  std::string_view name_;
  bool reader_gone_ = false;
};

Status print_count(BatchSource& rows, const Sink& sink) {
  uint64_t count = 0;
  LAKEKIT_CHECK(for_each_batch(rows, [&count](const Batch& batch) {
    count += batch.rows;
    return Status();
  }));
  return sink(detail::as_bytes(detail::concat(count, '\n')));
}

Status print_parquet(BatchSource& rows, const Sink& sink, const Resources& resources) {
  LAKEKIT_TRY(ParquetWriter writer, ParquetWriter::create(sink, rows.schema(), {.resources = resources}));
  LAKEKIT_CHECK(writer.write(rows));
  LAKEKIT_CHECK(writer.finish());
  return {};
}

Status print_table(BatchSource& rows, const Sink& sink) {
  TerminalTable table(rows.schema());
  LAKEKIT_CHECK(for_each_batch(rows, [&](const Batch& batch) -> Status {
    LAKEKIT_TRY(const std::string lines, table.add(batch));
    return sink(detail::as_bytes(lines));
  }));
  return sink(detail::as_bytes(table.finish()));
}

Status print_to(const Sink& sink, BatchSource& rows, std::string_view format, Compression compression,
                const Resources& resources) {
  if (format == "null") return print_count(rows, sink);
  if (format == "parquet") return print_parquet(rows, sink, resources);
  if (format == "table") return print_table(rows, sink);
  const OutputFormat text = format == "jsonl" ? OutputFormat::jsonl
                            : format == "tsv" ? OutputFormat::tsv
                                              : OutputFormat::csv;
  return write_text(rows, sink, {text, compression});
}

// A device or a named pipe, such as /dev/stdout, must be written to and not replaced.
bool is_stream(const std::string& file) {
  struct stat facts = {};
  return file.starts_with("/dev/fd/") || file.starts_with("/dev/std") ||
         (::stat(file.c_str(), &facts) == 0 && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode));
}

/// What replaces a file goes where a link to it leads, and has its permissions.
Result<std::unique_ptr<WritableFile>> create_output(const std::string& file) {
  LAKEKIT_TRY(const Location location, open_storage(file));
  struct stat old = {};
  const bool exists = detail::url_scheme(location.path).empty() && ::stat(location.path.c_str(), &old) == 0;
  if (file.ends_with('/') || (exists && S_ISDIR(old.st_mode))) {
    return detail::fail(Errc::invalid_argument, file, ": this is a folder; name a file");
  }
  if (!exists) return location.storage->create(location.path, Placement::replace, Durability::full);
  LAKEKIT_TRY(const std::string real, location.storage->canonical(location.path));
  const mode_t usual = umask(~old.st_mode & 0777);
  Result<std::unique_ptr<WritableFile>> out = location.storage->create(real, Placement::replace, Durability::full);
  umask(usual);
  return out;
}

}  // namespace

Status write_standard_output(std::string_view text) {
  return Outlet(STDOUT_FILENO, "standard output").use([text](const Sink& sink) {
    return sink(detail::as_bytes(text));
  });
}

Compression compression_for_file(std::string_view file) {
  const std::string name = detail::to_lower(file);
  return name.ends_with(".gz") ? Compression::gzip : name.ends_with(".zst") ? Compression::zstd : Compression::none;
}

std::string format_for_file(std::string_view file) {
  const bool compressed = compression_for_file(file) != Compression::none;
  const std::string name = detail::to_lower(compressed ? file.substr(0, file.rfind('.')) : file);
  const auto ends_in = [&name](std::initializer_list<std::string_view> endings) {
    return std::any_of(endings.begin(), endings.end(), [&name](std::string_view one) { return name.ends_with(one); });
  };
  if (ends_in({".parquet", ".pq"})) return "parquet";
  if (ends_in({".jsonl", ".ndjson", ".json"})) return "jsonl";
  if (ends_in({".tsv", ".tab"})) return "tsv";
  return ends_in({".tar", ".gz", ".zst", ".bz2", ".xz", ".zip", ".xlsx", ".arrow", ".avro", ".orc"}) ? "" : "csv";
}

Status print_rows(BatchSource& rows, std::string_view format, const std::string& file, const Resources& resources) {
  const auto print = [&](const Sink& sink) {
    return print_to(sink, rows, format, compression_for_file(file), resources);
  };
  if (file.empty()) return Outlet(STDOUT_FILENO, "standard output").use(print);
  if (is_stream(file)) {
    const int descriptor = ::open(file.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor < 0) return detail::fail(Errc::io, file, ": cannot open: ", std::strerror(errno));
    Status printed = Outlet(descriptor, file).use(print);
    ::close(descriptor);
    return printed;
  }
  LAKEKIT_TRY(const auto out, create_output(file));
  LAKEKIT_CHECK(print([&out](Bytes bytes) { return out->append(bytes); }));
  return out->close();
}

}  // namespace lakekit::cli
