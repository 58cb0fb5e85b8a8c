// scan, info, files and history.

#include "cli/call.hpp"
#include "cli/input_flags.hpp"
#include "cli/table_flags.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/api/ops/journal.hpp"
#include "lakekit/api/ops/sources.hpp"
#include "lakekit/api/table/table.hpp"
#include "lakekit/detail/data/format/value_text.hpp"

namespace lakekit::cli {
namespace {

Result<std::unique_ptr<Dataset>> open_path(Call& call, bool takes_inputs = false) {
  LAKEKIT_CHECK(call.at_most_one_of({"version", "timestamp", "savepoint", "journal"}));
  if (call.has("journal")) {
    if (call.operands().size() > 1) return call.misuse("--journal is for one table");
    LAKEKIT_TRY(const Table table, call.open_table());
    LAKEKIT_TRY(Snapshot newest, snapshot_with_journal(table));
    return std::make_unique<Snapshot>(std::move(newest));
  }
  SourceOptions options = {.dataset = {.as_of = as_of(call),
                                       .read_optimized = call.text("view") == "read-optimized",
                                       .resources = call.resources()}};
  if (!takes_inputs) return open_dataset(call.path(), options.dataset);
  LAKEKIT_TRY(options.input, input_options(call));
  if (!call.has("where") && !call.has("order-by")) options.most_rows = call.number("limit");
  return open_sources_as_dataset(call.operands(), options);
}

Status explain_scan(Call& call, Scan& scan) {
  ProgressSource rows(scan, call.progress());
  while (true) {
    LAKEKIT_TRY(const Batch* batch, rows.next());
    if (!batch) break;
  }
  const ScanMetrics metrics = scan.metrics();
  return call.print(Record{
      {"files_total", metrics.files_total},
      {"files_skipped_by_partition", metrics.files_skipped_by_partition},
      {"files_skipped_by_statistics", metrics.files_skipped_by_statistics},
      {"files_read", metrics.files_read},
      {"row_groups_total", metrics.row_groups_total},
      {"row_groups_skipped_by_statistics", metrics.row_groups_skipped_by_statistics},
      {"row_groups_skipped_by_bloom", metrics.row_groups_skipped_by_bloom},
      {"row_groups_read", metrics.row_groups_read},
      {"rows_skipped_by_page_index", metrics.rows_skipped_by_page_index},
      {"pages_skipped", metrics.pages_skipped},
      {"pages_read", metrics.pages_read},
      {"bytes_read", metrics.bytes_read},
      {"decompression_micros", metrics.decompression_time.count()},
      {"rows", metrics.rows},
  });
}

Status run_scan(Call& call) {
  LAKEKIT_CHECK(call.at_most_one_of({"count", "explain", "output"}));
  const bool no_rows_printed = call.has("count") || call.has("explain");
  if ((no_rows_printed && call.text("format") == "parquet") || (call.has("explain") && call.text("format") == "null")) {
    return call.misuse("--format ", call.text("format"), " is for rows, and --",
                       call.has("count") ? "count" : "explain", " prints none");
  }
  LAKEKIT_TRY(const auto dataset, open_path(call, true));
  const ScanOptions options = scan_options(call, call.resources());
  if (call.has("count")) {
    LAKEKIT_TRY(const uint64_t count, dataset->count(options));
    return call.print_text(detail::concat(count, '\n'));
  }
  LAKEKIT_TRY(Scan scan, dataset->scan(options));
  return call.has("explain") ? explain_scan(call, scan) : call.print(scan);
}

Status run_info(Call& call) {
  LAKEKIT_TRY(const auto dataset, open_path(call));
  LAKEKIT_TRY(const DatasetTotals totals, dataset->totals());
  const auto transactions = dataset->transactions();
  Record record = {
      {"version", dataset->version()},
      {"num_files", totals.files},
      {"size_bytes", totals.bytes},
      {"schema", dataset->schema().to_string()},
      {"partition_columns", list_value(dataset->partition_columns())},
      {"properties", map_value(dataset->properties())},
      {"transactions", numbers_value({transactions.begin(), transactions.end()})},
  };
  for (const auto& [name, text] : dataset->details()) record.push_back({name, text});
  return call.print(record);
}

Result<Type> partition_type(const Dataset& dataset) {
  std::vector<Field> fields;
  for (const std::string& name : dataset.partition_columns()) {
    LAKEKIT_TRY(const size_t index, dataset.schema().index_of(name));
    fields.push_back({name, dataset.schema()[index].type});
  }
  return Type::structure(std::move(fields));
}

Status run_files(Call& call) {
  LAKEKIT_TRY(const auto dataset, open_path(call));
  LAKEKIT_TRY(const Type partition, partition_type(*dataset));
  LAKEKIT_TRY(const std::vector<DataFile> files, dataset->files());
  BatchBuilder builder({{"path", TypeId::string},
                        {"size_bytes", TypeId::int64},
                        {"rows", TypeId::int64},
                        {"deleted_rows", TypeId::int64},
                        {"modified", TypeId::timestamp},
                        {"partition", partition}});
  for (const DataFile& file : files) {
    const Value row[] = {file.path,         file.size,     file.rows ? Value(*file.rows) : Value(),
                         file.deleted_rows, file.modified, Value::from_children(partition, file.partition_values)};
    builder.append_row(row);
  }
  return call.print(builder);
}

Status run_history(Call& call) {
  LAKEKIT_TRY(const auto dataset, open_path(call));
  LAKEKIT_TRY(const std::vector<HistoryEntry> entries, dataset->history());
  const Type text_map = map_value({}).type();
  BatchBuilder builder({{"version", TypeId::int64},
                        {"timestamp", TypeId::timestamp},
                        {"operation", TypeId::string},
                        {"parameters", text_map},
                        {"metrics", text_map},
                        {"engine", TypeId::string}});
  for (const HistoryEntry& entry : entries) {
    if (call.number("limit") == static_cast<int64_t>(builder.size())) break;
    const Value row[] = {
        entry.version, entry.timestamp, entry.operation, map_value(entry.parameters), map_value(entry.metrics),
        entry.engine};
    builder.append_row(row);
  }
  return call.print(builder);
}

}  // namespace

Commands read_commands() {
  return {
      {"scan", "PATH...", "Print the rows of a Delta or Hudi table, or of Parquet, CSV and JSON files",
       "lakekit scan readings --columns at,celsius --where \"sensor = 'roof' AND celsius > 30\" --version 3",
       with_input_flags(with_time_travel(with_selection({
           {"count", Kind::toggle, "", "print only the number of rows"},
           {"explain", Kind::toggle, "", "run the scan, and print what it read and skipped"},
           {"view", Kind::choice, "snapshot|read-optimized", "read-optimized leaves out a Hudi table's log files"},
           {"journal", Kind::toggle, "", "also the rows that wait in the table's journals"},
           output_flag,
           row_format_flag,
       }))),
       run_scan},
      {"info", "PATH", "Describe a table or file: version, size, schema, properties",
       "lakekit info readings --format jsonl", with_time_travel({}), run_info},
      {"files", "PATH", "List the data files", "lakekit files readings --version 3", with_time_travel({}), run_files},
      {"history", "PATH", "List the commits, newest first", "lakekit history readings --limit 10",
       with_time_travel({{"limit", Kind::number, "N", "only the newest N"}}), run_history},
  };
}

}  // namespace lakekit::cli
