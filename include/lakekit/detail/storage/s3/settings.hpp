// Filling in S3 options from the environment and the profile files.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "lakekit/api/storage/s3_storage.hpp"

namespace lakekit::detail::s3 {

/// The machine, as far as S3 asks about it.
struct Environment {
  std::function<std::string(const char* name)> variable = nullptr;  ///< Empty if it is not set.
  std::shared_ptr<Storage> local = nullptr;                         ///< Profile files, scratch space and the clock.
};

struct Settings {
  S3Options options = {};  ///< With `region`, `attempts` and `credentials` set.
  std::string scheme = "https";
  std::string host = {};       ///< With any port. Empty for Amazon's.
  std::string base_path = {};  ///< What follows the host in the endpoint.
  bool bucket_in_host = true;
};

Result<Settings> resolve_settings(S3Options options, const Environment& environment);

/// True if `text` can stand in a host name: it is not empty, and has only letters, digits, `.`, `_` and `-`.
bool is_host_text(std::string_view text);

}  // namespace lakekit::detail::s3
