// upsert, merge, delete and update.

#include "cli/call.hpp"
#include "cli/column_names.hpp"
#include "cli/ingest_flags.hpp"
#include "lakekit/api/text/input.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/expr/syntax/phrases.hpp"
#include "lakekit/detail/expr/syntax/rewrite.hpp"
#include "lakekit/table.hpp"

namespace lakekit::cli {
namespace {

constexpr Flag count_only_flag = {"dry-run", Kind::toggle, "", "count the rows, and change nothing"};

Status report(Call& call, const Record& record) {
  if (!call.has("dry-run")) return call.report(record);
  call.remark("a dry run; nothing was changed");
  return call.print(record);
}

Status report_rows(Call& call, const RowReport& changed) {
  return report(call, {{"version", changed.version},
                       {"inserted", changed.inserted},
                       {"updated", changed.updated},
                       {"deleted", changed.deleted},
                       {"ignored", changed.ignored},
                       {"copied", changed.copied},
                       {"files_opened", changed.files_opened},
                       {"commits", changed.commits}});
}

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

/// The columns of `table` that whole rows of `input` leave null.
std::vector<std::string> columns_nulled(const Schema& table, const Schema& input) {
  std::vector<std::string> names;
  for (const Field& field : table.fields()) {
    const bool computed =
        field.metadata.contains(detail::delta::generation_key) || field.metadata.contains(detail::delta::default_key);
    if (!computed && !input.find(field.name)) names.push_back(detail::quote(field.name));
  }
  return names;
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
  if (const auto stored = table.snapshot(); stored && !options.partial && changed.updated != 0) {
    if (const auto names = columns_nulled(stored->schema(), input->schema()); !names.empty()) {
      call.remark(detail::concat("the input lacks ", detail::join(names, ", "),
                                 ", which is now null in the updated rows; --partial keeps stored values"));
    }
  }
  return report_rows(call, changed);
}

Result<MergeOptions> merge_options(Call& call) {
  if (!call.has("on") || !call.has("when")) return call.misuse("give --on EXPR, and at least one --when CLAUSE");
  LAKEKIT_CHECK(call.at_most_one_of({"dry-run", "commit-every"}));
  MergeOptions options = {.on = call.expression("on"), .merge_schema = call.has("merge-schema")};
  for (const std::string& text : call.texts("when")) {
    const Result<MergeClause> clause = MergeClause::parse(text);
    if (!clause) return call.misuse("--when: ", clause.error().message());
    options.when.push_back(*clause);
  }
  return options;
}

/// As in Spark, `*` passes over the input's columns that the table lacks. One that no clause names may be a mistake.
void remark_on_unused(Call& call, const MergeOptions& options, const Schema& table, const Schema& input) {
  std::vector<Expr> expressions = {options.on};
  bool has_star = false;
  for (const MergeClause& clause : options.when) {
    has_star |= clause.action != MergeClause::Action::remove && clause.set.empty();
    expressions.push_back(clause.condition);
    for (const Assignment& assignment : clause.set) expressions.push_back(assignment.value);
  }
  std::vector<bool> named(input.size());
  for (const Expr& expression : expressions) {
    for (const std::vector<std::string>& path : detail::referenced_paths(expression)) {
      for (const std::string& name : path) {
        if (const auto column = input.find(name)) named[*column] = true;
      }
    }
  }
  std::vector<std::string> unused;
  for (size_t column = 0; column < input.size(); ++column) {
    if (!named[column] && !table.find(input[column].name)) unused.push_back(detail::quote(input[column].name));
  }
  if (!has_star || options.merge_schema || unused.empty()) return;
  call.remark(detail::concat("the table lacks ", detail::join(unused, ", "),
                             ", which * left out; --merge-schema adds new columns"));
}

Result<RowReport> preview_unless_committed(Table& table, BatchSource& rows, const MergeOptions& options,
                                           const std::optional<TxnId>& txn) {
  LAKEKIT_TRY(const Snapshot stored, table.snapshot());
  const auto committed = stored.transactions();
  if (!txn || !committed.contains(txn->app) || committed.at(txn->app) < txn->number) {
    return preview_merge(table, rows, options);
  }
  RowReport nothing;
  nothing.version = stored.version();
  return nothing;
}

Status run_merge(Call& call) {
  LAKEKIT_TRY(const MergeOptions options, merge_options(call));
  LAKEKIT_TRY(InputOptions reading, input_options(call));
  LAKEKIT_TRY(const CommitOptions commits, commit_options(call));
  LAKEKIT_TRY(Table table, open_for_ingest(call));
  LAKEKIT_TRY(const Snapshot stored, table.snapshot());
  reading.schema = stored.schema();
  reading.key = key_columns(call, table);
  LAKEKIT_TRY(const auto input, open_sources(input_paths(call), reading));
  ProgressSource rows(*input, call.progress());
  const bool previews = call.has("dry-run");
  LAKEKIT_TRY(const RowReport changed,
              naming_inputs(call, previews ? preview_unless_committed(table, rows, options, commits.txn)
                                           : merge(table, rows, options, commits)));
  if (!previews) remark_on(call, {.commits = changed.commits, .stopped = changed.stopped});
  remark_on_names(call, table, stored.schema());
  remark_on_unused(call, options, stored.schema(), input->schema());
  return report_rows(call, changed);
}

Status report_edit(Call& call, const RowReport& changed, Item rows) {
  return report(
      call, {{"version", changed.version}, rows, {"copied", changed.copied}, {"files_opened", changed.files_opened}});
}

Status run_delete(Call& call) {
  if (call.has("where") == call.has("all")) return call.misuse("give either --where EXPR or --all");
  LAKEKIT_TRY(Table table, call.open_table());
  const Expr where = call.expression("where");
  LAKEKIT_TRY(const RowReport changed, call.has("dry-run") ? preview_delete(table, where) : delete_rows(table, where));
  return report_edit(call, changed, {"deleted", changed.deleted});
}

Result<Assignment> parse_assignment(std::string_view text) {
  const auto name = detail::expr::take_until(text, "=");
  if (!name) return detail::fail(Errc::invalid_argument, detail::quote(text), " is not COL = EXPR");
  LAKEKIT_TRY(Expr target, Expr::parse(*name));
  LAKEKIT_TRY(Expr value, Expr::parse(detail::trim(text)));
  return Assignment{std::move(target), std::move(value)};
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
  const Expr where = call.expression("where");
  LAKEKIT_TRY(const RowReport changed,
              call.has("dry-run") ? preview_update(table, set, where) : update(table, set, where));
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
      {"merge", "TABLE INPUT...", "Update, delete and insert rows on conditions, as SQL's MERGE does",
       "lakekit merge devices today.csv --on 't.id = s.id' --when 'MATCHED AND s.seen > t.seen THEN UPDATE SET *' "
       "--when 'NOT MATCHED THEN INSERT *'",
       with_ingest_flags({
           {"on", Kind::expression, "EXPR", "true of rows that match; the table is t, and the input s"},
           {"when", Kind::texts, "CLAUSE", "what follows WHEN in Spark's MERGE; a row takes the first that applies"},
           count_only_flag,
       }),
       run_merge},
      {"delete",
       "TABLE",
       "Delete the rows that match",
       "lakekit delete readings --where \"day < DATE '2024-01-01'\"",
       {{"where", Kind::expression, "EXPR", "rows where it is false or null stay"},
        {"all", Kind::toggle, "", "every row"},
        count_only_flag},
       run_delete},
      {"update",
       "TABLE",
       "Change the rows that match",
       "lakekit update readings --set 'celsius = celsius - 0.5' --where \"sensor = 'a7'\"",
       {{"set", Kind::texts, "'COL = EXPR'", "each right side sees the old row; COL may be a.b"},
        {"where", Kind::expression, "EXPR", "every row by default"},
        count_only_flag},
       run_update},
  };
}

}  // namespace lakekit::cli
