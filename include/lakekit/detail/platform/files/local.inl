// The storages on the machine's own file system.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/core/port.hpp"
#include "lakekit/detail/platform/files/local.hpp"

namespace lakekit {

LAKEKIT_INLINE std::shared_ptr<Storage> local_storage() {
#if LAKEKIT_WITH_OS
  return detail::storage_on(detail::local_file_system());
#else
  return port::storage();
#endif
}

LAKEKIT_INLINE std::shared_ptr<Storage> mapped_storage() {
#if LAKEKIT_WITH_OS && !defined(_WIN32) && !defined(__wasi__)
  return detail::storage_on(detail::mapping_file_system());
#else
  return local_storage();
#endif
}

}  // namespace lakekit
