// Delta tables, one feature each.

#include "conformance/edge_values.hpp"
#include "conformance/model_table.hpp"

namespace lakekit::conformance {
namespace {

using detail::concat;

constexpr std::string_view two_columns = "id long, name string";

// Three commits: two files, and then the first is replaced.
ModelTable& fill(ModelTable& table, Properties properties = {}) {
  table.define(two_columns, {}, std::move(properties)).add("a.parquet", R"([1, "one"], [2, null])").commit();
  table.add("b.parquet", R"([3, "three"])").commit();
  return table.remove("a.parquet").add("c.parquet", R"([1, "uno"])").commit();
}

void add_table_types(Suite& suite) {
  for (const EdgeValues& edge : edge_values) {
    if (!edge.in_delta) continue;
    ModelTable table(suite, concat("type-", edge.name), "types", concat("Edge values of ", edge.type));
    table.define(concat("value ", edge.type)).add("a.parquet", edge.values).commit().expect_rows();
  }
  ModelTable zoneless(suite, "type-timestamp-ntz", "types", "Timestamps without a zone");
  zoneless.protocol(3, 7, {"timestampNtz"}).define("value timestamp_ntz");
  zoneless.add("a.parquet", R"("2024-03-31T02:30:00.000000", null)").commit().expect_rows();

  ModelTable int96(suite, "type-int96", "types", "Timestamps stored as INT96, as Spark writes them");
  int96.define("value timestamp")
      .add("a.parquet", R"("1969-12-31T23:59:59.999999Z", null)", {.options = {.int96_timestamps = true}});
  int96.commit().expect_rows();

  ModelTable variant(suite, "variant", "variant", "Variants that are not shredded");
  variant.protocol(3, 7, {"variantType"})
      .define("value variant")
      .add("a.parquet", variant_values)
      .commit()
      .expect_rows();

  ModelTable widened(suite, "type-widening", "type-widening", "Old files hold narrower types than the schema");
  const Properties widening = {{"delta.enableTypeWidening", "true"}};
  widened.protocol(3, 7, {"typeWidening"}).define("a int, b float", {}, widening);
  widened.add("a.parquet", "[-2147483648, 1.5]").commit();
  widened.define("a long, b double", {}, widening).add("b.parquet", "[2147483648, 0.1]").commit().expect_rows();
}

void add_log(Suite& suite) {
  ModelTable travel(suite, "time-travel", "log", "Appends and an overwrite");
  fill(travel).expect_rows();

  ModelTable empty(suite, "no-files", "log", "A schema and no files");
  empty.define(two_columns).commit().expect_rows();

  ModelTable again(suite, "added-again", "log", "A file that is removed and then added again is live");
  again.define("id long").add("a.parquet", "1").commit().remove("a.parquet").commit();
  again.add("a.parquet", "1").commit().expect_rows();

  ModelTable evolved(suite, "added-column", "log", "Files older than a column read it as null");
  evolved.define("id long").add("a.parquet", "1").commit();
  evolved.define(two_columns).add("b.parquet", R"([2, "two"])").commit().expect_rows();
  evolved.expect_where("name IS NULL", "[1, null]");

  ModelTable unknown(suite, "unknown-fields", "log", "Unknown actions and fields are ignored");
  unknown.define("id long").add("a.parquet", "1").action(R"({"futureAction":{"path":"a.parquet"}})");
  unknown.action(R"({"txn":{"appId":"app","version":5,"futureField":[1,{"a":null}]}})").commit().expect_rows();

  ModelTable stray(suite, "stray-file", "log", "A file that no commit names is not part of the table");
  stray.define("id long").add("a.parquet", "1").commit();
  stray.file("stray.parquet") = stray.file("a.parquet");
  stray.expect_rows();

  ModelTable writer(suite, "unknown-writer-feature", "log", "An unknown writer feature does not stop a reader");
  writer.protocol(1, 7, {"futureWriterFeature"}).define("id long").add("a.parquet", "1").commit().expect_rows();

  ModelTable stamped(suite, "in-commit-timestamps", "log", "Commits carry their own time");
  fill(stamped.protocol(1, 7, {"inCommitTimestamp"}), {{"delta.enableInCommitTimestamps", "true"}}).expect_rows();
}

void add_change_feed(Suite& suite) {
  const Properties feed = {{"delta.enableChangeDataFeed", "true"}};
  ModelTable files(suite, "changes-from-files", "change-feed",
                   "Without change files, adds and removes are the changes");
  fill(files.protocol(1, 4), feed)
      .remove("b.parquet", false)
      .add("d.parquet", R"([3, "three"])", {.data_change = false});
  files.commit().expect_changes(0, 1, R"([1, "one", "insert", 0], [2, null, "insert", 0], [3, "three", "insert", 1])");
  files.expect_changes(2, 3, R"([1, "one", "delete", 2], [2, null, "delete", 2], [1, "uno", "insert", 2])");

  ModelTable recorded(suite, "changes-recorded", "change-feed",
                      "Change files replace the adds and removes of a commit");
  recorded.protocol(1, 4).define(two_columns, {}, feed).add("a.parquet", R"([1, "one"], [2, null])").commit();
  recorded.remove("a.parquet").add("b.parquet", R"([1, "one"], [2, "two"])");
  recorded.record_changes("c.parquet", R"([2, null, "update_preimage"], [2, "two", "update_postimage"])").commit();
  recorded.expect_changes(1, 1, R"([2, null, "update_preimage", 1], [2, "two", "update_postimage", 1])");

  ModelTable vectors(suite, "changes-by-vector", "change-feed", "Only the rows that a new vector adds are deleted");
  Properties both = feed;
  both["delta.enableDeletionVectors"] = "true";
  vectors.protocol(3, 7, {"deletionVectors"}, {"changeDataFeed"})
      .define("id long", {}, both)
      .add("a.parquet", "1, 2, 3");
  vectors.commit().delete_rows("a.parquet", {0}, false).commit().delete_rows("a.parquet", {2}, true).commit();
  vectors.expect_changes(1, 2, R"([1, "delete", 1], [3, "delete", 2])");

  ModelTable partitioned(suite, "changes-partitioned", "change-feed", "Changed rows have their partition values");
  partitioned.protocol(1, 4).define("id long, p int", {"p"}, feed);
  partitioned.add("a.parquet", "[1, 7]", {.partition_values = R"({"p":"7"})"}).commit().remove("a.parquet").commit();
  partitioned.expect_changes(0, 1, R"([1, 7, "insert", 0], [1, 7, "delete", 1])");
}

void add_partitions(Suite& suite) {
  const auto in = [](std::string_view value) { return FileShape{.partition_values = concat(R"({"p":)", value, '}')}; };

  ModelTable escaped(suite, "partition-escapes", "partitions", "A path is decoded once, and + is not a space");
  escaped.define("id long, p string", {"p"}).add("p=a%2Fb%25/a.parquet", R"([1, "a/b%"])", in(R"("a/b%")"));
  escaped.add("p=c+d e/b.parquet", R"([2, "c+d e"])",
              {.partition_values = R"({"p":"c+d e"})", .log_path = "p=c+d%20e/b.parquet"});
  escaped.commit().expect_rows();

  ModelTable nulls(suite, "partition-nulls", "partitions", "Null and the empty string both read as null");
  nulls.define("id long, p string", {"p"}).add("p=__HIVE_DEFAULT_PARTITION__/a.parquet", "[1, null]", in("null"));
  nulls.add("p=/b.parquet", "[2, null]", in(R"("")")).commit().expect_rows();

  ModelTable folders(suite, "partition-from-log", "partitions", "Values come from the log, and compare by type");
  folders.define("p int, id long", {"p"}).add("p=1/a.parquet", "[10, 1]", in(R"("10")"));
  folders.add("elsewhere/b.parquet", "[9, 2]", in(R"("9")")).commit().expect_rows();
  folders.expect_where("p > 9", "[10, 1]");

  ModelTable times(suite, "partition-timestamps", "partitions", "Both spellings of a timestamp");
  times.define("id long, p timestamp", {"p"});
  times.add("a.parquet", R"([1, "2024-01-31T08:15:00.000000Z"])", in(R"("2024-01-31 08:15:00")"));
  times.add("b.parquet", R"([2, "2024-01-31T08:15:00.250000Z"])", in(R"("2024-01-31T08:15:00.250000Z")"));
  times.commit().expect_rows();

  ModelTable typed(suite, "partition-types", "partitions", "Boolean, date, decimal and double partition values");
  typed.define("id long, a boolean, b date, c decimal(9,2), d double", {"a", "b", "c", "d"});
  typed.add("a.parquet", R"([1, true, "1969-12-31", "-0.50", 1e21])",
            {.partition_values = R"({"a":"true","b":"1969-12-31","c":"-0.50","d":"1.0E21"})"});
  typed.commit().expect_rows();
}

// Each has statistics that are valid, and that tempt a reader to skip the file with the match.
void add_skipping(Suite& suite) {
  const auto add = [&suite](std::string_view name, std::string description, std::string_view type,
                            std::string_view other, std::string_view match, std::string_view bounds,
                            const std::string& where) {
    ModelTable table(suite, concat("skipping-", name), "skipping", std::move(description));
    table.define(concat("x ", type));
    table.add("a.parquet", concat(other, ',', match), {.stats = concat(R"({"numRecords":2)", bounds, '}')});
    table.commit().expect_rows();
    table.expect_where(where, match);
  };
  const auto bounds = [](std::string_view min, std::string_view max) {
    return concat(R"(,"minValues":{"x":)", min, R"(},"maxValues":{"x":)", max, R"(},"nullCount":{"x":0})");
  };
  add("no-bounds", "Missing bounds mean unknown", "long", "1", "7", "", "x = 7");
  add("no-null-count", "A missing null count means unknown", "long", "1", "null",
      R"(,"minValues":{"x":1},"maxValues":{"x":1})", "x IS NULL");
  add("timestamp", "A timestamp's maximum is cut to milliseconds", "timestamp", R"("2024-01-31T00:00:00.000000Z")",
      R"("2024-01-31T00:00:00.456789Z")", bounds(R"("2024-01-31T00:00:00.000Z")", R"("2024-01-31T00:00:00.456Z")"),
      "x > TIMESTAMP '2024-01-31 00:00:00.456500'");
  add("nan", "Bounds leave NaN out, and it is the greatest value", "double", "1.0", R"("NaN")", bounds("1.0", "1.0"),
      "x > 5");
  add("long", "A bound that a double cannot hold", "long", "1", "9007199254740993", bounds("1", "9007199254740993"),
      "x > 9007199254740992");
}

void add_checkpoints(Suite& suite) {
  const auto checkpointed = [&suite](std::string_view name, std::string description, CheckpointForm form) {
    ModelTable table(suite, concat("checkpoint-", name), "checkpoints", std::move(description));
    if (form == CheckpointForm::v2_with_sidecar) table.protocol(3, 7, {"v2Checkpoint"});
    fill(table).checkpoint(form).clean_log().remove("b.parquet").add("d.parquet", R"([4, "four"])").commit();
    return table;
  };
  checkpointed("classic", "The commits before the checkpoint are gone", CheckpointForm::classic).expect_rows();
  checkpointed("multi-part", "A checkpoint in two parts", CheckpointForm::multi_part).expect_rows();
  checkpointed("v2", "A V2 checkpoint with its files in a sidecar", CheckpointForm::v2_with_sidecar).expect_rows();
  checkpointed("no-hint", "_last_checkpoint is missing", CheckpointForm::classic)
      .erase("_delta_log/_last_checkpoint")
      .expect_rows();

  ModelTable stale = checkpointed("stale-hint", "_last_checkpoint names one that is gone", CheckpointForm::classic);
  stale.file("_delta_log/_last_checkpoint") = R"({"version":1,"size":4})";
  stale.expect_rows();

  ModelTable partial(suite, "checkpoint-incomplete", "checkpoints", "A checkpoint that lacks a part is ignored");
  fill(partial).checkpoint(CheckpointForm::multi_part).erase("_delta_log/_last_checkpoint");
  partial.erase(log_file(2, ".checkpoint.0000000001.0000000002.parquet")).expect_rows();
}

ModelTable with_vectors(Suite& suite, std::string_view name, std::string_view feature, std::string description) {
  std::string rows = "0";
  for (int row = 1; row < 300; ++row) rows += concat(',', row);
  ModelTable table(suite, name, feature, std::move(description));
  table.protocol(3, 7, {"deletionVectors"}).define("id long", {}, {{"delta.enableDeletionVectors", "true"}});
  table.add("a.parquet", rows, {.options = {.row_group_rows = 100}}).commit();
  return table;
}

void add_deletion_vectors(Suite& suite) {
  const auto table = [&suite](std::string_view name, std::string description) {
    return with_vectors(suite, concat("vector-", name), "deletion-vectors", std::move(description));
  };
  table("inline", "A deletion vector in the log").delete_rows("a.parquet", {0, 7, 299}, true).commit().expect_rows();

  ModelTable twice = table("replaced", "A second vector replaces the first; positions count from the file's start");
  twice.delete_rows("a.parquet", {3}, false).commit().delete_rows("a.parquet", {251}, false).commit().expect_rows();
  twice.expect_where("id BETWEEN 250 AND 252", "250, 252");

  ModelTable kept = table("in-checkpoint", "A checkpoint carries the vector");
  kept.delete_rows("a.parquet", {1, 2, 3, 4, 5, 6}, false).commit().checkpoint(CheckpointForm::classic);
  kept.clean_log().expect_rows();
}

void add_column_mapping(Suite& suite) {
  for (const std::string mode : {"name", "id"}) {
    const Properties mapped = {{"delta.columnMapping.mode", mode}};
    ModelTable table(suite, "mapping-by-" + mode, "column-mapping",
                     "A rename, then a drop, then a new column with the dropped one's name");
    table.protocol(2, 5).define("id long, name string, p int", {"p"}, mapped);
    table.add("a.parquet", R"([1, "one", 7])", {.partition_values = R"({"col-3":"7"})"}).commit();
    table.rename("id", "key").define("key long, p int", {"p"}, mapped).commit();
    table.define("key long, p int, name string", {"p"}, mapped);
    table.add("b.parquet", R"([2, 8, "two"])", {.partition_values = R"({"col-3":"8"})"}).commit().expect_rows();
  }
}

void add_invalid_tables(Suite& suite) {
  const auto filled = [&suite](std::string_view name, std::string description) {
    ModelTable table(suite, concat("invalid-", name), "invalid", std::move(description));
    fill(table);
    return table;
  };
  filled("reader-feature", "An unknown reader feature").protocol(3, 7, {"futureFeature"}).commit().expect_refusal();
  filled("reader-version", "A reader version from the future").protocol(99, 99).commit().expect_refusal();
  filled("gap", "A commit is missing").erase(log_file(1)).expect_refusal();
  filled("no-start", "The first commit is missing, and there is no checkpoint").erase(log_file(0)).expect_refusal();
  filled("missing-file", "A live data file is missing").erase("b.parquet").expect_refusal();
  filled("future-version", "The version asked for does not exist").expect_refusal({"--version", "9"});

  ModelTable torn = filled("torn-commit", "The last commit ends in the middle of an action");
  torn.file(log_file(2)).resize(torn.file(log_file(2)).size() - 40);
  torn.expect_refusal();

  ModelTable bare(suite, "invalid-no-metadata", "invalid", "There is no metaData action");
  bare.protocol(1, 2).commit().expect_refusal();

  ModelTable rotten = with_vectors(suite, "invalid-vector", "invalid", "A deletion vector fails its checksum");
  rotten.delete_rows("a.parquet", {5}, false).commit();
  std::string& vector = suite.files.lower_bound("delta/invalid-vector/delta/dv/")->second;
  vector[vector.size() - 6] ^= 1;
  rotten.expect_refusal();
}

}  // namespace

void add_delta_cases(Suite& suite) {
  add_table_types(suite);
  add_log(suite);
  add_change_feed(suite);
  add_partitions(suite);
  add_skipping(suite);
  add_checkpoints(suite);
  add_deletion_vectors(suite);
  add_column_mapping(suite);
  add_invalid_tables(suite);
}

}  // namespace lakekit::conformance
