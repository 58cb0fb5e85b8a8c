// Debezium events as rows.

#include "input/reading.hpp"
#include "lakekit/detail/core/strings.hpp"

namespace debezium_test {

using namespace lakekit;
using namespace testing;

Read read_events(const std::vector<std::string>& events, InputOptions options = {}, std::string_view ordering = "",
                 const DebeziumOptions& about = {}) {
  std::string text;
  for (const std::string& event : events) text += event + '\n';
  const auto paths = store({text}, options);
  return read_with(options,
                   [&](const InputOptions& reading) { return open_debezium(paths, ordering, reading, about); });
}

/// An event without a schema for each of `values`, in the column `v`.
Read read_values(const std::vector<std::string>& values, const InputOptions& options, const Properties& sent_as = {}) {
  std::vector<std::string> events;
  for (const std::string& value : values) events.push_back(R"({"op":"u","after":{"v":)" + value + "}}");
  return read_events(events, options, "", {.sent_as = sent_as});
}

std::string with_schema(std::string_view fields, std::string_view row) {
  return detail::concat(R"({"schema":{"type":"struct","fields":[{"type":"struct","field":"after","fields":[)", fields,
                        R"(]}]},"payload":{"op":"c","after":)", row, "}}");
}

TEST_CASE("events come bare or in a payload, and tombstones are skipped") {
  const Read read =
      read_events({R"({"before":null,"after":{"id":1,"v":"a"},"source":{"lsn":10},"op":"r"})",
                   R"({"schema":null,"payload":{"op":"u","after":{"id":1,"v":"b"},"source":{"x":{},"lsn":11}}})",
                   R"({"op":"d","before":{"id":1},"after":null,"source":{"lsn":12}})", "null",
                   R"({"schema":null,"payload":null})", R"({"op":"t","source":{"lsn":13}})"},
                  {}, "source.lsn");
  CHECK(read.schema == "id long, v string, `source.lsn` long, _op string, _unchanged array<string>");
  CHECK(rows_from(read) == "1,a,10,I,\n1,b,11,U,\n1,,12,D,\n,,13,T,\n");
}

TEST_CASE("a log position of digits in a string is a number, unless it is padded") {
  const auto ordered_by = [](std::string_view first, std::string_view second) {
    const std::string_view start = R"({"op":"c","after":{"id":1},"source":{"scn":")";
    return read_events({detail::concat(start, first, "\"}}"), detail::concat(start, second, "\"}}")}, {}, "source.scn");
  };
  CHECK(ordered_by("99", "100").schema.starts_with("id long, `source.scn` long"));
  CHECK(rows_from(ordered_by("099", "100")) == "1,099,I,\n1,100,I,\n");
  CHECK(rows_from(ordered_by("0a:01", "0a:02")) == "1,0a:01,I,\n1,0a:02,I,\n");
}

TEST_CASE("the schema says how dates, times and decimals are encoded") {
  const Read read = read_events({with_schema(
      R"({"field":"d","type":"int32","name":"io.debezium.time.Date"},)"
      R"({"field":"ms","type":"int64","name":"io.debezium.time.Timestamp"},)"
      R"({"field":"us","type":"int64","name":"io.debezium.time.MicroTimestamp"},)"
      R"({"field":"ns","type":"int64","name":"io.debezium.time.NanoTimestamp"},)"
      R"({"field":"t","type":"int64","name":"io.debezium.time.MicroTime"},)"
      R"({"field":"p","type":"bytes","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2","connect.decimal.precision":"9"}},)"
      R"({"field":"ds","type":"array","items":{"type":"int32","name":"io.debezium.time.Date"}},{"field":"n","type":"int16"})",
      R"({"d":19753,"ms":-1,"us":-1,"ns":-1,"t":1000000,"p":"/w==","ds":[0],"n":null})")});
  CHECK(read.schema.starts_with(
      "d date, ms timestamp, us timestamp, ns timestamp, t string, p decimal(9,2), ds array<date>, n short"));
  CHECK(rows_from(read) ==
        "2024-01-31,1969-12-31T23:59:59.999000Z,1969-12-31T23:59:59.999999Z,1969-12-31T23:59:59.999999Z,"
        "00:00:01.000000,-0.01,\"[\"\"1970-01-01\"\"]\",,I,\n");
}

TEST_CASE("without a schema, the table's types say it") {
  const InputOptions options =
      into("d date, ms timestamp, us timestamp, p decimal(9,2), q decimal(9,2), r decimal(9,2)");
  CHECK(rows_from(read_events(
            {R"({"op":"c","after":{"d":19753,"ms":1706688900000,"us":1706688900000000,"p":"/w==","q":"12.30",)"
             R"("r":{"scale":1,"value":"ew=="}}})"},
            options)) == "2024-01-31,2024-01-31T08:15:00.000000Z,2024-01-31T08:15:00.000000Z,-0.01,12.30,12.30,I,\n");
  check_refused(read_events({R"({"op":"c","after":{"n":"1234"}})"}, into("n decimal(9,0)")),
                "may be a number or base64");
}

TEST_CASE("a unit is a fact about a column, which one far value does not change") {
  const InputOptions options = into("v timestamp");
  const std::string usual = "2023-11-14T22:13:20.000000Z,U,\n";
  CHECK(rows_from(read_values({"32503593600000", "1700000000000"}, options)) ==
        "2999-12-31T00:00:00.000000Z,U,\n" + usual);
  CHECK(rows_from(read_values({"86400000000", "1700000000000000"}, options)) ==
        "1970-01-02T00:00:00.000000Z,U,\n" + usual);
  CHECK(rows_from(read_values({"9223372036825200000", "1700000000000000"}, options)).ends_with(usual));
  CHECK(rows_from(read_values({"253402214400000"}, options)) == "9999-12-31T00:00:00.000000Z,U,\n");
  check_refused(read_values({"1700000000"}, options), "may count s, ms, us or ns; say which, as in --sent-as v=ms");
  check_refused(read_values({"1700000000000", "1700000000000000"}, options),
                "line 2: column 'v': '1700000000000000' looks like us");
  CHECK(rows_from(read_values({"1700000000"}, {}, {{"v", "s"}})) == usual);

  Field field = {"v", TypeId::timestamp};
  field.metadata["lakekit.sentAs"] = "\"us\"";
  const Read remembered = read_values({"1700000000000"}, {.schema = Schema{field}});
  CHECK(remembered.rows == "1970-01-20T16:13:20.000000Z,U,\n");
  check_remarked(remembered, "if the source has changed, give --sent-as v=ms");
  check_refused(read_values({"1700000000000000000"}, {.schema = Schema{field}}), "after the year 9999");
}

TEST_CASE("a decimal's encoding is a fact about a column too") {
  const InputOptions options = into("v decimal(12,2)");
  check_refused(read_values({R"("1234")"}, options), "--sent-as v=text or --sent-as v=base64");
  CHECK(rows_from(read_values({R"("1234")", R"("5.5")"}, options)) == "1234.00,U,\n5.50,U,\n");
  CHECK(rows_from(read_values({R"("1234")", R"("/w==")"}, options)) == "-26588.24,U,\n-0.01,U,\n");
  CHECK(rows_from(read_values({R"("1234")"}, options, {{"v", "text"}})) == "1234.00,U,\n");
  check_refused(read_values({R"("5.5")", R"("/w==")"}, options), "looks like base64:2");
  check_refused(read_values({"1"}, options, {{"v", "ms"}}), "--type 'v timestamp'");
}

TEST_CASE("a number that fits no decimal can be loaded as text") {
  // -(2^136), at scale 20.
  const std::string event =
      with_schema(R"({"field":"v","type":"struct","name":"io.debezium.data.VariableScaleDecimal"})",
                  R"({"v":{"scale":20,"value":"/wAAAAAAAAAAAAAAAAAAAAAA"}})");
  check_refused(read_events({event}), "--type 'v string'");
  CHECK(rows_from(read_events({event}, {.types = {{"v", TypeId::string}}})) ==
        "-871122859317602466466.23899502532662132736,I,\n");
}

TEST_CASE("infinity comes after every time, however it is sent") {
  const auto read = [](std::string_view kind, std::string_view type, std::string_view value) {
    const std::string field =
        detail::concat(R"({"field":"v","type":")", type, R"(","name":"io.debezium.time.)", kind, "\"}");
    return rows_from(read_events({with_schema(field, detail::concat("{\"v\":", value, '}'))}));
  };
  const std::string future = read("MicroTimestamp", "int64", "9223372036825200000");
  CHECK(future.starts_with("+294247-"));
  CHECK(read("Timestamp", "int64", "9223372036825200000") == future);
  CHECK(read("NanoTimestamp", "int64", "9223372036854775807") == future);
  CHECK(read("ZonedTimestamp", "string", R"("infinity")") == future);
  CHECK(read("IsoTimestamp", "string", R"("+292278994-08-16T23:00:00Z")") == future);
  CHECK(read("ZonedTimestamp", "string", R"("-infinity")").starts_with("-290308-"));
  CHECK(read("Timestamp", "int64", "-9223372036832400000").starts_with("-290308-"));
  CHECK(read("Date", "int32", "-2147472692") == "+5877611-06-21,I,\n");
  CHECK(read("Date", "int32", "-2147472691") == "-5877611-06-22,I,\n");
}

TEST_CASE("a snapshot row without a position comes before every change") {
  CHECK(rows_from(read_events({R"({"op":"r","after":{"id":1},"source":{"lsn":null}})",
                               R"({"op":"c","after":{"id":2},"source":{"lsn":null}})"},
                              {}, "source.lsn")) == "1,0,I,\n2,,I,\n");
}

TEST_CASE("a stream is of one source table, unless some are chosen") {
  const std::vector<std::string> events = {
      R"({"op":"c","after":{"id":1},"source":{"db":"d","schema":"s","table":"users"}})",
      R"({"op":"c","after":{"id":2,"x":1},"source":{"db":"d","schema":"s","table":"orders"}})"};
  check_refused(read_events(events), "line 2: this event is of the table 'd.s.orders'");
  const Read users = read_events(events, {}, "", {.source_tables = {"s.users"}});
  CHECK(users.rows == "1,I,\n");
  check_remarked(users, "skipped 1 row of other source tables, at line 2");
  CHECK(rows_from(read_events(events, {}, "", {.source_tables = {"*ers"}})) == "1,,I,\n2,1,I,\n");
}

TEST_CASE("the placeholder is known in every form") {
  const std::string word = "__debezium_unavailable_value";
  std::string bytes;
  for (const char letter : word) bytes += detail::concat(bytes.empty() ? "[" : ", ", int{letter});
  for (const std::string& value :
       std::vector<std::string>{"[\"" + word + "\"]", bytes + "]", '"' + detail::to_hex(detail::as_bytes(word)) + '"',
                                R"(["b68a35a7-17ad-35b3-af2a-ae46edb4545a"])", "{\"" + word + "\": \"" + word + "\"}",
                                "\"{\\\"" + word + "\\\":\\\"" + word + "\\\"}\"",
                                R"({"wkb":"AQEAACDmEAAAAAAA/IPXl8EAAAD8g9eXwQ==","srid":4326})"}) {
    CHECK(rows_from(read_values({value}, into("v string"))) == ",U,\"[\"\"v\"\"]\"\n");
  }
  CHECK(rows_from(read_values({'"' + word + "s\""}, {})) == word + "s,U,\n");
}

TEST_CASE("a placeholder means that the value did not change") {
  CHECK(
      rows_from(read_events(
          {R"({"op":"u","after":{"id":1,"S":"__debezium_unavailable_value","b":"X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=="}})"},
          into("id int, s string, b binary"))) == "1,,,U,\"[\"\"s\"\",\"\"b\"\"]\"\n");
}

TEST_CASE("a malformed event is refused with its line") {
  const std::string good = R"({"op":"c","after":{"id":1}})";
  check_refused(read_events({good, R"({"id":1})"}), "line 2: not a Debezium event: \"op\" must be");
  check_refused(read_events({good, R"({"op":"d","before":null})"}), "line 2: the event has no \"before\"");
  check_refused(read_events({good, R"({"op":"c","after":"{}"})"}), "line 2: the row is");
  check_refused(read_events({good, R"({"op":"c",)"}), "line 2: not a Debezium event");
}

}  // namespace debezium_test
