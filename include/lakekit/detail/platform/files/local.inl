// The storages on the machine's own file system.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/platform/files/local.hpp"

namespace lakekit {

LAKEKIT_INLINE std::shared_ptr<Storage> local_storage() {
  return detail::storage_on(detail::local_file_system());
}

}  // namespace lakekit
