// The parts of Avro's binary encoding that depend on the schema.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/hudi/avro/avro.hpp"

namespace lakekit::detail::avro {

LAKEKIT_INLINE std::string_view Decoder::symbol(const Node& enumeration) {
  const auto index = static_cast<uint64_t>(integer());
  if (index >= enumeration.names.size()) set_broken();
  return broken_ ? std::string_view() : copy_name(enumeration.names[static_cast<size_t>(index)]);
}

LAKEKIT_INLINE bool Decoder::next_item(uint64_t& left) {
  if (left == 0) {
    const int64_t count = integer();
    if (count < 0) integer();  // the size of the block in bytes
    left = count < 0 ? 0 - static_cast<uint64_t>(count) : static_cast<uint64_t>(count);
  }
  return left-- != 0 && !broken_;
}

LAKEKIT_INLINE void Decoder::skip(const Node& node) {
  if (!step()) return;
  switch (node.kind) {
    case Kind::null:
      break;
    case Kind::boolean:
      fixed(1);
      break;
    case Kind::float32:
      fixed(4);
      break;
    case Kind::float64:
      fixed(8);
      break;
    case Kind::fixed:
      fixed(node.size);
      break;
    case Kind::int32:
    case Kind::int64:
    case Kind::enumeration:
      integer();
      break;
    case Kind::bytes:
    case Kind::string:
      bytes();
      break;
    case Kind::array:
    case Kind::map:
      for (uint64_t left = 0; next_item(left);) {
        if (node.kind == Kind::map) bytes();
        skip(*node.children[0]);
      }
      break;
    case Kind::record:
      for (const NodePtr& field : node.children) skip(*field);
      break;
    case Kind::choice:
      if (const Node* chosen = branch(node)) skip(*chosen);
      break;
  }
}

}  // namespace lakekit::detail::avro
