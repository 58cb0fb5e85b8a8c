// The flags that `write` and `upsert` share: how to read the inputs, and how to commit them.
#pragma once

#include <algorithm>

#include "cli/call.hpp"
#include "cli/table_flags.hpp"
#include "lakekit/api/table/table.hpp"
#include "lakekit/api/text/input.hpp"
#include "lakekit/detail/core/strings.hpp"

namespace lakekit::cli {

inline std::vector<Flag> with_ingest_flags(std::vector<Flag> flags) {
  flags.insert(flags.end(),
               {
                   {"merge-schema", Kind::toggle, "", "add the input's new columns to the table"},
                   txn_flag,
                   {"commit-every", Kind::text, "ROWS|DURATION", "commit as the input arrives, and on SIGTERM"},
                   durability_flag,
                   {"input-format", Kind::choice, "csv|tsv|jsonl|parquet", "if not as detected"},
                   {"delimiter", Kind::text, "CHAR", "between the fields of a CSV file; tab is a tab"},
                   {"no-header", Kind::toggle, "", "the first line is data"},
                   {"skip-lines", Kind::number, "N", "lines above the header"},
                   {"null", Kind::texts, "TEXT", "a field that means null"},
                   {"decimal-mark", Kind::choice, ".|,", "if not as detected"},
                   {"date-order", Kind::choice, "dmy|mdy", "how to read 01/02/2024"},
               });
  return flags;
}

/// The first operand, which need not be a table yet.
inline Result<Table> open_for_ingest(Call& call) {
  return Table::open(call.path(),
                     {.durability = durability_of(call), .allow_missing = true, .resources = call.resources()});
}

/// The operands after the table.
inline std::span<const std::string> input_paths(const Call& call) {
  return std::span(call.operands()).subspan(1);
}

/// All but `schema`.
inline Result<InputOptions> input_options(Call& call) {
  if (std::count(input_paths(call).begin(), input_paths(call).end(), "-") > 1) {
    return call.misuse("standard input can be read only once");
  }
  InputOptions options = {.widen = !call.has("commit-every"),
                          .header = !call.has("no-header"),
                          .skip_lines = call.number("skip-lines"),
                          .nulls = call.texts("null"),
                          .resources = call.resources()};
  const std::pair<const char*, InputFormat> formats[] = {{"csv", InputFormat::csv},
                                                         {"tsv", InputFormat::tsv},
                                                         {"jsonl", InputFormat::jsonl},
                                                         {"parquet", InputFormat::parquet}};
  for (const auto& [name, format] : formats) {
    if (call.text("input-format") == name) options.format = format;
  }
  if (call.has("delimiter")) {
    const std::string delimiter = call.text("delimiter");
    const bool is_tab = delimiter == "tab" || delimiter == "\\t";
    if (!is_tab && (delimiter.size() != 1 || delimiter.find_first_of("\"\r\n") == 0)) {
      return call.misuse("--delimiter takes tab, or one ASCII character that is no quote or line end");
    }
    options.delimiter = is_tab ? '\t' : delimiter[0];
  }
  if (call.has("decimal-mark")) options.decimal_mark = call.text("decimal-mark")[0];
  if (call.has("date-order")) {
    options.date_order = call.text("date-order") == "dmy" ? DateOrder::day_first : DateOrder::month_first;
  }
  return options;
}

/// From `--txn` and `--commit-every`. With the latter, SIGTERM and SIGINT become requests to stop.
inline Result<CommitOptions> commit_options(Call& call) {
  CommitOptions options;
  const auto txn = txn_of(call);
  if (!txn) return call.misuse(txn.error().message());
  options.txn = *txn;
  if (!call.has("commit-every")) return options;
  const std::string every = call.text("commit-every");
  if (const auto rows = detail::parse_int(every)) {
    options.every_rows = static_cast<uint64_t>(std::max<int64_t>(*rows, 0));
  } else if (const auto time = parse_duration(every)) {
    options.every_time = *time;
  }
  if (options.every_rows == 0 && options.every_time <= Duration::zero()) {
    return call.misuse("--commit-every takes a number of rows or a duration, above zero: 1000 or 5s");
  }
  options.stop = call.catch_stop_signals();
  return options;
}

/// `outcome`, with the inputs named in an error about their columns. One about a row has its place already.
template <class T>
Result<T> naming_inputs(const Call& call, Result<T> outcome) {
  if (outcome || outcome.error().code() != Errc::invalid_data) return outcome;
  const std::string& message = outcome.error().message();
  if (!message.starts_with("the input ") && !message.starts_with("column ")) return outcome;
  const std::string names = detail::join(input_paths(call), ", ");
  return outcome.error().at(names == "-" ? "standard input" : names);
}

/// Says why nothing, or not all, was written.
inline void remark_on(Call& call, const WriteReport& written) {
  if (written.stopped) {
    call.remark("stopped on request; the rows read so far are committed");
  } else if (written.commits == 0 && call.has("txn")) {
    call.remark(detail::concat(detail::quote(call.text("txn")), " was committed before; nothing was written"));
  }
}

}  // namespace lakekit::cli
