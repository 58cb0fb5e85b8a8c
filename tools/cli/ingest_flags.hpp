// The flags that `write` and `upsert` share: how to read the inputs, and how to commit them.
#pragma once

#include <algorithm>

#include "cli/call.hpp"
#include "cli/input_flags.hpp"
#include "cli/table_flags.hpp"
#include "lakekit/api/ops/sources.hpp"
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
               });
  return with_input_flags(std::move(flags));
}

/// The first operand, which need not be a table yet.
inline Result<Table> open_for_ingest(Call& call) {
  return Table::open(call.path(), {.durability = durability_of(call),
                                   .allow_missing = true,
                                   .resources = call.resources(),
                                   .on_health = call.health_remarks()});
}

/// The operands after the table.
inline std::span<const std::string> input_paths(const Call& call) {
  return std::span(call.operands()).subspan(1);
}

/// The columns that `--key` names, or else the table's key.
inline std::vector<std::string> key_columns(const Call& call, const Table& table) {
  const Result<Snapshot> stored = table.snapshot();
  if (call.has("key") || !stored) return call.names("key");
  const std::string names = stored->properties()["lakekit.key"];
  std::vector<std::string> key;
  for (const std::string_view name : detail::split(names, ',')) key.emplace_back(detail::trim(name));
  return key;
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
