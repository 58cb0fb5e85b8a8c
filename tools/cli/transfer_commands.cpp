// sync, convert and manifest.

#include "cli/call.hpp"
#include "cli/column_names.hpp"
#include "lakekit/table.hpp"

namespace lakekit::cli {
namespace {

using detail::concat;

bool targets_hudi(const Call& call) {
  return call.text("target-format") == "hudi";
}

HudiSyncOptions hudi_options(const Call& call) {
  HudiSyncOptions options;
  const int64_t commits = call.number("keep-commits").value_or(options.keep_commits);
  options.keep_commits = static_cast<uint32_t>(std::min<int64_t>(commits, UINT32_MAX));
  options.target_file_size = call.size("target-size").value_or(options.target_file_size);
  return options;
}

Status print_backlog(Call& call, const Table& source, const SyncOptions& options) {
  const auto measure = targets_hudi(call) ? hudi_sync_backlog : sync_backlog;
  LAKEKIT_TRY(const SyncBacklog backlog, measure(source, call.operands()[1], options));
  if (!backlog.target_reached) call.remark("the target cannot be reached, so this is the source's own record");
  return call.print(Record{
      {"source_version", backlog.source_version},
      {"shipped_version", backlog.shipped_version ? Value(*backlog.shipped_version) : Value::null(TypeId::int64)},
      {"pending_commits", backlog.commits},
      {"pending_files", backlog.files},
      {"pending_bytes", backlog.bytes},
      {"oldest_pending", backlog.oldest ? Value(*backlog.oldest) : Value::null(TypeId::timestamp)},
      {"target_reached", backlog.target_reached},
  });
}

Status ship(Call& call, Table& source, SyncOptions options) {
  uint64_t reported_lost = 0;
  options.on_commit = [&](const SyncReport& totals) {
    if (totals.lost_commits > reported_lost) {
      call.remark(concat("rows of ", totals.lost_commits - reported_lost,
                         " commits were gone from the source before they could be shipped"));
    }
    reported_lost = totals.lost_commits;
    if (options.follow) call.remark(concat("shipped up to version ", totals.source_version));
  };
  options.on_retry = [&](const Error& error) { call.remark(concat(error.message(), "; trying again")); };
  if (options.follow) options.stop = call.catch_stop_signals();
  const std::string_view target = call.operands()[1];
  LAKEKIT_TRY(const SyncReport done, targets_hudi(call) ? sync_to_hudi(source, target, options, hudi_options(call))
                                                        : sync(source, target, options));
  return call.report({{"source_version", done.source_version},
                      {"target_version", done.target_version},
                      {"commits", done.commits},
                      {"files_sent", done.files},
                      {"bytes_sent", done.bytes},
                      {"skipped_commits", done.skipped_commits},
                      {"lost_commits", done.lost_commits}});
}

Status run_sync(Call& call) {
  LAKEKIT_CHECK(call.at_most_one_of({"follow", "status", "forget"}));
  const bool mirror = call.text("mode") == "mirror";
  if (call.has("reset") && !mirror) return call.misuse("--reset needs --mode mirror");
  if (call.has("skip-changes") && mirror) return call.misuse("--skip-changes is for --mode append");
  if (call.size("bandwidth") == 0u) return call.misuse("--bandwidth must be above zero");
  if (!targets_hudi(call) && (call.has("keep-commits") || call.has("target-size"))) {
    return call.misuse("--keep-commits and --target-size are for --target-format hudi");
  }
  if (call.number("keep-commits") == 0 || call.size("target-size") == 0u) {
    return call.misuse("--keep-commits and --target-size must be above zero");
  }
  const SyncOptions options = {.mode = mirror ? SyncMode::mirror : SyncMode::append,
                               .bandwidth = call.size("bandwidth").value_or(0),
                               .name = call.text("name"),
                               .skip_changes = call.has("skip-changes"),
                               .reset = call.has("reset"),
                               .read_only_source = call.has("read-only-source"),
                               .follow = call.has("follow")};
  LAKEKIT_TRY(Table source, call.open_table());
  if (call.has("status")) return print_backlog(call, source, options);
  if (call.has("forget")) return forget_sync_target(source, call.operands()[1]);
  return ship(call, source, options);
}

Status run_convert(Call& call) {
  LAKEKIT_TRY(const ConvertReport done,
              convert(call.path(), {.partition_by = call.schema("partition-by").value_or(Schema()),
                                    .output = call.text("output"),
                                    .properties = call.pairs("property"),
                                    .resources = call.resources()}));
  for (const std::string& remark : done.remarks) call.remark(remark);
  const std::string output = call.has("output") ? call.text("output") : std::string(call.path());
  if (const auto table = Table::open(output, {.resources = call.resources()})) remark_on_names(call, *table, {});
  return call.report(
      {{"version", 0}, {"files", done.files}, {"rows", done.rows}, {"rows_rewritten", done.rows_rewritten}});
}

Status run_manifest(Call& call) {
  LAKEKIT_TRY(const Table table, call.open_table());
  LAKEKIT_TRY(const ManifestReport done, write_manifest(table));
  return call.report({{"version", done.version}, {"partitions", done.partitions}, {"files", done.files}});
}

}  // namespace

Commands transfer_commands() {
  return {
      {"sync",
       "SOURCE_TABLE TARGET_TABLE",
       "Ship a table's new commits to another table, exactly once",
       "lakekit sync readings s3://lake/readings --follow --bandwidth 64KiB",
       {
           {"mode", Kind::choice, "append|mirror",
            "append (default) ships new rows for good; mirror follows every change"},
           {"follow", Kind::toggle, "", "keep shipping, and wait out outages, until SIGTERM or SIGINT"},
           {"bandwidth", Kind::size, "SIZE", "send at most this much a second"},
           {"status", Kind::toggle, "", "print the backlog, and change nothing"},
           {"name", Kind::text, "NAME", "tells this source from clones of it"},
           {"skip-changes", Kind::toggle, "", "in append mode, pass over commits that change rows or are gone"},
           {"reset", Kind::toggle, "", "in mirror mode, overwrite a target that has diverged"},
           {"read-only-source", Kind::toggle, "",
            "commit nothing to the source, which then keeps nothing for the target"},
           {"forget", Kind::toggle, "", "stop keeping unshipped data for this target"},
           {"target-format", Kind::choice, "delta|hudi", "the target is a Delta table (default) or a Hudi table"},
           {"keep-commits", Kind::number, "N", "a Hudi target keeps at least this many commits (default 20)"},
           {"target-size", Kind::size, "SIZE", "a Hudi target's files grow to about this size (default 120MiB)"},
       },
       run_sync},
      {"convert",
       "DIR",
       "Make a Delta table of a folder of Parquet files or of a Hudi table",
       "lakekit convert exports --partition-by 'day date'",
       {
           {"partition-by", Kind::schema, "SCHEMA", "the columns in name=value folders, with their types"},
           {"output", Kind::text, "TABLE", "make the table there, with copies of the files, and not in place"},
           {"property", Kind::pairs, "K=V", "a property of the new table"},
       },
       run_convert},
      {"manifest",
       "TABLE",
       "Write the symlink manifest that Hive and Presto read",
       "lakekit manifest s3://lake/readings",
       {},
       run_manifest},
  };
}

}  // namespace lakekit::cli
