// checkpoint, vacuum, upkeep, restore, savepoint and repair.

#include "cli/call.hpp"
#include "cli/table_flags.hpp"
#include "cli/verify_command.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/table.hpp"

namespace lakekit::cli {
namespace {

constexpr Flag dry_run_flag = {"dry-run", Kind::toggle, "", "say what would be done, and change nothing"};

void append_faults(BatchBuilder& builder, const std::vector<Fault>& faults, const char* status) {
  for (const Fault& fault : faults) {
    const Value row[] = {status, fault.problem, fault.remedy};
    builder.append_row(row);
  }
}

BatchBuilder fault_rows() {
  return BatchBuilder({{"status", TypeId::string}, {"problem", TypeId::string}, {"remedy", TypeId::string}});
}

Status run_checkpoint(Call& call) {
  LAKEKIT_TRY(Table table, call.open_table());
  LAKEKIT_TRY(const CheckpointReport done, checkpoint(table));
  return call.report({{"version", done.version}, {"log_files_deleted", done.log_files_deleted}});
}

Status run_vacuum(Call& call) {
  LAKEKIT_TRY(Table table, call.open_table());
  VacuumOptions options = {
      .retain = call.duration("retain"), .force = call.has("force"), .dry_run = call.has("dry-run")};
  options.grace = call.duration("grace").value_or(options.grace);
  LAKEKIT_TRY(const VacuumReport done, vacuum(table, options));
  if (!options.dry_run) return call.report({{"files_deleted", done.files.size()}, {"bytes_deleted", done.bytes}});
  call.remark(detail::concat("would delete ", done.files.size(), " files, ", format_size(done.bytes)));
  BatchBuilder builder({{"path", TypeId::string}});
  for (const std::string& path : done.files) builder.column(0).append_bytes(path);
  return call.print(builder);
}

Status run_policy(Call& call) {
  LAKEKIT_TRY(Table table, call.open_table());
  LAKEKIT_TRY(const UpkeepReport done, run_upkeep(table, {.dry_run = call.has("dry-run")}));
  if (!done.has_policy) call.remark("the table has no policy; set one with `alter --property lakekit.upkeep=true`");
  if (done.clock_jumped) call.remark("the clock has jumped ahead, so ages count from the jump");
  const Record record = {{"version", done.version},
                         {"checkpointed", done.checkpointed},
                         {"files_dropped", done.files_dropped},
                         {"rows_dropped", done.rows_dropped},
                         {"unshipped_commits_dropped", done.unshipped_commits_dropped},
                         {"files_compacted", done.files_compacted},
                         {"files_deleted", done.files_deleted},
                         {"bytes_deleted", done.bytes_deleted},
                         {"folder_bytes", done.folder_bytes},
                         {"clock_jumped", done.clock_jumped}};
  return call.has("dry-run") ? call.print(record) : call.report(record);
}

Status run_restore(Call& call) {
  LAKEKIT_CHECK(call.at_most_one_of({"version", "timestamp", "savepoint"}));
  if (!call.has("version") && !call.has("timestamp") && !call.has("savepoint")) {
    return call.misuse("give --version, --timestamp or --savepoint");
  }
  LAKEKIT_TRY(Table table, call.open_table());
  LAKEKIT_TRY(const RestoreReport done, restore(table, as_of(call)));
  return call.report({{"version", done.version},
                      {"restored_version", done.restored_version},
                      {"files_restored", done.files_restored},
                      {"files_removed", done.files_removed}});
}

Status list_savepoints(Call& call, const Table& table) {
  LAKEKIT_TRY(const Snapshot snapshot, table.snapshot());
  BatchBuilder builder({{"name", TypeId::string}, {"version", TypeId::int64}});
  for (const auto& [name, version] : savepoints(snapshot)) {
    const Value row[] = {name, version};
    builder.append_row(row);
  }
  return call.print(builder);
}

Status run_savepoint(Call& call) {
  LAKEKIT_CHECK(call.at_most_one_of({"version", "drop"}));
  const bool named = call.operands().size() > 1;
  if (!named && (call.has("version") || call.has("drop"))) return call.misuse("give the savepoint's NAME");
  LAKEKIT_TRY(Table table, call.open_table());
  if (!named) return list_savepoints(call, table);
  const std::string& name = call.operands()[1];
  LAKEKIT_TRY(const Version version,
              call.has("drop") ? drop_savepoint(table, name) : create_savepoint(table, name, call.number("version")));
  return call.report({{"name", name}, {"version", version}});
}

Status run_repair(Call& call) {
  const RepairOptions options = {.dry_run = call.has("dry-run"), .resources = call.resources()};
  LAKEKIT_TRY(const RepairReport done, repair(call.path(), options));
  if (done.mended.empty() && done.left.empty()) return call.report({{"status", "ok"}, {"version", done.version}});
  BatchBuilder builder = fault_rows();
  append_faults(builder, done.mended, options.dry_run ? "would mend" : "mended");
  append_faults(builder, done.left, "left");
  LAKEKIT_CHECK(call.print(builder));
  return done.left.empty() ? Status() : first_fault(done.left);
}

}  // namespace

Commands upkeep_commands() {
  return {
      {"checkpoint",
       "TABLE",
       "Write a checkpoint, and delete the log files that have expired",
       "lakekit checkpoint readings",
       {},
       run_checkpoint},
      {"vacuum",
       "TABLE",
       "Delete the data files that no retained version needs",
       "lakekit vacuum readings --retain 14d --dry-run",
       {{"retain", Kind::duration, "DURATION",
         "keep what was current within this time (default: the table's, else 7d)"},
        {"force", Kind::toggle, "", "allow a --retain below the table's"},
        {"grace", Kind::duration, "DURATION", "keep a file that no commit names at least this long (default 1h)"},
        dry_run_flag},
       run_vacuum},
      {"upkeep",
       "TABLE",
       "Run the table's upkeep policy once",
       "lakekit upkeep readings --dry-run",
       {dry_run_flag},
       run_policy},
      {"restore",
       "TABLE",
       "Commit an earlier version's rows, schema and properties as a new version",
       "lakekit restore readings --savepoint before-import",
       {{"version", Kind::number, "N", "to this version"},
        {"timestamp", Kind::timestamp, "T", "to the version at this time"},
        {"savepoint", Kind::text, "NAME", "to this savepoint"}},
       run_restore},
      {"savepoint",
       "TABLE [NAME]",
       "Name a version so that vacuum spares it; without a name, list them",
       "lakekit savepoint readings before-import",
       {{"version", Kind::number, "N", "this version (default: the newest)"},
        {"drop", Kind::toggle, "", "let go of the savepoint"}},
       run_savepoint},
      verify_command(),
      {"repair",
       "TABLE",
       "Set torn commits aside, and take missing or damaged files out of the table",
       "lakekit repair readings --dry-run",
       {dry_run_flag},
       run_repair},
  };
}

}  // namespace lakekit::cli
