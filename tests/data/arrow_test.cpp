#include "lakekit/api/data/arrow.hpp"

#include "support/columns.hpp"

namespace arrow_test {
using namespace lakekit;
using namespace testing;

TEST_CASE("numbers and strings cross without a copy, and outlive their batch") {
  Batch batch = batch_of("id long, name string", {{1, "a"}, {2, {}}});
  const std::vector<Row> rows = rows_of(batch);
  const uint8_t* ids = batch.columns[0].values.data();
  const uint8_t* names = batch.columns[1].values.data();
  ArrowSchema schema;
  ArrowArray array;
  must(to_arrow(batch, &schema, &array));
  batch = {};
  CHECK(std::string_view(schema.children[1]->format) == "u");

  const Batch back = must(from_arrow(schema, &array));
  schema.release(&schema);
  CHECK((array.release == nullptr));
  CHECK(back.columns[0].values.data() == ids);
  CHECK(back.columns[1].values.data() == names);
  CHECK(rows_of(back) == rows);
}

TEST_CASE("every type crosses in a stream") {
  Random random(5);
  const Schema schema =
      must(Schema::parse("b boolean, u uint64, d decimal(9,2), w decimal(38,0), t time(3), z timestamp(9), n "
                         "timestamp_ntz, i uuid, v void,"
                         "f fixed_binary(3), a array<struct<x: binary not null, y: date>>, m map<string, float>"));
  const std::vector<Batch> batches = {random_batch(random, schema, 70), random_batch(random, schema, 0),
                                      must(detail::slice(random_batch(random, schema, 40), 13, 20))};
  ArrowArrayStream stream;
  to_arrow(std::make_unique<BatchList>(schema, batches), &stream);
  const auto back = must(from_arrow(&stream));
  BatchList original(schema, batches);
  CHECK(back->schema() == schema);
  CHECK(rows_of(*back) == rows_of(original));
}

TEST_CASE("a failure in a stream is not its end") {
  struct Failing final : BatchSource {
    Schema columns;
    const Schema& schema() const override { return columns; }
    Result<const Batch*> next() override { return Error(Errc::corrupt, "page 3 is damaged"); }
  };
  ArrowArrayStream stream;
  to_arrow(std::make_unique<Failing>(), &stream);
  check_fails(must(from_arrow(&stream))->next(), Errc::io, "page 3 is damaged");
  check_fails(from_arrow(&stream), Errc::invalid_argument, "released already");
}

}  // namespace arrow_test
