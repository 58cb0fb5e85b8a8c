// Avro's container files.
#pragma once

#include <string>

#include "lakekit/core/buffer.hpp"

namespace lakekit::detail::avro {

/// True if `bytes` start as a container file does.
inline bool is_container(Bytes bytes) {
  return as_text(bytes).starts_with("Obj\x01");
}

/// The first record of an uncompressed container file, as JSON. Null fields are left out, and bytes are base64.
Result<std::string> container_as_json(Bytes bytes);

}  // namespace lakekit::detail::avro
