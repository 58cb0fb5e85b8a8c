// Writes a Parquet file and reads part of it back, with no table in sight.
//   parquet_only FILE

#include <cstdio>
#include <lakekit/parquet.hpp>

namespace lk = lakekit;

struct Trip {
  int64_t id;
  std::string driver;
  std::optional<double> fare;
  std::vector<std::string> stops;
};
LAKEKIT_FIELDS(Trip, id, driver, fare, stops)

lk::Status write_trips(const char* path) {
  const std::vector<Trip> trips = {
      {1, "north", 12.5, {"station", "harbour"}},
      {2, "south", std::nullopt, {}},
      {3, "north", 48.0, {"airport"}},
  };
  LAKEKIT_CHECK(lk::write_parquet(path, trips, {.bloom_filters = {"driver"}}));
  return {};
}

lk::Status print_long_trips(const char* path) {
  LAKEKIT_TRY(const auto trips, lk::read_parquet<Trip>(path, {.where = lk::col("fare") > 20.0}));
  for (const Trip& trip : trips) {
    std::printf("trip %d: fare %.2f, %zu stop(s)\n", static_cast<int>(trip.id), *trip.fare, trip.stops.size());
  }
  return {};
}

int main(int argc, char** argv) {
  const char* path = argc > 1 ? argv[1] : "trips.parquet";
  lk::Status status = write_trips(path);
  if (status) status = print_long_trips(path);
  if (!status) std::fprintf(stderr, "%s\n", status.error().message().c_str());
  return status ? 0 : 1;
}
