// Amazon S3, and stores that speak its protocol. Needs the LAKEKIT_WITH_S3 opt-in.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "lakekit/api/storage/storage.hpp"

namespace lakekit {

/// An access key. With no `key_id`, requests go unsigned, which suits a public bucket.
struct S3Credentials {
  std::string key_id = {};         ///< The access key id.
  std::string secret = {};         ///< The secret access key.
  std::string session_token = {};  ///< For temporary credentials.
};

/// How to reach a store. What is left empty comes from the `AWS_*` variables, and then from the profile files.
struct S3Options {
  std::string endpoint = {};  ///< Such as `http://127.0.0.1:9000`. The default is Amazon's, for the region.
  std::string region = {};    ///< The default is `us-east-1`.
  std::string profile = {};   ///< A section of `~/.aws/credentials` and `~/.aws/config`.
  std::string ca_file = {};   ///< The certificates to trust, in place of the system's.
  /// Called before each request, from any thread, so that keys can rotate. It should cache.
  std::function<Result<S3Credentials>()> credentials = nullptr;
  unsigned attempts = 0;  ///< Tries for each request. The default is 8.
  /// A request is given up, and tried again, after this long without a connection or without a byte moving.
  Duration timeout = std::chrono::seconds(30);
};

/// A storage whose paths are `s3://bucket/key`. It makes no request until it is used.
Result<std::shared_ptr<Storage>> s3_storage(const S3Options& options = {});

}  // namespace lakekit
