// The smallest program that writes a Parquet file. Usage: parquet_logger FILE

#include <cstdio>
#include <lakekit/parquet_writer.hpp>

namespace lk = lakekit;

struct Reading {
  lk::Timestamp at;
  std::string sensor;
  std::optional<double> celsius;
};
LAKEKIT_FIELDS(Reading, at, sensor, celsius)

namespace {

lk::Status record(const char* path) {
  std::vector<Reading> readings;
  for (long count = 0; count < 100; ++count) {
    readings.push_back({lk::Timestamp(std::chrono::seconds(1'700'000'000 + count)), count % 3 ? "roof" : "cellar",
                        static_cast<double>(count * 37 % 4001) / 100});
  }
  lk::StructSource rows(readings);
  LAKEKIT_TRY(auto writer, lk::ParquetWriter::create(path, rows.schema()));
  LAKEKIT_CHECK(writer.write(rows));
  LAKEKIT_CHECK(writer.finish());
  return {};
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: parquet_logger FILE\n", stderr);
    return 2;
  }
  const lk::Status status = record(argv[1]);
  if (!status) std::fprintf(stderr, "%s\n", status.error().message().c_str());
  return status ? 0 : 1;
}
