#include "lakekit/api/core/resources.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "storage/s3/scripted_store.hpp"

namespace request_test {

using namespace lakekit;
using namespace testing;
using detail::as_bytes;
using Script = std::deque<s3::HttpReply>;

const S3Options with_keys = {.credentials =
                                 [] {
                                   return S3Credentials{"key-id", "key-secret", "key-token"};
                                 },
                             .attempts = 3};

/// Puts "ours" on a store that passes the probe, then answers with `script`, and holds `object`.
Status commit(Script script, std::string object = "") {
  ScriptedStore store;
  store.script = {answer(200), answer(412), answer(204)};
  store.script.insert(store.script.end(), script.begin(), script.end());
  store.object = std::move(object);
  const Status status = store.storage(with_keys)->put_if_absent("s3://b/0.json", as_bytes("ours"), Durability::full);
  CHECK(store.script.empty());
  return status;
}

TEST_CASE("after a lost reply, the stored bytes say whose commit it is") {
  must(commit({no_answer(), answer(412)}, "ours"));
  must(commit({answer(503), answer(412)}, "ours"));
  must(commit({answer(412)}, "ours"));
  must(commit({no_answer(), no_answer(), no_answer()}, "ours"));
  must(commit({no_answer(), answer(403)}, "ours"));
  check_fails(commit({no_answer(), answer(412)}, "hers"), Errc::already_exists);
  check_fails(commit({answer(412)}, "longer"), Errc::already_exists);
}

TEST_CASE("a commit's outcome is unknown exactly when the store may have taken it") {
  check_fails(commit({no_answer(), no_answer(false), no_answer(false), answer(404)}), Errc::outcome_unknown, "dead");
  check_fails(commit({answer(412), answer(500), answer(500), answer(500)}), Errc::outcome_unknown);
  check_fails(commit({no_answer(false), no_answer(false), no_answer(false)}), Errc::io, "tried 3 times");
  check_fails(commit({answer(403)}), Errc::io, "check the credentials");
}

TEST_CASE("a conflict with a write in flight repeats the same put") {
  must(commit({answer(409), answer(409), answer(200)}));
}

TEST_CASE("a store that ignores or rejects the condition is not written to") {
  for (const int status : {200, 501}) {
    ScriptedStore store;
    store.script = {answer(status), answer(status), answer(204)};
    check_fails(store.storage()->put_if_absent("s3://b/0.json", {}, Durability::full), Errc::unsupported,
                "If-None-Match");
    for (const auto& request : store.requests) CHECK(request.url.find("/.probe.") != std::string::npos);
  }
}

TEST_CASE("a multipart upload is not done until the reply says so") {
  const size_t size = (5 << 20) + 1;
  const auto upload = [&](const Script& rest, const std::string& object) {
    ScriptedStore store;
    store.script = {answer(200, "<UploadId>u</UploadId>"), answer(200), answer(200)};
    store.script.insert(store.script.end(), rest.begin(), rest.end());
    store.object = object;
    const Status status =
        store.storage(with_keys)->replace("s3://b/f", as_bytes(random_text(1, size)), Durability::full);
    CHECK(store.script.empty());
    return status;
  };
  const auto late_error = answer(200, " <Error><Code>InternalError</Code></Error>");
  must(upload({late_error, answer(200, "<CompleteMultipartUploadResult></CompleteMultipartUploadResult>")}, ""));
  must(upload({no_answer(), answer(404, "<Code>NoSuchUpload</Code>")}, random_text(1, size)));
  check_fails(upload({late_error, late_error, late_error}, "older"), Errc::outcome_unknown, "InternalError");
}

TEST_CASE("retries back off") {
  ScriptedStore store;
  store.script.assign(8, answer(503, "<Code>SlowDown</Code>"));
  const Timestamp start = store.machine.storage()->now();
  check_fails(store.storage()->read("s3://b/k"), Errc::io, "503 SlowDown (tried 8 times)");
  CHECK((store.machine.storage()->now() - start > std::chrono::seconds(6)));
}

TEST_CASE("a refusal teaches the bucket's region and the true time") {
  ScriptedStore store;
  store.script = {answer(301, "", {{"x-amz-bucket-region", "eu-west-1"}}),
                  answer(403, "", {{"date", "Fri, 24 May 2030 00:00:00 GMT"}}), answer(200, "x")};
  CHECK(get_text(*store.storage(with_keys), "s3://b/k") == "x");
  CHECK(store.requests.back().headers["authorization"].find("/20300524/eu-west-1/") != std::string::npos);
}

TEST_CASE("secrets that a server quotes stay out of messages") {
  ScriptedStore store;
  store.script = {answer(400, "<Code>Bad</Code><Message>key-id key-secret key-token</Message>")};
  check_fails(store.storage(with_keys)->read("s3://b/k"), Errc::io, "Bad: *** *** ***");
}

TEST_CASE("a reply that is not a listing is never taken for an empty folder") {
  ScriptedStore store;
  store.script.assign(3, answer(200, "<html>Log in to this network</html>"));
  check_fails(store.storage(with_keys)->list("s3://b/t"), Errc::io, "not in S3's protocol");
  store.script = {answer(200, "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>")};
  check_fails(store.storage()->list("s3://b/t"), Errc::io, "cut short");
  store.script = {answer(404, "<Code>NoSuchBucket</Code>")};
  check_fails(store.storage()->list("s3://b/t"), Errc::io, "NoSuchBucket");
}

TEST_CASE("announced neighbours come in one request, and what lies far between them does not come") {
  ScriptedStore store;
  store.object = random_text(1, 4 << 20);
  const auto file = must(store.storage()->open("s3://b/k", store.object.size()));
  const ByteRange ranges[] = {{2000, 500}, {100, 1000}, {3 << 20, 1000}};
  file->will_read(ranges);
  Buffer part;
  for (const ByteRange& range : ranges) {
    for (uint64_t at = range.offset; at < range.offset + range.size; at += 100) must(file->read(at, 100, part));
  }
  CHECK(store.requests.size() == 2);
  CHECK(store.bytes_served == 3400);
}

TEST_CASE("any mix of hints and reads gives the object's bytes within the memory limit") {
  ScriptedStore store;
  store.object = random_text(2, 3 << 20);
  const detail::BudgetScope scope(memory_limit(2 << 20));
  const auto file = must(store.storage()->open("s3://b/k"));
  Random random(3);
  const auto any_range = [&] { return ByteRange{random.below(file->size() - 300'000 + 1), random.below(300'000)}; };
  Buffer part;
  for (int round = 0; round < 300; ++round) {
    const ByteRange hints[] = {any_range(), any_range()}, range = random.one_in(2) ? hints[0] : any_range();
    if (random.one_in(3)) file->will_read(hints);
    must(file->read(range.offset, range.size, part));
    CHECK((part.text() == std::string_view(store.object).substr(range.offset, range.size)));
  }
}

TEST_CASE("an object that is replaced under a reader is an error") {
  ScriptedStore store;
  store.object = random_text(1, 1 << 20);
  const auto file = must(store.storage()->open("s3://b/k"));
  Buffer part;
  store.object = random_text(2, 1 << 20);
  check_fails(file->read(0, 10, part), Errc::corrupt, "changed");
  store.object.resize(100);
  check_fails(file->read(0, 10, part), Errc::corrupt, "does not have the 1048576 bytes");
}

}  // namespace request_test
