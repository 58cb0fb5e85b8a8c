// The smallest logger: it appends readings through the journal, and commits them. Usage: append_logger TABLE

#include <cstdio>
#include <lakekit/append.hpp>

namespace lk = lakekit;

struct Reading {
  lk::Timestamp at;
  std::string sensor;
  std::optional<double> celsius;
};
LAKEKIT_FIELDS(Reading, at, sensor, celsius)

namespace {

lk::Status record(const char* path) {
  LAKEKIT_TRY(auto log, lk::Appender::open(path, lk::schema_of<Reading>()));
  for (long count = 0; count < 100; ++count) {
    LAKEKIT_CHECK(log.append(Reading{lk::Timestamp(std::chrono::seconds(1'700'000'000 + count)),
                                     count % 3 ? "roof" : "cellar", static_cast<double>(count * 37 % 4001) / 100}));
  }
  return log.flush();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: append_logger TABLE\n", stderr);
    return 2;
  }
  const lk::Status status = record(argv[1]);
  if (!status) std::fprintf(stderr, "%s\n", status.error().message().c_str());
  return status ? 0 : 1;
}
