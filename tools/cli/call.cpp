#include "cli/call.hpp"

#include <cstdio>

#include "cli/row_printer.hpp"
#include "cli/system/system.hpp"
#include "cli/table_flags.hpp"
#include "cli/terminal_table.hpp"
#include "lakekit/detail/core/strings.hpp"

namespace lakekit::cli {
namespace {

Result<Batch> as_batch(const Record& record) {
  std::vector<Field> fields;
  std::vector<Value> row;
  for (const Item& item : record) {
    fields.push_back({item.name, item.value.type()});
    row.push_back(item.value);
  }
  BatchBuilder builder(fields);
  builder.append_row(row);
  return builder.finish();
}

template <class Entries>
Value map_of(TypeId value_type, const Entries& entries) {
  const Type type = Type::map({.type = TypeId::string}, {.type = value_type});
  std::vector<Value> pairs;
  for (const auto& [key, value] : entries) pairs.push_back(Value::from_children(type.fields()[0].type, {key, value}));
  return Value::from_children(type, std::move(pairs));
}

}  // namespace

Value list_value(const std::vector<std::string>& texts) {
  return Value::from_children(Type::list({.type = TypeId::string}), {texts.begin(), texts.end()});
}

Value map_value(const Properties& properties) {
  return map_of(TypeId::string, properties);
}

Value numbers_value(const std::vector<std::pair<std::string, int64_t>>& numbers) {
  return map_of(TypeId::int64, numbers);
}

Call::Call(const Command& command, Arguments arguments)
    : Arguments(std::move(arguments)),
      resources_(resources_of(*this)),
      progress_(command.name, !has("quiet") && is_terminal(standard_error)) {}

Status Call::at_most_one_of(std::initializer_list<std::string_view> flags) {
  std::string_view given;
  for (const std::string_view flag : flags) {
    if (!has(flag)) continue;
    if (!given.empty()) return misuse("--", given, " and --", flag, " do not go together");
    given = flag;
  }
  return {};
}

const std::atomic<bool>* Call::catch_stop_signals() {
  return catch_stop_requests();
}

std::string Call::format() const {
  if (has("format")) return text("format");
  return is_terminal(standard_output) ? "table" : "csv";
}

Status Call::print(BatchSource& rows) {
  const std::string file = text("output") == "-" ? "" : text("output");
  if (file.empty() && format() == "parquet" && is_terminal(standard_output)) {
    return misuse("Parquet is not for a terminal; give --output FILE");
  }
  if (file.empty() && format() != "null" && is_terminal(standard_output)) progress_.stop();
  const std::string chosen = has("format") || file.empty() ? format() : format_for_file(file);
  if (chosen.empty()) {
    return misuse("the ending of ", detail::quote(file),
                  " promises a format that is not on offer; use .csv, .tsv, .jsonl or .parquet, or give --format");
  }
  if (compression_for_file(file) != Compression::none && chosen != "csv" && chosen != "tsv" && chosen != "jsonl") {
    return misuse("the ending of ", detail::quote(file), " asks for compression, which is for CSV, TSV and JSON Lines");
  }
  ProgressSource counted(rows, progress_);
  return print_rows(counted, chosen, file, resources_);
}

Status Call::print(const Batch& rows) {
  progress_.stop();
  BatchList source(rows);
  return print_rows(source, format(), "", resources_);
}

Status Call::print(BatchBuilder& rows) {
  LAKEKIT_TRY(const Batch finished, rows.finish());
  return print(finished);
}

Status Call::print(const Record& record) {
  LAKEKIT_TRY(const Batch row, as_batch(record));
  if (format() != "table") return print(row);
  LAKEKIT_TRY(const std::string lines, record_lines(row));
  return print_text(lines);
}

Status Call::print_text(std::string_view text) {
  progress_.stop();
  return write_standard_output(text);
}

Status Call::report(const Record& record) {
  const Status printed = has("quiet") && !has("format") ? Status() : print(record);
  if (!printed)
    progress_.print_line(detail::concat("lakekit: done, but without a summary: ", printed.error().message()));
  return {};
}

HealthCallback Call::health_remarks() {
  return [this](const HealthEvent& event) {
    const bool names_path = event.message.starts_with(event.path);
    remark(detail::concat(names_path ? "" : event.path + ": ", event.message,
                          event.rows != 0 ? detail::concat(" (", event.rows, " rows)") : ""));
  };
}

void Call::remark(std::string_view line) {
  if (!has("quiet")) progress_.print_line(detail::concat("lakekit: ", detail::printable(line)));
}

}  // namespace lakekit::cli
