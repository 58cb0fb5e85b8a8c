#include <algorithm>

#include "table/fixture.hpp"

namespace summarize_test {
using namespace testing;

std::vector<Batch> many_rows(size_t batches) {
  Random random(3);
  std::vector<Batch> all;
  for (int64_t id = 0; all.size() < batches;) {
    BatchBuilder rows(must(Schema::parse("id long, k long, text string")));
    for (; rows.size() < 100; ++id) {
      rows.column(0).append_number(id);
      random.one_in(20) ? rows.column(1).append_nulls() : rows.column(1).append_number(int64_t{random.below(20'000)});
      rows.column(2).append_bytes("a shared start " + std::to_string(random.below(1000)));
    }
    all.push_back(must(rows.finish()));
  }
  return all;
}

TEST_CASE("groups that do not fit the memory limit give the same answer") {
  const std::vector<Batch> batches = many_rows(300);
  const auto answer = [&](const Resources& resources) {
    BatchList rows(batches[0].schema, batches);
    Answer groups = must(summarize(rows, {.by = {"k"},
                                          .compute = {"count(*), sum(id), max(text)", "min_by(id, text)"},
                                          .where = col("id") >= 10,
                                          .resources = resources}));
    return must(detail::read_all(*must(scan_ordered(*groups.rows, "k")).rows));
  };
  const Batch spilled = answer({.memory = memory_limit(200 << 10)});
  CHECK(spilled.rows > 15'000);
  CHECK((rows_of(spilled) == rows_of(answer({}))));
}

TEST_CASE("rows that do not fit the memory limit come in order, and those that tie as they came") {
  const std::vector<Batch> batches = many_rows(250);
  BatchList all(batches[0].schema, batches);
  std::vector<Row> wanted = rows_of(all);
  std::stable_sort(wanted.begin(), wanted.end(), [](const Row& a, const Row& b) { return compare(a[1], b[1]) > 0; });
  for (const size_t limit : {wanted.size(), size_t{3000}, size_t{7}}) {
    BatchList rows(batches[0].schema, batches);
    Answer ordered =
        must(scan_ordered(rows, "k DESC", {.limit = limit, .resources = {.memory = memory_limit(300 << 10)}}));
    wanted.resize(limit);
    CHECK((rows_of(*ordered.rows) == wanted));
  }
}

}  // namespace summarize_test
