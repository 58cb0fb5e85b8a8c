// The C API. Its options are the command's flags, and are checked by the command's parser.

#include <algorithm>
#include <optional>

#include "cli/arguments.hpp"
#include "cli/table_flags.hpp"
#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/arrow.hpp"
#include "lakekit/api/ops/rows.hpp"
#include "lakekit/api/table/table.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/lakekit.h"

struct lakekit_error {
  lakekit::Error error;
};

struct lakekit_table {
  std::string path;
  lakekit::Resources resources;
  lakekit::Result<lakekit::Table> delta;  // or why it is not one
};

namespace lakekit::capi {
namespace {

using cli::Arguments;
using cli::Flag;
using cli::Kind;

static_assert(static_cast<int>(Errc::outcome_unknown) == LAKEKIT_OUTCOME_UNKNOWN);

lakekit_error* to_c(Status status) {
  return status ? nullptr : new lakekit_error{std::move(status).error()};
}

Status require(bool given) {
  return given ? Status() : detail::fail(Errc::invalid_argument, "a required pointer is NULL");
}

constexpr Flag truth(std::string_view name) {
  return {name, Kind::choice, "true|false", ""};
}

Result<Arguments> parse_options(const char* const* options, std::vector<Flag> flags) {
  std::vector<std::string> words;
  for (; options && *options; ++options) {
    if (std::string_view(*options).find('=') == std::string_view::npos) {
      return detail::fail(Errc::invalid_argument, "the option ", detail::quote(*options), " is not name=value");
    }
    words.push_back(detail::concat("--", *options));
  }
  const std::vector<std::string_view> views(words.begin(), words.end());
  return Arguments::parse({"", "", "", "", std::move(flags), nullptr}, views);
}

Status open(const char* path, const char* const* options, lakekit_table** table) {
  if (table) *table = nullptr;
  LAKEKIT_CHECK(require(path && table));
  LAKEKIT_TRY(const Arguments given, parse_options(options, {cli::threads_flag, cli::memory_limit_flag,
                                                             cli::durability_flag, truth("create")}));
  const Resources resources = cli::resources_of(given);
  Result<Table> delta = Table::open(path, {.durability = cli::durability_of(given),
                                           .allow_missing = given.text("create") == "true",
                                           .resources = resources});
  if (!delta) LAKEKIT_CHECK(open_dataset(path, {.resources = resources}));
  *table = new lakekit_table{path, resources, std::move(delta)};
  return {};
}

Result<std::unique_ptr<Dataset>> dataset_of(const lakekit_table& table, const AsOf& as_of) {
  if (!table.delta) return open_dataset(table.path, {.as_of = as_of, .resources = table.resources});
  LAKEKIT_CHECK(table.delta->refresh());
  LAKEKIT_TRY(Snapshot snapshot, table.delta->snapshot(as_of));
  return std::make_unique<Snapshot>(std::move(snapshot));
}

Status scan(const lakekit_table* table, const char* const* options, ArrowArrayStream* rows) {
  if (rows) *rows = {};
  LAKEKIT_CHECK(require(table && rows));
  LAKEKIT_TRY(const Arguments given, parse_options(options, cli::with_time_travel(cli::with_selection({}))));
  LAKEKIT_TRY(const auto dataset, dataset_of(*table, cli::as_of(given)));
  LAKEKIT_TRY(Scan started, dataset->scan(cli::scan_options(given, table->resources)));
  to_arrow(std::make_unique<Scan>(std::move(started)), rows);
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
  LAKEKIT_TRY(const WriteReport written,
              cli::write_as_given(change.given, change.table, *change.rows,
                                  {.mode = cli::mode_of(change.given),
                                   .replace_where = change.given.expression("replace-where"),
                                   .merge_schema = change.given.text("merge-schema") == "true",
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
                                                        .partial = change.given.text("partial") == "true",
                                                        .op_column = change.given.text("op-column"),
                                                        .merge_schema = change.given.text("merge-schema") == "true"},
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

lakekit_error* lakekit_scan(lakekit_table* table, const char* const* options, ArrowArrayStream* rows) {
  return capi::to_c(capi::scan(table, options, rows));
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
