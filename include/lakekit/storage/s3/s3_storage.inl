// Amazon S3.
#pragma once

#include "lakekit/core/config.hpp"
#include "lakekit/storage/s3/s3_storage.hpp"

namespace lakekit {

LAKEKIT_INLINE Result<std::shared_ptr<Storage>> s3_storage(const S3Options&) {
  return detail::fail(Errc::unsupported, "this build has no S3; build with -DLAKEKIT_WITH_S3=1 and link libcurl");
}

}  // namespace lakekit
