#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "snapshot/made_log.hpp"

namespace definition_test {

using namespace testing;

std::string protocol_for(std::string_view schema, Properties properties = {}, const Protocol& current = {}) {
  Protocol protocol = must(required_protocol(current, metadata_of(schema, std::move(properties))));
  std::sort(protocol.reader_features.begin(), protocol.reader_features.end());
  std::sort(protocol.writer_features.begin(), protocol.writer_features.end());
  return concat(protocol.min_reader_version, '[', join(protocol.reader_features, " "), "] ",
                protocol.min_writer_version, '[', join(protocol.writer_features, " "), ']');
}

TEST_CASE("a table gets the lowest protocol that its features allow") {
  CHECK(protocol_for("x long", {{"delta.appendOnly", "true"}, {"delta.enableChangeDataFeed", "false"}}) == "1[] 2[]");
  CHECK(protocol_for("x long", {{"delta.constraints.c", "x > 0"}}) == "1[] 3[]");
  CHECK(protocol_for("x long", {{"delta.enableChangeDataFeed", "true"}}) == "1[] 4[]");
  CHECK(protocol_for("x long", {{"delta.columnMapping.mode", "name"}}) == "2[] 5[]");
  CHECK(protocol_for("x array<timestamp_ntz>") == "3[timestampNtz] 7[appendOnly invariants timestampNtz]");
  CHECK(protocol_for("x long", {{"delta.enableInCommitTimestamps", "true"}, {"delta.enableChangeDataFeed", "true"}}) ==
        "1[] 7[appendOnly changeDataFeed inCommitTimestamp invariants]");
}

TEST_CASE("an upgrade to feature lists keeps all that the old version implied") {
  CHECK(protocol_for("x long", {{"delta.enableDeletionVectors", "true"}}, {2, 5}) ==
        "3[columnMapping deletionVectors] "
        "7[appendOnly changeDataFeed checkConstraints columnMapping deletionVectors generatedColumns invariants]");
  const Protocol high{3, 7, {"v2Checkpoint"}, {"v2Checkpoint", "appendOnly", "invariants"}};
  CHECK(merge_protocols(high, {}) == high);
  CHECK(has_feature(merge_protocols({1, 4}, high), "changeDataFeed"));
  CHECK(has_feature(merge_protocols({1, 4}, high), "v2Checkpoint"));
}

TEST_CASE("an unknown reader feature stops reading, and an unknown writer feature only writing") {
  check_fails(define_table({3, 7, {"catalogManaged"}, {"catalogManaged"}}, metadata_of("x long")), Errc::unsupported,
              "'catalogManaged'");
  check_fails(define_table({4, 7}, metadata_of("x long")), Errc::unsupported, "reader version 4");
  check_fails(check_writable(*must(define_table({1, 7, {}, {"future"}}, metadata_of("x long")))), Errc::unsupported,
              "'future'");

  Metadata identity = metadata_of("x long");
  must(check_writable(*must(define_table({1, 6}, identity))));
  must(set_schema(identity, {{"x", TypeId::int64, true, std::nullopt, {{"delta.identity.start", "1"}}}}));
  check_fails(check_writable(*must(define_table({1, 6}, identity))), Errc::unsupported, "'identityColumns'");
}

TEST_CASE("a property counts only if the protocol has its feature") {
  const Metadata metadata =
      metadata_of("x long", {{"delta.columnMapping.mode", "name"}, {"delta.enableDeletionVectors", "true"}});
  const auto table = must(define_table({}, metadata));
  CHECK(table->physical[0].name == "x");
  CHECK(!table->settings.deletion_vectors);
}

TEST_CASE("a column that is dropped and added again gets a new id and physical name") {
  Metadata metadata = metadata_of("a long, m map<string, struct<c: int>>");
  metadata.configuration["delta.columnMapping.mode"] = "name";
  must(set_schema(metadata, must(parse_schema(metadata.schema_string))));
  const Schema mapped = must(parse_schema(metadata.schema_string));
  CHECK(must(physical_schema(mapped, ColumnMapping::name)) == mapped);
  CHECK(metadata.configuration.at("delta.columnMapping.maxColumnId") == "3");

  must(set_schema(metadata, {mapped[1]}));
  must(set_schema(metadata, {mapped[1], without_mapping(mapped[0])}));
  const Field again = must(define_table({2, 5}, metadata))->physical[1];
  CHECK(again.id == 4);
  CHECK(again.name.starts_with("col-"));
}

TEST_CASE("schemas survive JSON, and types that Delta lacks are widened or refused") {
  const Schema schema =
      must(Schema::parse("a decimal(12,3) not null, `b c` array<struct<d: date>>, m map<int, binary>, v variant"));
  CHECK(must(parse_schema(must(schema_to_json(schema)))) == schema);
  const Schema foreign{
      {"u", TypeId::uint8}, {"w", TypeId::uint64}, {"t", Type::temporal(TypeId::timestamp, TimeUnit::nanos)}};
  check_fails(schema_to_json(foreign), Errc::invalid_argument, "column 'u'");
  CHECK(storable_schema(foreign) == must(Schema::parse("u smallint, w decimal(20,0), t timestamp")));
  check_fails(parse_schema(R"({"fields":[{"name":"i","type":"interval"}]})"), Errc::unsupported, "'interval'");
}

TEST_CASE("a decimal's name is read as SQL's is") {
  for (const char* name : {"decimal", "decimal(9)", "decimal(38, 38)", "decimal ( 1 ,0 )"}) {
    CHECK(must(parse_primitive(name)) == must(Type::parse(name)));
  }
  for (const char* name : {"decimals", "decimal(", "decimal()", "decimal(0)", "decimal(39,0)", "decimal(2,3)",
                           "decimal(2,-1)", "decimal(2,)", "decimal(3,2,1)"}) {
    check_fails(parse_primitive(name), Errc::unsupported, name);
  }
}

TEST_CASE("a recorded type change that is no widening is refused") {
  Metadata metadata = metadata_of("x int");
  const char* change = R"([{"fromType":"long","toType":"integer"}])";
  must(set_schema(metadata, {{"x", TypeId::int32, true, std::nullopt, {{"delta.typeChanges", change}}}}));
  check_fails(define_table({}, metadata), Errc::unsupported, "typeWidening");
}

TEST_CASE("properties are checked and respelt when set, and read leniently") {
  CHECK(must(checked_properties({{"DELTA.logRetentionDuration", "36h"}, {"lakekit.tableType", "MOR"}, {"own", "x"}})) ==
        Properties{{"delta.logRetentionDuration", "interval 36 hours"},
                   {"delta.enableDeletionVectors", "true"},
                   {"lakekit.tableType", "mor"},
                   {"own", "x"}});
  check_fails(checked_properties({{"delta.appendOnly", "yes"}}), Errc::invalid_argument, "true|false");
  check_fails(checked_properties({{"lakekit.upkeep.maxAeg", "7d"}}), Errc::invalid_argument, "unknown");
  check_fails(checked_properties({{"delta.checkpointInterval", "0"}}), Errc::invalid_argument, "from 1");
  CHECK(read_settings({{"delta.deletedFileRetentionDuration", "soon"}}).deleted_file_retention >
        std::chrono::days(9999));
  CHECK(read_settings({{"lakekit.upkeep.maxSize", "1MiB"}}).upkeep.enabled);
}

}  // namespace definition_test
