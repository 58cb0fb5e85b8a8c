#include "cli/row_printer.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <functional>

#include "cli/terminal_table.hpp"
#include "lakekit/core/strings.hpp"
#include "lakekit/data/select.hpp"
#include "lakekit/parquet/write/writer.hpp"
#include "lakekit/storage/storage.hpp"
#include "lakekit/text/output.hpp"

namespace lakekit::cli {
namespace {

using Sink = ParquetWriter::Sink;

Status write_fully(int descriptor, std::string_view name, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes = bytes.subspan(static_cast<size_t>(written));
    } else if (errno == EPIPE) {
      _exit(0);
    } else if (errno == EAGAIN) {
      pollfd wanted = {descriptor, POLLOUT, 0};
      poll(&wanted, 1, -1);
    } else if (errno != EINTR) {
      return detail::fail(Errc::io, name, ": cannot write: ", std::strerror(errno));
    }
  }
  return {};
}

Status for_each_batch(BatchSource& rows, const std::function<Status(const Batch&)>& visit) {
  while (true) {
    LAKEKIT_TRY(const Batch* batch, rows.next());
    if (!batch) return {};
    LAKEKIT_CHECK(visit(*batch));
  }
}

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

Status print_lines(BatchSource& rows, bool as_json, const Sink& sink) {
  std::string text;
  if (!as_json) append_csv_header(text, rows.schema());
  LAKEKIT_CHECK(for_each_batch(rows, [&](const Batch& batch) -> Status {
    // Text can be many times the size of its batch, so a long batch goes out in parts.
    constexpr size_t part_rows = 512;
    for (size_t start = 0; start < batch.rows; start += part_rows) {
      LAKEKIT_TRY(const Batch part, detail::slice(batch, start, std::min(part_rows, batch.rows - start)));
      LAKEKIT_CHECK(as_json ? append_jsonl(text, part) : append_csv(text, part));
      LAKEKIT_CHECK(sink(detail::as_bytes(text)));
      text.clear();
    }
    return {};
  }));
  return sink(detail::as_bytes(text));
}

Status print_to(const Sink& sink, BatchSource& rows, std::string_view format, const Resources& resources) {
  if (format == "null") return print_count(rows, sink);
  if (format == "parquet") return print_parquet(rows, sink, resources);
  if (format == "table") return print_table(rows, sink);
  return print_lines(rows, format == "jsonl", sink);
}

// A device or a named pipe, such as /dev/stdout, must be written to and not replaced.
bool is_stream(const std::string& file) {
  struct stat facts = {};
  return file.starts_with("/dev/fd/") || file.starts_with("/dev/std") ||
         (::stat(file.c_str(), &facts) == 0 && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode));
}

}  // namespace

Status write_standard_output(std::string_view text) {
  return write_fully(STDOUT_FILENO, "standard output", detail::as_bytes(text));
}

std::string format_for_file(std::string_view file) {
  const std::string name = detail::to_lower(file);
  if (name.ends_with(".parquet") || name.ends_with(".pq")) return "parquet";
  return name.ends_with(".jsonl") || name.ends_with(".ndjson") || name.ends_with(".json") ? "jsonl" : "csv";
}

Status print_rows(BatchSource& rows, std::string_view format, const std::string& file, const Resources& resources) {
  if (file.empty()) {
    return print_to([](Bytes bytes) { return write_standard_output(detail::as_text(bytes)); }, rows, format, resources);
  }
  if (is_stream(file)) {
    const int descriptor = ::open(file.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor < 0) return detail::fail(Errc::io, file, ": cannot open: ", std::strerror(errno));
    Status printed =
        print_to([&](Bytes bytes) { return write_fully(descriptor, file, bytes); }, rows, format, resources);
    ::close(descriptor);
    return printed;
  }
  LAKEKIT_TRY(const Location location, open_storage(file));
  LAKEKIT_TRY(const auto out, location.storage->create(location.path, Placement::replace, Durability::full));
  LAKEKIT_CHECK(print_to([&out](Bytes bytes) { return out->append(bytes); }, rows, format, resources));
  return out->close();
}

}  // namespace lakekit::cli
