#include "cli/row_printer.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <functional>

#include "cli/system/system.hpp"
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
    const int code = write_fully(descriptor_, bytes);
    if (code == 0) return {};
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
  LAKEKIT_CHECK(for_each_batch(rows, [&](const Batch& batch) { return table.add(batch, sink); }));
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

/// What replaces a file goes where a link to it leads, and has its permissions.
Result<std::unique_ptr<WritableFile>> create_output(const std::string& file) {
  LAKEKIT_TRY(const Location location, open_storage(file));
  std::optional<FileInfo> old;
  if (detail::url_scheme(location.path).empty()) old = location.storage->stat(location.path).value_or(std::nullopt);
  if (detail::file_name(file).empty() || (old && old->is_folder)) {
    return detail::fail(Errc::invalid_argument, file, ": this is a folder; name a file");
  }
  if (!old) return location.storage->create(location.path, Placement::replace, Durability::full);
  LAKEKIT_TRY(const std::string real, location.storage->canonical(location.path));
  return create_in_place_of(*location.storage, real);
}

}  // namespace

Status write_standard_output(std::string_view text) {
  return Outlet(standard_output, "standard output").use([text](const Sink& sink) {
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
  if (file.empty()) return Outlet(standard_output, "standard output").use(print);
  if (is_output_stream(file)) {
    const int descriptor = open_output_stream(file);
    if (descriptor < 0) return detail::fail(Errc::io, file, ": cannot open: ", std::strerror(errno));
    Status printed = Outlet(descriptor, file).use(print);
    close_output_stream(descriptor);
    return printed;
  }
  LAKEKIT_TRY(const auto out, create_output(file));
  LAKEKIT_CHECK(print([&out](Bytes bytes) { return out->append(bytes); }));
  return out->close();
}

}  // namespace lakekit::cli
