// Avro schemas.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/core/result.hpp"

namespace lakekit::detail::avro {

/// Types nest at most this deep; a union is a level.
inline constexpr int max_depth = 128;

/// `choice` is a union.
enum class Kind : uint8_t {
  null,
  boolean,
  int32,
  int64,
  float32,
  float64,
  bytes,
  string,
  fixed,
  enumeration,
  array,
  map,
  record,
  choice
};

struct Node;
using NodePtr = std::shared_ptr<const Node>;

struct Node {
  Kind kind = Kind::null;
  std::string logical = {};             ///< The `logicalType`.
  int64_t size = 0;                     ///< Of a `fixed`.
  int64_t precision = 0;                ///< Of a decimal.
  int64_t scale = 0;                    ///< Of a decimal.
  std::vector<std::string> names = {};  ///< A record's fields, or an enumeration's symbols.
  std::vector<NodePtr> children = {};   ///< Fields, items, values, or the branches of a union.
  int depth = 1;                        ///< Levels in the tree.
  uint64_t weight = 1;                  ///< Nodes in the tree, with named types spelled out each time.
};

/// A recursive type is `Errc::unsupported`.
Result<NodePtr> parse_schema(std::string_view json);

}  // namespace lakekit::detail::avro
