// A file's schema as a tree of our types, with the levels that place each node in its leaves' pages.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lakekit/api/data/type.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/parquet/format/metadata.hpp"

namespace lakekit::detail::pq_read {

/// An entry of a leaf starts a row of a node if its repetition level is at most `repetition` and its definition level
/// at least `exists`. That row is not null if the definition level is at least `present`.
struct Levels {
  uint8_t exists = 0;
  uint8_t present = 0;
  uint8_t repetition = 0;
};

/// How a leaf counts days. The hybrid calendar is the Julian one up to 4 October 1582.
enum class Calendar : uint8_t { gregorian, hybrid, hybrid_in_local_time };

/// A column that has pages.
struct Leaf {
  std::string path = {};  ///< The format's names, joined with dots.
  pq::Physical physical = pq::Physical::boolean;
  size_t stored_width = 0;  ///< Of a PLAIN value; 0 for booleans and byte arrays.
  Type type = {};
  Levels levels = {};
  bool nested = false;              ///< Some node above it is built from its levels.
  bool unknown_annotation = false;  ///< Its order is then unknown too.
  std::string refusal = {};         ///< Why it cannot be read, if it cannot.
  bool false_bounds = false;        ///< Its writer is known to get them wrong.
  bool false_null_counts = false;   ///< Likewise.
  Calendar calendar = Calendar::gregorian;
};

struct Node {
  Field field = {};
  /// The type of `children`. It is `field.type`, except for a variant, which is stored as a struct.
  Type stored = {};
  Levels levels = {};
  std::vector<Node> children = {};
  size_t leaf = 0;  ///< For a node without children.
  bool is_map_entry = false;
};

struct Tree {
  Node root = {};
  Schema schema = {};
  std::vector<Leaf> leaves = {};
  bool has_field_ids = false;
};

/// Applies the format's rules for lists and maps, old layouts included. Groups without any leaf are left out.
Result<Tree> build_tree(std::span<const pq::SchemaElement> elements, Reservation& memory);

}  // namespace lakekit::detail::pq_read
