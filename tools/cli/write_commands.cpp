// write and alter.

#include <algorithm>

#include "cli/call.hpp"
#include "cli/column_names.hpp"
#include "cli/ingest_flags.hpp"
#include "cli/journal_write.hpp"
#include "lakekit/api/ops/alter.hpp"

namespace lakekit::cli {
namespace {

Result<WriteOptions> write_options(Call& call) {
  const std::string mode = call.text("mode");
  if (call.has("replace-where") && call.has("mode") && mode != "overwrite") {
    return call.misuse("--replace-where overwrites; leave out --mode ", mode);
  }
  if (call.has("overwrite-schema") && (mode != "overwrite" || call.has("replace-where"))) {
    return call.misuse("--overwrite-schema needs --mode overwrite, and no --replace-where");
  }
  if (mode == "overwrite-partitions" && call.has("commit-every")) {
    return call.misuse("--mode overwrite-partitions makes one commit; leave out --commit-every");
  }
  WriteOptions options = {.mode = mode_of(call),
                          .replace_where = call.expression("replace-where"),
                          .merge_schema = call.has("merge-schema"),
                          .overwrite_schema = call.has("overwrite-schema"),
                          .schema = call.schema("schema"),
                          .definition = definition_of(call)};
  if (call.has("compression")) {
    LAKEKIT_TRY(options.compression, parse_compression(call.text("compression")));
  }
  return options;
}

Status run_write(Call& call) {
  LAKEKIT_CHECK(check_journal_flags(call));
  LAKEKIT_TRY(const WriteOptions options, write_options(call));
  LAKEKIT_TRY(InputOptions reading, input_options(call));
  LAKEKIT_TRY(const CommitOptions commits, commit_options(call));
  LAKEKIT_TRY(Table table, open_for_ingest(call));
  reading.schema = options.schema;
  if (const auto stored = table.snapshot(); stored && !options.schema && !options.overwrite_schema) {
    reading.schema = stored->schema();
  }
  if (!options.schema) reading.key = key_columns(call, table);
  if (call.has("journal")) return run_journal_write(call, table, std::move(reading), options, commits);
  LAKEKIT_TRY(const auto input, open_sources(input_paths(call), reading));
  ProgressSource rows(*input, call.progress());
  const Schema before = columns_of(table);
  LAKEKIT_TRY(const WriteReport written, naming_inputs(call, write_as_given(call, table, rows, options, commits)));
  remark_on(call, written);
  remark_on_names(call, table, before);
  return call.report({{"version", written.version}, {"rows", written.rows}, {"commits", written.commits}});
}

Result<std::vector<Field>> columns_given(Call& call, std::string_view flag) {
  std::vector<Field> fields;
  for (const std::string& text : call.texts(flag)) {
    // A schema has no dotted names, so `a.b int` is read as if the name were quoted.
    const std::string_view column = detail::trim(text);
    const std::string_view name = column.substr(0, column.find_first_of(" :`"));
    const bool dotted = name.find('.') != std::string_view::npos;
    const auto columns = Schema::parse(dotted ? detail::concat('`', name, '`', column.substr(name.size())) : text);
    if (!columns) return call.misuse("--", flag, ": ", columns.error().message());
    fields.insert(fields.end(), columns->fields().begin(), columns->fields().end());
  }
  return fields;
}

Result<Alteration> alteration_of(Call& call) {
  Alteration alteration = {.drop_constraints = call.texts("drop-constraint"),
                           .drop_columns = call.names("drop-column"),
                           .rename_columns = call.pairs("rename-column"),
                           .unset_properties = call.texts("unset-property"),
                           .set_properties = call.pairs("property"),
                           .add_constraints = call.pairs("add-constraint")};
  for (auto& [old_name, new_name] : alteration.rename_columns) {
    new_name = std::string(detail::trim(new_name));
    if (new_name.empty()) return call.misuse("--rename-column: ", detail::quote(old_name), " needs a new name");
  }
  for (const auto& [name, rule] : alteration.add_constraints) {
    if (const Result<Expr> parsed = Expr::parse(rule); !parsed)
      return call.misuse("--add-constraint: ", parsed.error().message());
  }
  LAKEKIT_TRY(alteration.add_columns, columns_given(call, "add-column"));
  return alteration;
}

const std::vector<Flag> alter_flags = {
    {"add-column", Kind::texts, "'c int'", "a new column, null in old rows; 'a.b int' adds a field to a struct"},
    {"rename-column", Kind::pairs, "OLD=NEW", "switches column mapping on"},
    {"drop-column", Kind::names, "c", "switches column mapping on"},
    {"change-column", Kind::texts, "'c double'",
     "another type; rewrites the files, unless the table has type widening"},
    {"property", Kind::pairs, "K=V", "set a table property"},
    {"unset-property", Kind::texts, "K", "remove a table property"},
    {"add-constraint", Kind::pairs, "NAME=EXPR", "SQL that must be true of every row, old and new"},
    {"drop-constraint", Kind::texts, "NAME", "remove a constraint"},
};

Status run_alter(Call& call) {
  if (std::none_of(alter_flags.begin(), alter_flags.end(), [&](const Flag& flag) { return call.has(flag.name); })) {
    return call.misuse("say what to change, as with --add-column or --property");
  }
  LAKEKIT_TRY(const Alteration alteration, alteration_of(call));
  LAKEKIT_TRY(const std::vector<Field> types, columns_given(call, "change-column"));
  LAKEKIT_TRY(Table table, call.open_table());
  LAKEKIT_TRY(const Snapshot before, table.snapshot());
  LAKEKIT_TRY(const Version version, table.transact([&](Transaction& transaction) -> Status {
    LAKEKIT_CHECK(alter(transaction, alteration));
    return change_columns(transaction, types);
  }));
  LAKEKIT_TRY(const Snapshot after, table.snapshot());
  if (!maps_columns(before) && maps_columns(after)) {
    call.remark("column mapping is on now; older engines cannot read this table or write to it");
  }
  remark_on_names(call, table, before.schema());
  return call.report({{"version", version}, {"schema", after.schema().to_string()}});
}

}  // namespace

Commands write_commands() {
  return {
      {"write", "TABLE INPUT...", "Load files, folders or tables into a table, which is created if missing",
       "lakekit write readings june.csv july.csv --partition-by day",
       with_ingest_flags(with_definition({
           mode_flag,
           replace_where_flag,
           {"schema", Kind::schema, "'id long not null, ...'", "the columns, if not as inferred"},
           {"overwrite-schema", Kind::toggle, "", "with --mode overwrite, replace the schema and partitioning too"},
           {"compression", Kind::choice, "zstd|snappy|none", "zstd by default"},
           {"journal", Kind::toggle, "", "make rows durable as they arrive, and commit them later"},
           {"journal-name", Kind::text, "NAME", "for each of several writers with --journal, its own"},
       })),
       run_write},
      {"alter", "TABLE", "Add, rename, retype or drop columns, and set properties and constraints",
       "lakekit alter readings --add-column 'humidity float' --add-constraint 'sane=celsius > -100'", alter_flags,
       run_alter},
  };
}

}  // namespace lakekit::cli
