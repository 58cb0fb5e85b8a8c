#include "lakekit/detail/storage/path.hpp"

#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/platform/environment.hpp"
#include "support/check.hpp"

namespace path_test {

using namespace lakekit;
using namespace lakekit::detail;
using namespace testing;

TEST_CASE("paths are normalised without leaving their root") {
  CHECK(normalize_path("a//b/./c/../d/") == "a/b/d");
  CHECK(normalize_path("../a/../..") == "../..");
  CHECK(normalize_path("/../a") == "/a");
  CHECK(normalize_path("/") == "/");
  CHECK(normalize_path("a/..") == ".");
  CHECK(normalize_path("s3://bucket/a/../../b/") == "s3://bucket/b");
  CHECK(normalize_path("s3://bucket/") == "s3://bucket");
}

TEST_CASE("a path from a log is decoded once, and a plus is not a space") {
  CHECK(resolve_uri("t%41", "p=a%2520b/f+g") == "t%41/p=a%20b/f+g");
  CHECK(resolve_uri("t", "at=08:15/f") == "t/at=08:15/f");
  for (const char* uri : {"/a%20b/f", "file:/a%20b/f", "file:///a%20b/f", "FILE://localhost/a%20b/f"}) {
    CHECK(resolve_uri("t", uri) == "/a b/f");
  }
  CHECK(resolve_uri("s3://b/t", "s3a://c/k%20") == "s3://c/k ");
  CHECK(resolve_uri("s3://b/t", "/k") == "s3://b/k");
  CHECK(absolute_uri("/a b/p=%") == "file:///a%20b/p=%25");
  CHECK(resolve_uri("t", absolute_uri("s3://b/a b%20")) == "s3://b/a b%20");
}

TEST_CASE("a URL chooses its storage, and a plain path stays as it is") {
  CHECK(must(open_storage("a%20b:c/")).path == "a%20b:c");
  CHECK(must(open_storage("file:///a%20b//")).path == "/a b");
  CHECK(must(open_storage("S3A://bucket/t/", memory_storage())).path == "s3://bucket/t");
  check_fails(open_storage(""), Errc::invalid_argument, "empty");
  if (!on_windows) check_fails(open_storage("file://host/a"), Errc::invalid_argument, "cannot name a host");
  check_fails(open_storage("file:///a%00b"), Errc::invalid_argument, "zero byte");
  check_fails(open_storage("gs://bucket/t"), Errc::unsupported, "gs://");
}

}  // namespace path_test
