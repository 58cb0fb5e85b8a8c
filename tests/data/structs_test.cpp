#include "lakekit/api/data/structs.hpp"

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

}  // namespace structs_test
