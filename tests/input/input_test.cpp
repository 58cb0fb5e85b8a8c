// Several inputs, Parquet input, and pipes.

#include <thread>

#include "input/reading.hpp"
#include "lakekit/api/parquet/writer.hpp"
#include "support/columns.hpp"
#include "support/pipe.hpp"

namespace input_test {

using namespace lakekit;
using namespace testing;

std::string parquet_of(const Batch& batch) {
  std::string file;
  const auto sink = [&](Bytes bytes) {
    file += detail::as_text(bytes);
    return Status();
  };
  ParquetWriter writer = must(ParquetWriter::create(sink, batch.schema));
  must(writer.write(batch));
  must(writer.finish());
  return file;
}

TEST_CASE("inputs of any format are joined by column name") {
  const Read read = read_texts({"id,code,note\n1,7,\n", "{\"CODE\":\"007\",\"id\":2.5,\"note\":3}\n",
                                parquet_of(batch_of("x int, id int", {{9, 3}}))});
  CHECK(read.schema == "id double, code string, note long, x int");
  CHECK(rows_from(read) == "1.0,7,,\n2.5,007,3,\n3.0,,,9\n");
}

TEST_CASE("widening in a later input starts again from the first") {
  const Read read = read_texts({"a\n1\n", "a\n" + repeated("1234567\n", 140'000) + "x\n"});
  CHECK(read.schema == "a string");
  CHECK(read.restarts == 1);
  CHECK((read.rows == "1\n" + repeated("1234567\n", 140'000) + "x\n"));
}

TEST_CASE("in a partial upsert, a column that one input lacks is unchanged") {
  CHECK(rows_from(read_texts({"id,a\n1,1\n", "id,b\n1,2\n"}, {.partial = true})) ==
        "1,1,,\"[\"\"b\"\"]\"\n1,,2,\"[\"\"a\"\"]\"\n");
}

TEST_CASE("a row knows its line") {
  InputOptions options;
  const auto paths = store({"Title\n\na,b\n\"x\ny\",1\n\nz,2\n"}, options);
  const auto source = must(open_input(paths[0], options));
  must(source->next());
  CHECK(source->place_of(1) == "in1, line 7");
  CHECK(source->place_of(0) == "in1, line 4");
}

TEST_CASE("archives are refused with a remedy") {
  check_refused(read_text("BZh91AY&SY..."), "bzcat");
  check_refused(read_text("PK\x03\x04..."), "save the sheet as CSV");
}

#ifndef __wasi__
Read read_from_pipe(const std::string& text) {
  Pipe pipe;
  std::thread sender([&] {
    pipe.send(text);
    pipe.finish();
  });
  const Read read = drain(open_input(pipe.path()));
  sender.join();
  return read;
}

TEST_CASE("a pipe widens as a file does, and may hold Parquet") {
  const Read read = read_from_pipe("a\n" + repeated("1234567\n", 200'000) + "0.5\n");
  CHECK(read.schema == "a double");
  CHECK((read.rows == repeated("1234567.0\n", 200'000) + "0.5\n"));
  CHECK(rows_from(read_from_pipe(parquet_of(batch_of("a int", {{4}})))) == "4\n");
}

TEST_CASE("a silent pipe gives empty batches, and holds back half a row") {
  Pipe pipe;
  std::thread sender([&] { pipe.send("a,b\n1,x\n2,\xc3"); });
  const auto source = must(open_input(pipe.path(), {.widen = false}));
  sender.join();
  CHECK(must(source->next())->rows == 1);
  CHECK(must(source->next())->rows == 0);
  pipe.send("\xa9\n");
  CHECK(rows_of(*must(source->next())) == std::vector<Row>{{2, "é"}});
  pipe.finish();
  CHECK(must(source->next()) == nullptr);
}
#endif

TEST_CASE("text is read within a small memory limit") {
  const InputOptions options = {.resources = {.memory = memory_limit(1 << 20)}};
  CHECK(rows_from(read_text("a,b\n" + repeated("1,some text\n", 300'000), options)).size() == 3'600'000);
  check_refused(read_text("a,b\n1,x\n2,\"" + repeated("never closed ", 300'000), options), "line 3");
}

}  // namespace input_test
