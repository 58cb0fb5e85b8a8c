// Text read on several threads gives what it gives on one.

#include <atomic>

#include "input/reading.hpp"

namespace lookahead_test {

using namespace lakekit;
using namespace testing;
using detail::concat;

/// Counts the times that it is asked for help, which shows that the lookahead was in use.
struct Watched : Executor {
  void submit(std::function<void()> task) override {
    ++calls;
    thread->submit(std::move(task));
  }
  std::shared_ptr<Executor> thread = background_thread();
  std::atomic<int> calls = 0;
};

/// All that a reader can notice, in order: batches, the places of their rows, remarks, rejects and errors.
std::string transcript(const std::string& text, InputOptions options, bool rejects) {
  std::string seen;
  options.on_remark = [&](std::string_view line) { seen += concat("remark: ", line, '\n'); };
  if (rejects) {
    options.on_reject = [&](std::string_view row, const Error& reason) {
      seen += concat("reject: ", row, reason.message(), '\n');
      return Status();
    };
  }
  const auto source = must(open_inputs(store({text}, options), options));
  while (true) {
    const auto batch = source->next();
    if (!batch) seen += concat("error: ", batch.error().message(), '\n');
    if (batch ? !*batch : batch.error().code() != Errc::widened) return seen;
    if (!batch) continue;
    seen += concat(source->place_of(0), " to ", source->place_of((*batch)->rows - 1), '\n');
    must(append_csv(seen, **batch));
  }
}

void check_same(const std::string& text, std::string_view expected, InputOptions options = {}, bool rejects = false) {
  INFO("wanted ", expected);
  const std::string alone = transcript(text, options, rejects);
  CHECK(alone.find(expected) != std::string::npos);
  const auto executor = std::make_shared<Watched>();
  options.resources = {.threads = 2, .executor = executor};
  CHECK((transcript(text, options, rejects) == alone));
  CHECK((executor->calls > 0) == bool{LAKEKIT_WITH_THREADS});
}

/// Enough rows to pass the sample, with `odd` on row 5,000 and then a few batches more.
template <class Row>
std::string rows_around(std::string_view odd, const Row& row) {
  std::string text;
  for (size_t number = 1; number < 8000; ++number) {
    text += number == 5000 ? std::string(odd) : row(number, std::string(200 + number % 90, 'x'));
  }
  return text;
}

std::string csv_around(std::string_view odd) {
  return "n,s\n" + rows_around(odd, [](size_t n, const std::string& s) { return concat(n, ",é", s, '\n'); });
}

std::string json_around(std::string_view odd) {
  return rows_around(odd,
                     [](size_t n, const std::string& s) { return concat(" {\"n\":", n, ",\"s\":\"", s, "\"}\r\n"); });
}

TEST_CASE("CSV on two threads") {
  const InputOptions typed = into("n long, s string");
  check_same(csv_around("1.5,a\n"), "a late value changed the inferred types");
  check_same(csv_around("1,a,b\n"), "line 5001: 3 fields");
  check_same(csv_around("007,a\n,\n"), "skipped 1 row", typed);
  check_same(csv_around("x,a\n"), "reject: x,a", typed, true);
  check_same(csv_around("1,\xff\n"), "line 5001: byte 0xff");
  // The bad byte is read ahead before the bad value is converted.
  check_same(csv_around("x,a\n" + repeated("1," + std::string(500, 'y') + "\n", 900) + "1,\xff\n"), "line 5001", typed);
  // A quote that is only text spoils the guess of where a batch ends.
  const auto quoted = [](size_t n, const std::string& s) { return concat(n, ",\"a\n", s, "\n\"\r\n"); };
  check_same("n,s\r\n" + rows_around("1,5\" pipe\r\n", quoted), "5\"\" pipe");
}

TEST_CASE("JSON Lines on two threads") {
  check_same(json_around("{\"late\":true}\n"), "a late value changed the inferred types");
  check_same(json_around("{\"n\":1,}\n"), "line 5000, byte 8: bad JSON");
  check_same(json_around("{\"n\":1,}\n"), "reject: {\"n\":1,}", {}, true);
  check_same(json_around("{\"n\":\"007\"}\n"), "remark: in1, line 5000", into("n long, s string"));
  check_same(json_around(repeated("{\"n\":1}\n\n", 30'000)), "7999,x");  // batches that end at a count of rows
}

}  // namespace lookahead_test
