// write --journal.

#include "cli/journal_write.hpp"

#include "cli/ingest_flags.hpp"
#include "lakekit/api/table/appender.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/write/row_checks.hpp"

namespace lakekit::cli {
namespace {

/// The appender takes rows in the table's own schema, so that the input converts as it does without a journal.
Result<Appender> open_appender(Call& call, Table& table, const Schema& input, const WriteOptions& options,
                               const CommitOptions& commits) {
  if (const auto stored = table.snapshot(); !stored) {
    // Only an appender knows what it must refuse, and a refusal is to leave no table behind.
    LAKEKIT_CHECK(Appender::open(table.path(), input, options.definition, {.storage = memory_storage()}));
  }
  LAKEKIT_CHECK(table.transact([&](Transaction& transaction) {
    BatchList no_rows(input, {});
    return transaction.write(no_rows, options);
  }));
  LAKEKIT_TRY(const Snapshot stored, table.snapshot());
  AppenderOptions appending = {.storage = table.options().storage,
                               .durability = table.options().durability,
                               .compression = options.compression,
                               .resources = call.resources(),
                               .on_health = [&call](const HealthEvent& event) { call.remark(event.message); }};
  if (call.has("journal-name")) appending.name = call.text("journal-name");
  if (commits.every_time != Duration::zero()) appending.flush_after = commits.every_time;
  if (commits.every_rows != 0) appending.flush_after = Duration::max();
  return Appender::open(table.path(), stored.schema(), {}, appending);
}

/// Appends `rows`, with a flush after each `every` of them, counted from `done`.
Status append_in_steps(Appender& appender, const Batch& rows, uint64_t every, uint64_t& done) {
  for (size_t start = 0; start < rows.rows;) {
    const auto count = static_cast<size_t>(std::min<uint64_t>(rows.rows - start, every - done % every));
    LAKEKIT_TRY(const Batch part, detail::slice(rows, start, count));
    LAKEKIT_CHECK(appender.append(part));
    start += count;
    done += count;
    if (done % every == 0) LAKEKIT_CHECK(appender.flush());
  }
  return {};
}

Result<WriteReport> write_through_journal(Call& call, Table& table, BatchSource& input, const WriteOptions& options,
                                          const CommitOptions& commits) {
  const std::atomic<bool>* stop = call.catch_stop_signals();
  LAKEKIT_TRY(Appender appender, open_appender(call, table, options.schema.value_or(input.schema()), options, commits));
  LAKEKIT_TRY(const Snapshot before, table.refresh());
  LAKEKIT_TRY(const auto checks, detail::writing::RowChecks::make(before));
  LAKEKIT_CHECK(checks.check_columns(input.schema()));

  WriteReport written;
  const auto append_all = [&]() -> Status {
    while (!(written.stopped = *stop)) {
      LAKEKIT_TRY(const Batch* batch, input.next());
      if (!batch) break;
      appender.flush_if_due();
      if (batch->rows == 0) continue;
      LAKEKIT_TRY(const Batch rows, checks.conform(*batch, &input));
      LAKEKIT_CHECK(checks.check(rows, &input));
      LAKEKIT_CHECK(
          append_in_steps(appender, rows, commits.every_rows ? commits.every_rows : UINT64_MAX, written.rows));
    }
    return {};
  };
  // The rows before a bad one are durable already, so they are committed either way.
  const Status appended = append_all();
  const Status flushed = appender.flush();
  LAKEKIT_CHECK(appended);
  LAKEKIT_CHECK(flushed);
  LAKEKIT_TRY(const Snapshot after, table.refresh());
  written.version = after.version();
  written.commits = static_cast<uint64_t>(after.version() - before.version());
  return written;
}

}  // namespace

Status check_journal_flags(Call& call) {
  if (!call.has("journal")) {
    return call.has("journal-name") ? call.misuse("--journal-name needs --journal") : Status();
  }
  if (call.has("mode") && call.text("mode") != "append") return call.misuse("--journal only appends; leave out --mode");
  for (const char* flag : {"replace-where", "txn"}) LAKEKIT_CHECK(call.at_most_one_of({"journal", flag}));
  return {};
}

Status run_journal_write(Call& call, Table& table, InputOptions reading, const WriteOptions& options,
                         const CommitOptions& commits) {
  reading.widen = false;  // rows that are durable cannot be read again as another type
  LAKEKIT_TRY(const auto input, open_sources(input_paths(call), reading));
  ProgressSource rows(*input, call.progress());
  LAKEKIT_TRY(const WriteReport written,
              naming_inputs(call, write_through_journal(call, table, rows, options, commits)));
  remark_on(call, written);
  return call.report({{"version", written.version}, {"rows", written.rows}, {"commits", written.commits}});
}

}  // namespace lakekit::cli
