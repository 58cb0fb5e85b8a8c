#include "conformance/jobs.hpp"

#include "conformance/check.hpp"
#include "conformance/edge_values.hpp"
#include "lakekit/detail/codec/json/writer.hpp"

namespace lakekit::conformance {
namespace {

using detail::concat;

void write_job_fields(detail::json::Writer& writer, std::span<const Field> fields);

void write_job_type(detail::json::Writer& writer, const Type& type) {
  if (!type.is_nested()) {
    writer.string(type.to_string());
    return;
  }
  const bool is_map = type.id() == TypeId::map;
  writer.begin_object().key(is_map ? "map" : type.id() == TypeId::list ? "list" : "struct");
  write_job_fields(writer, is_map ? type.fields()[0].type.fields() : type.fields());
  writer.end_object();
}

void write_job_fields(detail::json::Writer& writer, std::span<const Field> fields) {
  writer.begin_array();
  for (const Field& field : fields) {
    writer.begin_object().key("name").string(field.name).key("nullable").boolean(field.nullable);
    write_job_type(writer.key("type"), field.type);
    writer.end_object();
  }
  writer.end_array();
}

Operation first_rows(const std::string& rows) {
  return {"append", "", rows, rows};
}

void add_file_jobs(std::vector<Job>& jobs) {
  const auto add = [&jobs](std::string_view name, std::string_view feature, std::string schema, const std::string& rows,
                           std::string_view options = "{}") {
    jobs.push_back({concat("parquet/", name), feature, std::move(schema), {first_rows(rows)}, options});
  };
  for (const EdgeValues& edge : edge_values) {
    add(concat("type-", edge.name), "types", concat("value ", edge.type), std::string(edge.values));
  }
  std::string mixed;
  for (int id = 0; id < 3000; ++id) {
    mixed += concat(id == 0 ? "[" : ",[", id, ',', id % 7 == 3 ? "null" : concat("\"é-", id % 50, '"'), ',',
                    id % 5 == 0 ? "[]" : concat('[', -id, ",null]"), ']');
  }
  const std::string schema = "id long not null, name string, items array<int>";
  add("codec-none", "layout", schema, mixed, R"({"compression":"none"})");
  add("codec-snappy", "layout", schema, mixed, R"({"compression":"snappy"})");
  add("codec-zstd", "layout", schema, mixed, R"({"compression":"zstd"})");
  add("row-groups", "layout", schema, mixed, R"({"row_group_rows":2048,"page_index":true})");
  add("no-rows", "layout", schema, "");
  add("all-null", "statistics", "a string, b double", "[null, null], [null, null]", R"({"page_index":true})");
  add("all-nan", "statistics", "value double", R"("NaN", "NaN")", R"({"page_index":true})");
  std::string accents;
  for (int count = 0; count < 3000; ++count) accents += "é";
  add("long-strings", "statistics", "value string", concat("\"a", accents, "\", \"z", accents, '"'),
      R"({"page_index":true})");
}

void add_table_jobs(std::vector<Job>& jobs) {
  for (const EdgeValues& edge : edge_values) {
    if (!edge.in_delta && edge.type != "timestamp_ntz") continue;
    jobs.push_back({concat("delta/type-", edge.name),
                    "types",
                    concat("value ", edge.type),
                    {first_rows(std::string(edge.values))}});
  }
  const auto partitioned = [&jobs](std::string_view name, std::string_view type, const std::string& rows) {
    jobs.push_back({concat("delta/partition-", name),
                    "partitions",
                    concat("id long, p ", type),
                    {first_rows(rows)},
                    R"({"partition_by":["p"]})"});
  };
  partitioned("string", "string", R"([1, "a b"], [2, "x/y=%20:+é#?"], [3, null])");
  partitioned("date", "date", R"([1, "1969-12-31"], [2, null])");
  partitioned("timestamp", "timestamp", R"([1, "2024-01-31T08:15:00.000001Z"], [2, null])");
  partitioned("decimal", "decimal(9,2)", R"([1, "-0.05"], [2, "12.30"])");

  const std::string schema = "id long not null, name string";
  const Operation start = first_rows(R"([1, "one"], [2, null], [3, "three"])");
  const std::vector<Operation> edits = {
      start,
      {"append", "", R"([4, "four"])", R"([1, "one"], [2, null], [3, "three"], [4, "four"])"},
      {"delete", R"("where":"id = 1")", "", R"([2, null], [3, "three"], [4, "four"])"},
      {"update", R"("set":{"name":"'two'"},"where":"id = 2")", "", R"([2, "two"], [3, "three"], [4, "four"])"},
      {"checkpoint"},
      {"upsert", R"("key":"id")", R"([3, null], [5, "five"])", R"([2, "two"], [3, null], [4, "four"], [5, "five"])"},
      {"optimize"},
      {"checkpoint"},
      {"overwrite", "", R"([9, "nine"])", R"([9, "nine"])"},
  };
  const auto edited = [&](std::string_view name, std::string_view options) {
    jobs.push_back({concat("delta/", name), "operations", schema, edits, options});
  };
  edited("edits", "{}");
  edited("edits-partitioned", R"({"partition_by":["name"]})");
  edited("change-feed", R"({"properties":{"delta.enableChangeDataFeed":"true"}})");
  edited("deletion-vectors", R"({"properties":{"delta.enableDeletionVectors":"true"}})");
  edited("column-mapping", R"({"properties":{"delta.columnMapping.mode":"name"}})");
  edited("commit-timestamps", R"({"properties":{"delta.enableInCommitTimestamps":"true"}})");
  edited("struct-statistics", R"({"properties":{"delta.checkpoint.writeStatsAsStruct":"true"}})");
  jobs.push_back({"delta/constraint",
                  "refusals",
                  schema,
                  {start,
                   {"constrain", R"("name":"positive","check":"id > 0")"},
                   {"append", R"("must_fail":true)", R"([0, "zero"])"}}});
  jobs.push_back({"delta/append-only",
                  "refusals",
                  schema,
                  {start, {"delete", R"("where":"id = 1","must_fail":true)"}},
                  R"({"properties":{"delta.appendOnly":"true"}})"});
}

}  // namespace

Result<std::string> Job::to_json() const {
  LAKEKIT_TRY(const Schema columns, Schema::parse(schema));
  std::string out;
  detail::json::Writer writer(out);
  writer.begin_object().key("suite_version").integer(suite_version).key("name").string(name);
  writer.key("format").string(is_table() ? "delta" : "parquet").key("schema_text").string(schema);
  write_job_fields(writer.key("schema"), columns.fields());
  writer.key("options").raw(options).key("operations").begin_array();
  for (const Operation& operation : operations) {
    LAKEKIT_TRY(Json described, detail::json::parse(concat('{', operation.members, '}')));
    LAKEKIT_TRY(Rows rows, parse_rows(operation.rows, columns));
    described.children.push_back({detail::json::Kind::string, "operation", std::string(operation.name)});
    described.children.push_back({detail::json::Kind::array, "rows", "", std::move(rows)});
    writer.raw(described.to_json());
  }
  writer.end_array().end_object();
  return out + '\n';
}

std::vector<Job> writer_jobs() {
  std::vector<Job> jobs;
  add_file_jobs(jobs);
  add_table_jobs(jobs);
  return jobs;
}

}  // namespace lakekit::conformance
