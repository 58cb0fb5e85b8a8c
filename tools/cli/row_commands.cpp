// upsert, delete and update.

#include "cli/call.hpp"
#include "cli/column_names.hpp"
#include "cli/ingest_flags.hpp"
#include "lakekit/api/text/input.hpp"
#include "lakekit/table.hpp"

namespace lakekit::cli {
namespace {

Result<UpsertOptions> upsert_options(Call& call) {
  const std::string changelog = call.text("changelog");
  if (changelog == "debezium" && call.has("op-column")) return call.misuse("Debezium events have no --op-column");
  if (changelog != "debezium" && (call.has("source-table") || call.has("sent-as"))) {
    return call.misuse("--source-table and --sent-as are for --changelog debezium");
  }
  UpsertOptions options = {.definition = definition_of(call),
                           .partial = call.has("partial"),
                           .op_column = call.text("op-column"),
                           .merge_schema = call.has("merge-schema")};
  if (changelog == "debezium") options.op_column = "_op";
  return options;
}

/// The column that says I, U or D. AWS DMS leaves it out of the files of a full load, which hold only inserts.
Result<std::string> op_column_of(Call& call, const Schema& input, const std::string& named) {
  if (input.find(named) || (named.empty() && !call.has("changelog"))) return named;
  for (const char* usual : {"op", "_op"}) {
    if (input.find(usual)) return named.empty() ? usual : named;
  }
  if (named.empty())
    return call.misuse("the input has no column 'op'; name the one that says I, U or D with --op-column");
  call.remark(detail::concat("the input has no column ", detail::quote(named),
                             ", so it is a full load: every row is upserted"));
  return "";
}

Result<std::unique_ptr<BatchSource>> open_upsert_input(Call& call, const Table& table, const UpsertOptions& options,
                                                       InputOptions reading) {
  reading.partial = options.partial;
  reading.key = key_columns(call, table);
  std::string ordering = options.definition.ordering;
  if (const auto stored = table.snapshot()) {
    reading.schema = stored->schema();
    if (ordering.empty()) ordering = stored->properties()["lakekit.ordering"];
  } else if (options.definition.key.empty() && stored.error().code() == Errc::not_found) {
    return detail::fail(Errc::not_found, stored.error().message(), "; to create one, name its --key");
  }
  if (call.text("changelog") != "debezium") return open_sources(input_paths(call), reading);
  return open_debezium(input_paths(call), ordering, reading, {call.texts("source-table"), call.pairs("sent-as")});
}

Status run_upsert(Call& call) {
  LAKEKIT_TRY(UpsertOptions options, upsert_options(call));
  LAKEKIT_TRY(InputOptions reading, input_options(call));
  LAKEKIT_TRY(const CommitOptions commits, commit_options(call));
  LAKEKIT_TRY(Table table, open_for_ingest(call));
  LAKEKIT_TRY(const auto input, open_upsert_input(call, table, options, std::move(reading)));
  LAKEKIT_TRY(options.op_column, op_column_of(call, input->schema(), options.op_column));
  ProgressSource rows(*input, call.progress());
  const Schema before = columns_of(table);
  LAKEKIT_TRY(const RowReport changed, naming_inputs(call, upsert(table, rows, options, commits)));
  remark_on(call, {.commits = changed.commits, .stopped = changed.stopped});
  remark_on_names(call, table, before);
  return call.report({{"version", changed.version},
                      {"inserted", changed.inserted},
                      {"updated", changed.updated},
                      {"deleted", changed.deleted},
                      {"ignored", changed.ignored},
                      {"copied", changed.copied},
                      {"files_opened", changed.files_opened},
                      {"commits", changed.commits}});
}

Status report_edit(Call& call, const RowReport& changed, Item rows) {
  return call.report(
      {{"version", changed.version}, rows, {"copied", changed.copied}, {"files_opened", changed.files_opened}});
}

Status run_delete(Call& call) {
  if (call.has("where") == call.has("all")) return call.misuse("give either --where EXPR or --all");
  LAKEKIT_TRY(Table table, call.open_table());
  LAKEKIT_TRY(const RowReport changed, delete_rows(table, call.expression("where")));
  return report_edit(call, changed, {"deleted", changed.deleted});
}

/// `COL = EXPR`, cut at the first `=` that is not in a quoted name.
Result<Assignment> parse_assignment(std::string_view text) {
  bool quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    quoted ^= text[at] == '`';
    if (quoted || text[at] != '=') continue;
    LAKEKIT_TRY(Expr target, Expr::parse(detail::trim(text.substr(0, at))));
    LAKEKIT_TRY(Expr value, Expr::parse(detail::trim(text.substr(at + 1))));
    return Assignment{std::move(target), std::move(value)};
  }
  return detail::fail(Errc::invalid_argument, detail::quote(text), " is not COL = EXPR");
}

Status run_update(Call& call) {
  std::vector<Assignment> set;
  for (const std::string& text : call.texts("set")) {
    const Result<Assignment> assignment = parse_assignment(text);
    if (!assignment) return call.misuse("--set: ", assignment.error().message());
    set.push_back(*assignment);
  }
  if (set.empty()) return call.misuse("say what to change with --set 'COL = EXPR'");
  LAKEKIT_TRY(Table table, call.open_table());
  LAKEKIT_TRY(const RowReport changed, update(table, set, call.expression("where")));
  return report_edit(call, changed, {"updated", changed.updated});
}

}  // namespace

Commands row_commands() {
  return {
      {"upsert", "TABLE INPUT...", "Insert, update and delete rows by key; the table is created if missing",
       "lakekit upsert devices today.csv --key id --ordering seen",
       with_ingest_flags(with_definition({
           {"partial", Kind::toggle, "", "columns that a row leaves out keep their values"},
           {"changelog", Kind::choice, "debezium|flags",
            "the input is change events, which may delete; --ordering may be source.lsn"},
           {"op-column", Kind::text, "COL", "holds I, U or D, and is not stored; op by default"},
           {"source-table", Kind::texts, "NAME", "read only this table's Debezium events; may be a pattern"},
           {"sent-as", Kind::pairs, "COL=HOW", "for Debezium events without schemas: s, ms, us, ns, base64 or text"},
       })),
       run_upsert},
      {"delete",
       "TABLE",
       "Delete the rows that match",
       "lakekit delete readings --where \"day < DATE '2024-01-01'\"",
       {{"where", Kind::expression, "EXPR", "rows where it is false or null stay"},
        {"all", Kind::toggle, "", "every row"}},
       run_delete},
      {"update",
       "TABLE",
       "Change the rows that match",
       "lakekit update readings --set 'celsius = celsius - 0.5' --where \"sensor = 'a7'\"",
       {{"set", Kind::texts, "'COL = EXPR'", "each right side sees the old row; COL may be a.b"},
        {"where", Kind::expression, "EXPR", "every row by default"}},
       run_update},
  };
}

}  // namespace lakekit::cli
