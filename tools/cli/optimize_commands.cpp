// optimize and index.

#include "cli/call.hpp"
#include "lakekit/api/ops/optimize.hpp"
#include "lakekit/api/query/snapshot.hpp"
#include "lakekit/detail/ops/optimize/curve.hpp"

namespace lakekit::cli {
namespace {

Status run_optimize(Call& call) {
  // A forgotten unit would make a file of every row.
  if (call.size("target-size").value_or(UINT64_MAX) < 1024)
    return call.misuse("--target-size must be 1KiB or more, such as 64MiB");
  if (call.names("zorder").size() > detail::optimizing::max_curve_columns)
    return call.misuse("--zorder takes at most eight columns");
  LAKEKIT_TRY(Table table, call.open_table());
  LAKEKIT_TRY(const OptimizeReport done, optimize(table, {.zorder = call.names("zorder"),
                                                          .target_size = call.size("target-size").value_or(0),
                                                          .where = call.expression("where")}));
  if (done.files_removed == 0) call.remark("nothing to do: the files are in good shape");
  return call.report({{"version", done.version},
                      {"files_removed", done.files_removed},
                      {"files_added", done.files_added},
                      {"bytes_removed", done.bytes_removed},
                      {"bytes_added", done.bytes_added},
                      {"rows", done.rows}});
}

Status run_index(Call& call) {
  LAKEKIT_TRY(const Table table, call.open_table());
  LAKEKIT_TRY(const Snapshot snapshot, table.snapshot());
  LAKEKIT_TRY(const IndexReport report, write_index(snapshot));
  return call.report({{"version", report.version},
                      {"files", report.files},
                      {"index_bytes", report.index_bytes},
                      {"commits", report.commits},
                      {"history_bytes", report.history_bytes}});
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
       },
       run_optimize},
      {"index",
       "TABLE",
       "Write an index with which a table of many files or commits opens at once",
       "lakekit index readings",
       {},
       run_index},
  };
}

}  // namespace lakekit::cli
