// Debezium events as rows.

#include "input/reading.hpp"

namespace debezium_test {

using namespace lakekit;
using namespace testing;

Read read_events(const std::vector<std::string>& events, InputOptions options = {}, std::string_view ordering = "") {
  std::string text;
  for (const std::string& event : events) text += event + '\n';
  const auto paths = store({text}, options);
  return drain(open_debezium(paths, ordering, options));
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
