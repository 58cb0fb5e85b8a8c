// One HTTP exchange, behind an interface so that tests can script the replies.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "lakekit/api/storage/s3_storage.hpp"

namespace lakekit::detail::s3 {

/// Headers, with names in lower case, or query parameters. Signing needs both sorted.
using Fields = std::map<std::string, std::string, std::less<>>;

struct HttpRequest {
  std::string_view method = "GET";
  std::string url = {};
  Fields headers = {};
  const ReadableFile* body = nullptr;
  uint64_t send_rate = 0;  ///< Bytes a second; 0 is no limit.
  uint64_t max_reply = 0;  ///< A longer body is an error.
};

struct HttpReply {
  int status = 0;  ///< 0 if no whole reply came.
  Fields headers = {};
  Buffer body = {};
  std::string failure = {};  ///< Why no whole reply came.
  bool sent = true;          ///< False if the server cannot have seen the request.

  /// Empty if there is none.
  std::string_view header(std::string_view name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? std::string_view() : found->second;
  }
};

/// Thread-safe.
class Transport {
 public:
  virtual ~Transport() = default;
  /// An error is one that trying again cannot cure, such as a certificate that does not verify.
  virtual Result<HttpReply> exchange(const HttpRequest& request) = 0;
};

/// Defined only with the opt-in.
Result<std::shared_ptr<Transport>> curl_transport(const S3Options& options);

}  // namespace lakekit::detail::s3
