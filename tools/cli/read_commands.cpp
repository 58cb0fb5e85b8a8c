// scan, summarize, info, files and history.

#include "cli/call.hpp"
#include "cli/input_flags.hpp"
#include "cli/system/system.hpp"
#include "cli/table_flags.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/api/ops/bounds.hpp"
#include "lakekit/api/ops/journal.hpp"
#include "lakekit/api/ops/sources.hpp"
#include "lakekit/api/ops/summarize.hpp"
#include "lakekit/api/table/table.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/expr/syntax/phrases.hpp"
#include "lakekit/detail/ops/summarize/question.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::cli {
namespace {

constexpr Flag view_flag = {"view", Kind::choice, "snapshot|read-optimized",
                            "read-optimized leaves out a Hudi table's log files"};
constexpr Flag journal_flag = {"journal", Kind::toggle, "", "also the rows that wait in the table's journals"};
constexpr Flag map_flag = {"map", Kind::toggle, "", "map local files into memory: no copy, but outside --memory-limit"};

Result<std::shared_ptr<Storage>> storage_for(Call& call) {
  if (!call.has("map")) return nullptr;
  LAKEKIT_CHECK(call.at_most_one_of({"map", "journal"}));
  for (const std::string& path : call.operands()) {
    const std::string scheme = detail::to_lower(detail::url_scheme(path));
    if (path == "-" || (!scheme.empty() && scheme != "file")) return call.misuse("--map is for local files");
  }
  explain_lost_mappings();
  return mapped_storage();
}

Result<std::unique_ptr<Dataset>> open_path(Call& call, bool takes_inputs = false) {
  LAKEKIT_CHECK(call.at_most_one_of({"version", "timestamp", "savepoint", "journal"}));
  LAKEKIT_TRY(const auto storage, storage_for(call));
  if (call.has("journal")) {
    if (call.operands().size() > 1) return call.misuse("--journal is for one table");
    LAKEKIT_TRY(const Table table, call.open_table());
    LAKEKIT_TRY(Snapshot newest, snapshot_with_journal(table));
    return std::make_unique<Snapshot>(std::move(newest));
  }
  SourceOptions options = {.dataset = {.as_of = as_of(call),
                                       .read_optimized = call.text("view") == "read-optimized",
                                       .resources = call.resources()}};
  options.dataset.storage = storage;
  if (!takes_inputs) return open_dataset(call.path(), options.dataset);
  LAKEKIT_TRY(options.input, input_options(call));
  if (!call.has("where") && !call.has("order-by")) options.most_rows = call.number("limit");
  return open_sources_as_dataset(call.operands(), options);
}

Status read_through(Call& call, BatchSource& source) {
  ProgressSource rows(source, call.progress());
  return for_each_batch(rows, [](const Batch&) {});
}

Status explain(Call& call, const ScanMetrics& metrics) {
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

Status print_answer(Call& call, Answer& answer) {
  if (!call.has("explain")) return call.print(*answer.rows);
  answer.metrics.rows = 0;
  LAKEKIT_CHECK(for_each_batch(*answer.rows, [&](const Batch& batch) { answer.metrics.rows += batch.rows; }));
  return explain(call, answer.metrics);
}

Status check_output_flags(Call& call) {
  LAKEKIT_CHECK(call.at_most_one_of({"count", "explain", "output"}));
  const bool no_rows_printed = call.has("count") || call.has("explain");
  if ((no_rows_printed && call.text("format") == "parquet") || (call.has("explain") && call.text("format") == "null")) {
    return call.misuse("--format ", call.text("format"), " is for rows, and --",
                       call.has("count") ? "count" : "explain", " prints none");
  }
  return {};
}

Status run_scan(Call& call) {
  LAKEKIT_CHECK(check_output_flags(call));
  LAKEKIT_TRY(const auto dataset, open_path(call, true));
  const ScanOptions options = scan_options(call, call.resources());
  if (call.has("count")) {
    LAKEKIT_TRY(const uint64_t count, dataset->count(options));
    return call.print_text(detail::concat(count, '\n'));
  }
  if (call.has("order-by")) {
    LAKEKIT_TRY(Answer answer, scan_ordered(*dataset, call.text("order-by"), options));
    return print_answer(call, answer);
  }
  LAKEKIT_TRY(Scan scan, dataset->scan(options));
  if (!call.has("explain")) return call.print(scan);
  LAKEKIT_CHECK(read_through(call, scan));
  return explain(call, scan.metrics());
}

Status run_summarize(Call& call) {
  LAKEKIT_CHECK(check_output_flags(call));
  if (call.has("limit") && !call.has("order-by"))
    return call.misuse("groups come in no order; --limit needs --order-by");
  for (const std::string& list : call.texts("compute")) {
    for (const std::string_view item : detail::expr::list_items(list)) {
      if (const auto parsed = detail::summary::Call::parse(item); !parsed) return call.misuse(parsed.error().message());
    }
  }
  LAKEKIT_TRY(const auto dataset, open_path(call, true));
  const SummaryOptions options = {call.texts("by"), call.texts("compute"), call.expression("where"), call.resources()};
  LAKEKIT_TRY(Answer answer, summarize(*dataset, options));
  if (call.has("order-by")) {
    LAKEKIT_TRY(Answer ordered, scan_ordered(*answer.rows, call.text("order-by"),
                                             {.limit = call.number("limit"), .resources = call.resources()}));
    answer.rows = std::move(ordered.rows);
  }
  return print_answer(call, answer);
}

/// On a terminal, a line for each event.
Status add_health(Call& call, Record& record) {
  LAKEKIT_TRY(const std::vector<HealthEvent> events, health_report(call.path()));
  const Type type = Type::structure({{"time", TypeId::timestamp},
                                     {"kind", TypeId::string},
                                     {"rows", TypeId::int64},
                                     {"path", TypeId::string},
                                     {"message", TypeId::string}});
  std::vector<Value> values;
  for (const HealthEvent& event : events) {
    const std::string kind(name_of(event.kind));
    const auto rows = static_cast<int64_t>(event.rows);
    values.push_back(Value::from_children(type, {event.time, kind, rows, event.path, event.message}));
    if (call.format() != "table") continue;
    record.push_back({detail::concat("health ", values.size()),
                      detail::concat(detail::to_text(Value(event.time)), ' ', kind,
                                     rows != 0 ? detail::concat(", ", rows, " rows") : "", ": ", event.message)});
  }
  if (call.format() != "table") record.push_back({"health", Value::from_children(Type::list({.type = type}), values)});
  return {};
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
  LAKEKIT_CHECK(add_health(call, record));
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

Status print_bounds(Call& call) {
  LAKEKIT_CHECK(call.at_most_one_of({"version", "timestamp", "savepoint"}));
  LAKEKIT_TRY(const Batch rows, file_bounds(call.path(), {.as_of = as_of(call), .resources = call.resources()}));
  return call.print(rows);
}

Status run_files(Call& call) {
  if (call.has("bounds")) return print_bounds(call);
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
           {"order-by", Kind::text, "'a DESC, b'",
            "with --limit, only the files that can hold the first rows are read"},
           {"count", Kind::toggle, "", "print only the number of rows"},
           {"explain", Kind::toggle, "", "run the scan, and print what it read and skipped"},
           view_flag,
           journal_flag,
           map_flag,
           output_flag,
           row_format_flag,
       }))),
       run_scan},
      {"summarize", "PATH...", "Count, sum and find extremes, for all rows or for each group",
       "lakekit summarize readings --by sensor --compute 'max_by(celsius, at) AS latest' --compute 'count(*) AS rows'",
       with_input_flags(with_time_travel({
           {"by", Kind::texts, "a,b", "a row for each combination of these columns or expressions; AS names one"},
           {"compute", Kind::texts, "'max(x) AS top'",
            "count, min, max, sum, avg, min_by or max_by; count(*) by default"},
           {"where", Kind::expression, "EXPR", "only rows where this SQL is true"},
           {"order-by", Kind::text, "'top DESC'", "order the rows that come out"},
           {"limit", Kind::number, "N", "with --order-by, at most N rows"},
           {"explain", Kind::toggle, "", "print what was read, in place of the rows"},
           view_flag,
           journal_flag,
           map_flag,
           output_flag,
           row_format_flag,
       })),
       run_summarize},
      {"info", "PATH", "Describe a table or file: version, size, schema, properties",
       "lakekit info readings --format jsonl", with_time_travel({}), run_info},
      {"files", "PATH", "List the data files", "lakekit files readings --version 3",
       with_time_travel(
           {{"bounds", Kind::toggle, "", "a row for each column of each file, with its bounds and nulls"}}),
       run_files},
      {"history", "PATH", "List the commits, newest first", "lakekit history readings --limit 10",
       with_time_travel({{"limit", Kind::number, "N", "only the newest N"}}), run_history},
  };
}

}  // namespace lakekit::cli
