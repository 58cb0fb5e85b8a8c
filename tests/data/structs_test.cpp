#include "lakekit/api/data/structs.hpp"

#include <array>
#include <cstring>
#include <map>

#include "support/columns.hpp"

namespace structs_test {
using namespace lakekit;
using namespace testing;
using namespace std::chrono;

enum class Colour : int8_t { red, green };

struct Place {
  std::string city;
  std::optional<float> height;
  bool operator==(const Place&) const = default;
};
LAKEKIT_FIELDS(Place, city, height)

struct Event {
  sys_seconds at;
  Date day;
  local_time<microseconds> wall;
  milliseconds took;
  Colour colour;
  uint16_t port;
  std::vector<bool> flags;
  std::vector<std::byte> payload;
  std::optional<Place> place;
  std::map<std::string, std::vector<std::optional<int>>> counts;
  bool operator==(const Event&) const = default;
};
LAKEKIT_FIELDS(Event, at, day, wall, took, colour, port, flags, payload, place, counts)

TEST_CASE("members become columns") {
  CHECK(schema_of<Event>().to_string() ==
        "at timestamp not null, day date not null, wall timestamp_ntz not null, took long not null, "
        "colour byte not null, port uint16 not null, flags array<boolean not null> not null, payload binary not null, "
        "place struct<city: string not null, height: float>, counts map<string, array<int> not null> not null");
}

TEST_CASE("structs survive a trip through batches") {
  std::vector<Event> events(default_batch_rows + 2);
  events.back() = {.at = sys_seconds(-5s),
                   .day = 2024y / 1 / 31,
                   .wall = local_time<microseconds>(7us),
                   .took = 12ms,
                   .colour = Colour::green,
                   .port = 65535,
                   .flags = {true, false},
                   .payload = {std::byte{0}, std::byte{255}},
                   .place = Place{"Oslo", std::nullopt},
                   .counts = {{"a", {1, std::nullopt}}, {"b", {}}}};
  StructSource source(events);
  CHECK(must(read_structs<Event>(source)) == events);
}

TEST_CASE("columns are matched by name and converted") {
  const Batch batch = batch_of("extra int, HEIGHT short, city string", {{1, 7, "Oslo"}, {2, {}, "Rome"}});
  CHECK(must(read_structs<Place>(batch)) == std::vector<Place>{{"Oslo", 7.0f}, {"Rome", std::nullopt}});
  CHECK(must(read_structs<Place>(batch_of("city string", {{"Oslo"}})))[0].height == std::nullopt);
}

TEST_CASE("a null or a missing column needs an optional member") {
  check_fails(read_structs<Place>(batch_of("city string", {{Value()}})), Errc::invalid_data,
              "column 'city': it holds a null");
  check_fails(read_structs<Place>(batch_of("height float", {})), Errc::invalid_argument, "column 'city'");
}

struct Axis {
  float x;
  double y;
  bool operator==(const Axis&) const = default;
};
LAKEKIT_FIELDS(Axis, x, y)

struct Frame {
  char name[4];
  std::array<char, 3> unit;
  uint8_t address[2];
  int16_t grid[2][2];
  std::array<Axis, 2> axes;
  std::array<std::string, 1> notes;
  std::optional<std::array<std::byte, 1>> flag;
  steady_clock::time_point uptime;
  bool operator==(const Frame&) const = default;
};
LAKEKIT_FIELDS(Frame, name, unit, address, grid, axes, notes, flag, uptime)

TEST_CASE("arrays are text, binary or lists") {
  CHECK(schema_of<Frame>().to_string() ==
        "name string not null, unit string not null, address binary not null, "
        "grid array<array<short not null> not null> not null, "
        "axes array<struct<x: float not null, y: double not null> not null> not null, "
        "notes array<string not null> not null, flag binary, uptime long not null");
  std::vector<Frame> frames(2);
  frames[1] = {.name = {'f', 'u', 'l', 'l'},
               .unit = {'C', '\0', '?'},
               .address = {0, 255},
               .grid = {{1, 2}, {3, -4}},
               .axes = {{{1, 2}, {3, 4}}},
               .notes = {"a note"},
               .flag = std::array{std::byte{7}},
               .uptime = steady_clock::time_point(5s)};
  StructSource source(frames);
  const Batch batch = *must(source.next());
  CHECK(batch.columns[0].bytes_at(1) == "full");
  CHECK(batch.columns[1].bytes_at(1) == "C");
  frames[1].unit[2] = '\0';
  CHECK(must(read_structs<Frame>(batch)) == frames);
}

struct Tag {
  char text[4] = "old";
  std::optional<std::array<uint8_t, 2>> bytes;
  std::optional<std::array<int, 2>> pair;
};
LAKEKIT_FIELDS(Tag, text, bytes, pair)

TEST_CASE("a value that does not fit its array is an error") {
  CHECK(std::memcmp(must(read_structs<Tag>(batch_of("text string", {{"a"}})))[0].text, "a\0\0\0", 4) == 0);
  check_fails(read_structs<Tag>(batch_of("text string", {{"12345"}})), Errc::invalid_data,
              "column 'text': a value of 5 bytes does not fit an array of 4");
  check_fails(read_structs<Tag>(batch_of("text string", {{std::string("a\0b", 3)}})), Errc::invalid_data, "zero byte");
  check_fails(read_structs<Tag>(batch_of("text string, bytes string", {{"", "x"}})), Errc::invalid_data, "1 bytes");
  const Value three = Value::from_children(must(Type::parse("array<long>")), {1, 2, 3});
  check_fails(read_structs<Tag>(batch_of("text string, pair array<long>", {{"", three}})), Errc::invalid_data,
              "column 'pair': a list of 3 does not fit an array of 2");
}

// Only the sanitized build and 32-bit ARM see a misaligned access.
#pragma pack(push, 1)
struct Wire {
  uint8_t id;
  double value;
  Timestamp at;
  Axis axis;
  volatile int32_t samples[2];
  std::optional<int64_t> count;
};
#pragma pack(pop)
LAKEKIT_FIELDS(Wire, id, value, at, axis, samples, count)

TEST_CASE("a packed struct is written and read") {
  static_assert(alignof(Wire) == 1);
  std::vector<uint8_t> received(2 * sizeof(Wire));
  const auto put = [&](size_t offset, auto value) {
    std::memcpy(&received[sizeof(Wire) + offset], &value, sizeof value);
  };
  put(offsetof(Wire, value), 2.5);
  put(offsetof(Wire, at), Timestamp(7us));
  put(offsetof(Wire, axis), Axis{3, 4});
  put(offsetof(Wire, samples) + 4, int32_t{-6});
  put(offsetof(Wire, count), std::optional<int64_t>(9));
  StructSource<Wire> source({reinterpret_cast<const Wire*>(received.data()), 2});
  const Batch batch = *must(source.next());
  const Row row = rows_of(batch)[1];
  CHECK(row[1] == 2.5);
  CHECK(row[2] == Timestamp(7us));
  CHECK(row[3].children()[1] == 4.0);
  CHECK(row[4].children()[1].integer() == -6);
  CHECK(row[5] == 9);
  const std::vector<Wire> read = must(read_structs<Wire>(batch));
  StructSource again(read);
  CHECK(rows_of(again) == rows_of(batch));
}

TEST_CASE("a walk sees every row, and ends at the first failure") {
  const Batch batch = batch_of("city string", {{"Oslo"}, {"Rome"}});
  BatchList all(batch.schema, {batch, batch});
  std::string cities;
  must(for_each_struct<Place>(all, [&](const Place& place) { cities += place.city; }));
  CHECK(cities == "OsloRomeOsloRome");

  BatchList some(batch.schema, {batch, batch, batch});
  const auto refuse = [](const Place& place) { return place.city == "Rome" ? Error(Errc::io, "no") : Status(); };
  check_fails(for_each_struct<Place>(some, refuse), Errc::io, "no");
  check_fails(for_each_batch(some, [](const Batch&) -> Status { return Error(Errc::io, "no"); }), Errc::io, "no");
  size_t rows = 0;
  must(for_each_batch(some, [&](const Batch& rest) { rows += rest.rows; }));
  CHECK(rows == 2);
}

}  // namespace structs_test
