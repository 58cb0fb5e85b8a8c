// The schema of a Parquet file as it is stored, before any rule for lists and maps is applied.
#pragma once

#include <string>
#include <vector>

#include "lakekit/detail/parquet/format/metadata.hpp"
#include "lakekit/detail/parquet/layout/thrift_tree.hpp"

namespace lakekit::detail::pq_layout {

struct Element {
  const Node* stored = nullptr;  ///< Its `SchemaElement`.
  size_t parent = 0;
  std::vector<size_t> children = {};
  size_t first_leaf = 0;  ///< The number of leaves before it.
  int depth = 0;
  int max_definition = 0;
  int max_repetition = 0;
  bool is_leaf = false;
  pq::LogicalType declared = {};   ///< From `logicalType`.
  pq::LogicalType converted = {};  ///< From `converted_type`, `scale` and `precision`.

  std::string_view name() const { return (*stored)["name"].bytes; }
  pq::Physical physical() const { return static_cast<pq::Physical>((*stored)["type"].number); }
  pq::Repetition repetition() const { return static_cast<pq::Repetition>((*stored)["repetition_type"].number); }
  const pq::LogicalType& logical() const { return declared.kind == pq::Logical::none ? converted : declared; }
};

/// It borrows the footer.
struct Outline {
  std::vector<Element> elements = {};  ///< Depth first, from the root.
  std::vector<size_t> leaves = {};     ///< Positions in `elements`.
  Reservation memory = {};

  /// The names below the root, joined with dots. Very long ones are cut.
  std::string path_of(const Element& element) const;
  /// The child of that name, or null.
  const Element* child(const Element& parent, std::string_view name) const;
};

/// `Errc::corrupt` if the list `schema` is not one tree.
Result<Outline> outline_of(const Node& schema);

/// `DECIMAL(scale=2, precision=9)`, for the field `logicalType`. Empty if it is missing.
std::string logical_text(const Node& logical);

}  // namespace lakekit::detail::pq_layout
