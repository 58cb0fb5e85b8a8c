// The type codes of Thrift's compact protocol.
#pragma once

#include <cstdint>

namespace lakekit::detail::thrift {

/// A boolean field holds its value in its type.
enum class Wire : uint8_t { stop, yes, no, i8, i16, i32, i64, real, binary, list, set, map, structure, uuid };

/// Values that are skipped may nest this deep.
inline constexpr int max_depth = 32;

}  // namespace lakekit::detail::thrift
