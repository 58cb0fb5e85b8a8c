// inspect and rewrite.

#include "cli/call.hpp"
#include "cli/input_flags.hpp"
#include "lakekit/api/ops/sources.hpp"
#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/api/parquet/writer.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/snapshot/codes/describe.hpp"

namespace lakekit::cli {
namespace {

Status print_whole_file(Call& call, const ParquetReader& reader) {
  LAKEKIT_TRY(const Batch row, inspect(reader, ParquetPart::file));
  Record record;
  for (size_t i = 0; i < row.columns.size(); ++i) record.push_back({row.schema[i].name, row.columns[i].value_at(0)});
  return call.print(record);
}

Status inspect_parquet(Call& call, std::shared_ptr<ReadableFile> file) {
  LAKEKIT_TRY(const ParquetReader reader, ParquetReader::open(std::move(file), {.resources = call.resources()}));
  const std::string show = call.text("show");
  if (show == "file") return print_whole_file(call, reader);
  if (show.empty() && call.format() == "table") {
    LAKEKIT_CHECK(print_whole_file(call, reader));
    LAKEKIT_CHECK(call.print_text("\n"));
  }
  const ParquetPart part = show == "pages"        ? ParquetPart::pages
                           : show == "schema"     ? ParquetPart::schema
                           : show == "row-groups" ? ParquetPart::row_groups
                                                  : ParquetPart::chunks;
  LAKEKIT_TRY(const Batch rows, inspect(reader, part));
  return call.print(rows);
}

Status inspect_index(Call& call, const ReadableFile& file) {
  Buffer bytes;
  LAKEKIT_CHECK(file.read(0, file.size(), bytes));
  const auto index = detail::index::describe(bytes);
  if (!index) return index.error().at(file.path());
  std::vector<std::pair<std::string, int64_t>> parts;
  for (const auto& part : index->parts) parts.emplace_back(part.name, part.bytes);
  return call.print(Record{
      {"path", file.path()},
      {"kind", index->kind},
      {"format_version", index->format_version},
      {"size_bytes", file.size()},
      {"first_version", index->first_version},
      {"last_version", index->last_version},
      {"entries", index->entries},
      {"blocks", index->blocks},
      {"column_bytes", numbers_value(parts)},
  });
}

Status run_inspect(Call& call) {
  LAKEKIT_TRY(const Location location, open_storage(call.path()));
  LAKEKIT_TRY(const std::optional<FileInfo> info, location.storage->stat(location.path));
  if (info && info->is_folder) {
    return detail::fail(Errc::invalid_argument, call.path(),
                        " is a folder; `lakekit files` lists the files of a table");
  }
  LAKEKIT_TRY(auto file, location.storage->open(location.path));
  Buffer start;
  LAKEKIT_CHECK(file->read(0, std::min<uint64_t>(file->size(), 4), start));
  if (detail::index::has_index_magic(start.bytes())) return inspect_index(call, *file);
  return inspect_parquet(call, std::move(file));
}

// In the order of `ParquetEncoding`.
constexpr std::string_view encoding_help =
    "automatic|plain|dictionary|rle|delta_binary_packed|delta_length_byte_array|delta_byte_array|byte_stream_split|"
    "alp; without COL=, that of the input's text";
constexpr std::string_view encoding_names = encoding_help.substr(0, encoding_help.find(';'));

Result<ParquetEncoding> parse_encoding(Call& call, std::string_view name) {
  const std::vector<std::string_view> known = detail::split(encoding_names, '|');
  for (size_t index = 0; index < known.size(); ++index) {
    if (detail::equals_ignoring_case(known[index], name)) return static_cast<ParquetEncoding>(index);
  }
  return call.misuse("there is no encoding ", detail::quote(name), "; choose from ", encoding_names);
}

Result<ParquetWriteOptions> parquet_options(Call& call) {
  for (const std::string_view flag : {"row-group-rows", "page-rows"}) {
    if (call.number(flag) == 0) return call.misuse("--", flag, " must be above zero");
  }
  for (const std::string_view flag : {"row-group-size", "page-size"}) {
    if (call.size(flag) == 0u) return call.misuse("--", flag, " must be above zero");
  }
  ParquetWriteOptions options{.data_page_v2 = call.text("page-version") == "2",
                              .statistics = !call.has("no-statistics"),
                              .page_index = !call.has("no-page-index"),
                              .bloom_filters = call.names("bloom-filter"),
                              .resources = call.resources()};
  if (call.has("compression")) {
    LAKEKIT_TRY(options.compression, parse_compression(call.text("compression")));
  }
  const auto set = [](size_t& option, auto given) {
    if (given) option = static_cast<size_t>(std::min<uint64_t>(static_cast<uint64_t>(*given), SIZE_MAX));
  };
  options.compression_level = static_cast<int>(std::min<int64_t>(call.number("level").value_or(0), 100));
  set(options.row_group_rows, call.number("row-group-rows"));
  set(options.row_group_bytes, call.size("row-group-size"));
  set(options.page_rows, call.number("page-rows"));
  set(options.page_bytes, call.size("page-size"));
  for (const std::string& pair : call.texts("encoding")) {
    const size_t equals = pair.find('=');
    if (equals == pair.npos) continue;  // the input's
    const std::string column(detail::trim(std::string_view(pair).substr(0, equals)));
    if (column.empty()) return call.misuse("--encoding: expected COL=NAME, not ", detail::quote(pair));
    LAKEKIT_TRY(const ParquetEncoding encoding, parse_encoding(call, std::string_view(pair).substr(equals + 1)));
    if (options.encodings.try_emplace(column, encoding).first->second != encoding) {
      return call.misuse("--encoding gives ", detail::quote(column), " twice");
    }
    if (encoding == ParquetEncoding::alp) use_alp(options, column);
  }
  return options;
}

Status run_rewrite(Call& call) {
  LAKEKIT_TRY(ParquetWriteOptions options, parquet_options(call));
  LAKEKIT_TRY(InputOptions reading, input_options(call));
  size_t files = 0;
  reading.on_metadata = [&](Properties metadata) {
    ++files;
    options.metadata.merge(metadata);
  };
  LAKEKIT_TRY(const auto input, open_sources({&call.path(), 1}, reading));
  if (files > 1 && !options.metadata.empty()) {
    call.remark("the key-value metadata of the input files is left out, since each file's describes only that file");
    options.metadata.clear();
  }
  ProgressSource rows(*input, call.progress());
  while (true) {
    LAKEKIT_TRY(ParquetWriter writer, ParquetWriter::create(call.operands()[1], rows.schema(), options));
    if (Status written = writer.write(rows); !written) {
      if (written.error().code() == Errc::widened) continue;
      return written;
    }
    LAKEKIT_TRY(const ParquetFileSummary file, writer.finish());
    return call.report({{"rows", file.rows}, {"size_bytes", file.bytes}});
  }
}

}  // namespace

Commands file_commands() {
  return {
      {"inspect",
       "FILE",
       "Show how a Parquet file, or an index file in _lakekit/, is laid out",
       "lakekit inspect part-0.parquet --show pages",
       {{"show", Kind::choice, "file|schema|row-groups|chunks|pages",
         "for Parquet, what a row describes; default: chunks, the columns of each row group"}},
       run_inspect},
      {"rewrite", "INPUT FILE", "Write a file, a folder or a table as one Parquet file, with a layout of your choice",
       "lakekit rewrite in.parquet out.parquet --encoding celsius=byte_stream_split --bloom-filter id",
       with_input_flags({
           {"compression", Kind::choice, "zstd|snappy|none|gzip|brotli", "default: zstd"},
           {"level", Kind::number, "N", "of compression"},
           {"encoding", Kind::texts, "COL=NAME", encoding_help},
           {"row-group-rows", Kind::number, "N", "at most; default 1048576"},
           {"row-group-size", Kind::size, "SIZE", "at most, roughly; default 64MiB"},
           {"page-rows", Kind::number, "N", "at most; default 32768"},
           {"page-size", Kind::size, "SIZE", "at most, roughly, before compression; default 256KiB"},
           {"page-version", Kind::choice, "1|2", "of data pages; default 1"},
           {"bloom-filter", Kind::names, "a,b", "columns that get one"},
           {"no-statistics", Kind::toggle, "", "write no bounds and null counts"},
           {"no-page-index", Kind::toggle, "", "write no page index"},
       }),
       run_rewrite},
  };
}

}  // namespace lakekit::cli
