// index.

#include "cli/call.hpp"
#include "lakekit/log/index/index.hpp"
#include "lakekit/table/table.hpp"

namespace lakekit::cli {
namespace {

Status run_index(Call& call) {
  LAKEKIT_TRY(const Table table, Table::open(call.path(), {.resources = call.resources()}));
  LAKEKIT_TRY(const Snapshot snapshot, table.snapshot());
  LAKEKIT_TRY(const IndexReport report, write_index(snapshot));
  return call.report({{"version", report.version},
                      {"files", report.files},
                      {"index_bytes", report.index_bytes},
                      {"commits", report.commits},
                      {"history_bytes", report.history_bytes}});
}

}  // namespace

Commands index_commands() {
  return {{"index",
           "TABLE",
           "Write an index with which a table of many files or commits opens at once",
           "lakekit index readings",
           {},
           run_index}};
}

}  // namespace lakekit::cli
