#include "lakekit/detail/write/buckets.hpp"

#include "lakekit/api/storage/fault_storage.hpp"
#include "support/columns.hpp"

namespace buckets_test {
using namespace lakekit;
using namespace testing;
using detail::writing::Buckets;

TEST_CASE("each bucket gives back its rows in order, whether they spilled or not") {
  const Schema schema = must(Schema::parse("a long, b string, c boolean, d map<string, array<decimal(30,1)>>, e byte"));
  for (const size_t memory : {size_t{1}, size_t{20'000}, size_t{1} << 24}) {
    Random random(memory);
    const FaultStorage disk;
    Buckets buckets(disk.storage(), "/", memory);
    std::vector<std::vector<Row>> wanted(12);
    for (int batch = 0; batch < 10; ++batch) {
      const Batch rows = random_batch(random, schema, random.below(120));
      const bool together = batch % 3 == 2;
      std::vector<uint32_t> ids;
      for (const Row& row : rows_of(rows)) wanted[ids.emplace_back(together ? 4 : 2 * random.below(5))].push_back(row);
      must(together ? buckets.add_to(4, rows) : buckets.add(rows, ids));
    }
    CHECK((disk.counters().bytes_written > 0) == (memory < 1 << 24));
    for (uint32_t id = 12; id-- > 0;) {
      CHECK(buckets.rows_in(id) == wanted[id].size());
      std::vector<Row> found;
      const auto collect = [&](const Batch& rows) {
        for (const Row& row : rows_of(rows)) found.push_back(row);
        return detail::validate(rows);
      };
      for (int pass = 0; pass < 2; ++pass) {
        must(buckets.read(id, collect));
        CHECK(std::exchange(found, {}) == wanted[id]);
      }
    }
  }
}

TEST_CASE("a full disk is reported") {
  Random random(1);
  FaultStorage disk;
  disk.set_capacity(100);
  Buckets buckets(disk.storage(), "/", 1000);
  check_fails(buckets.add(random_batch(random, must(Schema::parse("a long")), 500), std::vector<uint32_t>(500)),
              Errc::no_space);
}

}  // namespace buckets_test
