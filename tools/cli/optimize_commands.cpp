// optimize and rewrite.

#include "cli/call.hpp"
#include "lakekit/core/strings.hpp"
#include "lakekit/parquet/write/writer.hpp"
#include "lakekit/table/optimize/optimize.hpp"
#include "lakekit/text/input.hpp"

namespace lakekit::cli {
namespace {

// In the order of `ParquetEncoding`.
constexpr std::string_view encoding_names =
    "automatic|plain|dictionary|rle|delta_binary_packed|delta_length_byte_array|delta_byte_array|byte_stream_split";

Status run_optimize(Call& call) {
  if (call.size("target-size") == uint64_t{0}) return call.misuse("--target-size must be above 0");
  if (call.has("zorder") && call.names("zorder").empty()) return call.misuse("--zorder needs a column");
  LAKEKIT_TRY(Table table, Table::open(call.path(), {.resources = call.resources()}));
  LAKEKIT_TRY(const OptimizeReport done, optimize(table, {.zorder = call.names("zorder"),
                                                          .target_size = call.size("target-size").value_or(0),
                                                          .where = call.expression("where"),
                                                          .incremental = call.has("incremental")}));
  if (done.files_removed == 0) call.remark("nothing to do: the files are in good shape");
  return call.report({{"version", done.version},
                      {"files_removed", done.files_removed},
                      {"files_added", done.files_added},
                      {"bytes_removed", done.bytes_removed},
                      {"bytes_added", done.bytes_added},
                      {"rows", done.rows}});
}

Result<ParquetEncoding> parse_encoding(Call& call, std::string_view name) {
  const std::vector<std::string_view> known = detail::split(encoding_names, '|');
  for (size_t index = 0; index < known.size(); ++index) {
    if (detail::equals_ignoring_case(known[index], name)) return static_cast<ParquetEncoding>(index);
  }
  return call.misuse("there is no encoding ", detail::quote(name), "; choose from ", encoding_names);
}

Result<ParquetWriteOptions> parquet_options(Call& call) {
  ParquetWriteOptions options{.data_page_v2 = call.text("page-version") == "2",
                              .statistics = !call.has("no-statistics"),
                              .page_index = !call.has("no-page-index"),
                              .int96_timestamps = call.has("int96"),
                              .bloom_filters = call.names("bloom-filter"),
                              .metadata = call.pairs("metadata"),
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
  for (const auto& [column, name] : call.pairs("encoding")) {
    LAKEKIT_TRY(options.encodings[column], parse_encoding(call, name));
  }
  return options;
}

Status run_rewrite(Call& call) {
  LAKEKIT_TRY(const ParquetWriteOptions options, parquet_options(call));
  LAKEKIT_TRY(const auto input, open_input(call.path(), {.resources = call.resources()}));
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

Commands optimize_commands() {
  return {
      {"optimize",
       "TABLE",
       "Pack small files together, fold in deletion vectors, and cluster rows",
       "lakekit optimize readings --zorder sensor,at --target-size 64MiB",
       {
           {"zorder", Kind::names, "a,b", "cluster by up to eight columns, so that filters on any of them skip files"},
           {"target-size", Kind::size, "SIZE", "of a file (default: the table's, else 256MiB)"},
           {"where", Kind::expression, "EXPR", "only files that may hold a matching row"},
           {"incremental", Kind::toggle, "", "leave a file that is larger than all the smaller ones together"},
       },
       run_optimize},
      {"rewrite",
       "INPUT FILE",
       "Write a Parquet, CSV or JSON Lines file as a Parquet file, with a layout of your choice",
       "lakekit rewrite in.parquet out.parquet --encoding celsius=byte_stream_split --bloom-filter id",
       {
           {"compression", Kind::choice, "zstd|snappy|none|gzip|brotli", "default: zstd"},
           {"level", Kind::number, "N", "of compression"},
           {"encoding", Kind::pairs, "COL=NAME", encoding_names},
           {"row-group-rows", Kind::number, "N", "at most; default 1048576"},
           {"row-group-size", Kind::size, "SIZE", "at most, roughly; default 64MiB"},
           {"page-rows", Kind::number, "N", "at most; default 32768"},
           {"page-size", Kind::size, "SIZE", "at most, roughly, before compression; default 256KiB"},
           {"page-version", Kind::choice, "1|2", "of data pages; default 1"},
           {"bloom-filter", Kind::names, "a,b", "columns that get one"},
           {"no-statistics", Kind::toggle, "", "write no bounds and null counts"},
           {"no-page-index", Kind::toggle, "", "write no page index"},
           {"int96", Kind::toggle, "", "store timestamps in the deprecated INT96 form"},
           {"metadata", Kind::pairs, "K=V", "for the footer"},
       },
       run_rewrite},
  };
}

}  // namespace lakekit::cli
