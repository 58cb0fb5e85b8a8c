#include "table/fixture.hpp"

namespace steady_test {

using namespace testing;

TEST_CASE("a log that is cleaned at any moment of a check is no fault") {
  Lake lake;
  for (int id = 0; id < 8; ++id) {
    must(write_batch(lake.table, id_rows({{id, "a"}}),
                     {.definition = {.properties = {{"delta.checkpointInterval", "3"}}}}));
  }
  const std::string log = std::string(Lake::path) + "/_delta_log/";
  bool cleaned = true;
  for (uint64_t moment = 0; cleaned; moment += 3) {
    CAPTURE(moment);
    FaultStorage disk = lake.disk.clone();
    uint64_t calls = 0;
    cleaned = false;
    disk.before_call([&](std::string_view, std::string_view) {
      if (calls++ != moment) return;
      cleaned = true;
      for (const FileInfo& file : must(disk.storage()->list(log, {}))) {
        if (file.name < "00000000000000000006") must(disk.storage()->remove(log + file.name));
      }
    });
    CHECK(must(verify(Lake::path, {.storage = disk.storage()})).faults.empty());
    disk.before_call(nullptr);
  }
}

}  // namespace steady_test
