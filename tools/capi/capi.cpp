// The C API for tables and errors, and for writing Arrow streams.

#include <optional>

#include "capi/calls.hpp"
#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/arrow.hpp"
#include "lakekit/api/ops/rows.hpp"

namespace lakekit::capi {
namespace {

Status open(const char* path, const char* const* options, lakekit_table** table) {
  if (table) *table = nullptr;
  LAKEKIT_CHECK(require(path && table));
  LAKEKIT_TRY(const Arguments given, parse_opening(options, {truth("create")}));
  const Resources resources = cli::resources_of(given);
  Result<Table> delta = Table::open(
      path,
      {.durability = cli::durability_of(given), .allow_missing = is_true(given, "create"), .resources = resources});
  if (!delta) LAKEKIT_CHECK(open_dataset(path, {.resources = resources}));
  *table = new lakekit_table{path, resources, std::move(delta)};
  return {};
}

// What writing and upserting start from.
struct Change {
  std::unique_ptr<BatchSource> rows;
  Table table;
  Arguments given;
  CommitOptions commits;
};

Result<Change> begin_change(const lakekit_table* table, ArrowArrayStream* stream, const char* const* options,
                            std::vector<Flag> flags) {
  LAKEKIT_CHECK(require(stream));
  LAKEKIT_TRY(std::unique_ptr<BatchSource> rows, from_arrow(stream));
  LAKEKIT_CHECK(require(table));
  if (!table->delta) return table->delta.error();
  flags.insert(flags.end(), {truth("merge-schema"), cli::txn_flag});
  LAKEKIT_TRY(Arguments given, parse_options(options, cli::with_definition(std::move(flags))));
  LAKEKIT_TRY(std::optional<TxnId> txn, cli::txn_of(given));
  return Change{std::move(rows), *table->delta, std::move(given), {.txn = std::move(txn)}};
}

Status write(const lakekit_table* table, ArrowArrayStream* rows, const char* const* options, int64_t* version) {
  LAKEKIT_TRY(Change change, begin_change(table, rows, options, {cli::mode_flag, cli::replace_where_flag}));
  LAKEKIT_TRY(const WriteReport written, cli::write_as_given(change.given, change.table, *change.rows,
                                                             {.mode = cli::mode_of(change.given),
                                                              .replace_where = change.given.expression("replace-where"),
                                                              .merge_schema = is_true(change.given, "merge-schema"),
                                                              .definition = cli::definition_of(change.given)},
                                                             change.commits));
  if (version) *version = written.version;
  return {};
}

Status upsert(const lakekit_table* table, ArrowArrayStream* rows, const char* const* options, int64_t* version) {
  LAKEKIT_TRY(Change change,
              begin_change(table, rows, options, {truth("partial"), {"op-column", Kind::text, "COL", ""}}));
  LAKEKIT_TRY(const RowReport changed, lakekit::upsert(change.table, *change.rows,
                                                       {.definition = cli::definition_of(change.given),
                                                        .partial = is_true(change.given, "partial"),
                                                        .op_column = change.given.text("op-column"),
                                                        .merge_schema = is_true(change.given, "merge-schema")},
                                                       change.commits));
  if (version) *version = changed.version;
  return {};
}

}  // namespace
}  // namespace lakekit::capi

namespace capi = lakekit::capi;

const char* lakekit_version() {
  return LAKEKIT_VERSION;
}

lakekit_error* lakekit_open(const char* path, const char* const* options, lakekit_table** table) {
  return capi::to_c(capi::open(path, options, table));
}

void lakekit_close(lakekit_table* table) {
  delete table;
}

lakekit_error* lakekit_write(lakekit_table* table, ArrowArrayStream* rows, const char* const* options,
                             int64_t* version) {
  return capi::to_c(capi::write(table, rows, options, version));
}

lakekit_error* lakekit_upsert(lakekit_table* table, ArrowArrayStream* rows, const char* const* options,
                              int64_t* version) {
  return capi::to_c(capi::upsert(table, rows, options, version));
}

int lakekit_error_code(const lakekit_error* error) {
  return error ? static_cast<int>(error->error.code()) : LAKEKIT_OK;
}

const char* lakekit_error_message(const lakekit_error* error) {
  return error ? error->error.message().c_str() : "";
}

void lakekit_error_free(lakekit_error* error) {
  delete error;
}
