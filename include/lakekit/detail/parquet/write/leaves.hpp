// How a schema becomes Parquet's tree of groups and leaf columns.
#pragma once

#include <string>
#include <vector>

#include "lakekit/api/parquet/writer.hpp"
#include "lakekit/detail/parquet/format/metadata.hpp"
#include "lakekit/detail/parquet/write/bounds.hpp"

namespace lakekit::detail::pq_write {

/// One column on the way from the top of a batch down to a leaf.
struct PathStep {
  uint32_t child = 0;  ///< Its position in its parent.
  bool nullable = false;
  bool list = false;
};

/// A leaf column, and how it is to be stored.
struct Leaf {
  std::vector<std::string> names = {};
  std::vector<PathStep> steps = {};
  Type type = {};
  pq::Physical physical = pq::Physical::boolean;
  size_t width = 0;  ///< Of a PLAIN value; 0 for booleans and byte arrays.
  Order order = Order::none;
  uint8_t max_definition = 0;
  uint8_t max_repetition = 0;
  ParquetEncoding encoding = ParquetEncoding::automatic;
  bool bloom_filter = false;
};

struct FileLayout {
  std::vector<pq::SchemaElement> elements = {};
  std::vector<Leaf> leaves = {};
};

/// Refuses what Parquet cannot hold, and options that name no column or do not suit it.
Result<FileLayout> lay_out(const Schema& schema, const ParquetWriteOptions& options);

/// The leaf's name for a message: `'a.b'`.
std::string quote_path(const Leaf& leaf);

/// True if the types have the same leaves, nested in the same way.
bool same_shape(const Type& a, const Type& b);

/// A bound as a value of the leaf's type.
Value bound_value(const Leaf& leaf, std::string_view plain);

}  // namespace lakekit::detail::pq_write
