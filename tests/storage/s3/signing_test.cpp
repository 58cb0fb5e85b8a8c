#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/storage/s3/sha256.hpp"
#include "lakekit/detail/storage/s3/wire.hpp"
#include "support/check.hpp"

namespace signing_test {

using namespace lakekit;
using namespace lakekit::detail;
using namespace lakekit::detail::s3;

/// The signature of a request under the key, bucket and date of the examples in Amazon's S3 reference.
std::string example_signature(std::string_view method, std::string_view key, const Fields& query, Fields headers,
                              std::string_view body = "") {
  headers["host"] = "examplebucket.s3.amazonaws.com";
  headers["x-amz-content-sha256"] = to_hex(sha256(as_bytes(body)));
  sign({method, "/" + encode_key(key), encode_query(query), "us-east-1", *parse_xml_date("2013-05-24T00:00:00Z")},
       {"AKIAIOSFODNN7EXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"}, headers);
  return headers["authorization"].substr(headers["authorization"].rfind('=') + 1);
}

TEST_CASE("requests are signed as in Amazon's examples") {
  CHECK(example_signature("GET", "test.txt", {}, {{"range", "bytes=0-9"}}) ==
        "f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41");
  CHECK(example_signature("GET", "", {{"prefix", "J"}, {"max-keys", "2"}}, {}) ==
        "34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7");
  const Fields headers = {{"date", "Fri, 24 May 2013 00:00:00 GMT"}, {"x-amz-storage-class", "REDUCED_REDUNDANCY"}};
  CHECK(example_signature("PUT", "test$file.text", {}, headers, "Welcome to Amazon S3.") ==
        "98ad721746da40c64f1a55b78f14c238d841ea1380cd77a1b5971af0ece108bd");
}

TEST_CASE("SHA-256 and its HMAC agree with Python's at every length around the block size") {
  Sha256 all;
  for (size_t length = 0; length < 200; ++length) {
    const std::string text(length, static_cast<char>(length));
    all.add(as_bytes(text)).add(sha256(as_bytes(text))).add(hmac_sha256(as_bytes(text), text));
  }
  CHECK(to_hex(all.digest()) == "9a0b6cc082654c5b27b3d47a98d4adb7837eddffb75530d8ca57f847cb99c599");
}

TEST_CASE("dates and XML are read, and malformed ones are not guessed at") {
  CHECK((*parse_http_date("Tue, 31 Dec 2024 23:59:58 GMT") + std::chrono::milliseconds(250) ==
         *parse_xml_date("2024-12-31T23:59:58.250Z")));
  CHECK(!parse_http_date("Tue, 31 Feb 2024 23:59:58 GMT"));
  CHECK(!parse_xml_date("2024-12-31"));
  CHECK(xml_text("<KeyCount>1</KeyCount><Key a='b'>&lt;&#34;&#xe9;&amp;lt;&x;&</Key>", "Key") == "<\"é&lt;&x;&");
  CHECK(xml_elements("<a>1</a><a>2</a><a>cut", "a").size() == 2);
  CHECK(xml_text("<a", "a").empty());
}

}  // namespace signing_test
