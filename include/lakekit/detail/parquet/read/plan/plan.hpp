// What a scan is to produce, worked out once for all its files.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "lakekit/api/query/scan.hpp"
#include "lakekit/detail/expr/bound.hpp"

namespace lakekit::detail {

inline constexpr std::string_view file_number_column = "_lakekit_file";
inline constexpr std::string_view row_position_column = "_lakekit_row";

namespace pq_read {

/// The table that the files make up. scan/file_scan.hpp explains the members.
struct Shape {
  Schema schema = {};
  std::optional<Schema> physical = std::nullopt;
  bool match_by_id = false;
  std::vector<size_t> constant_columns = {};
  bool with_positions = false;
  bool no_columns = false;
};

struct Plan {
  /// Every column of the table, but structs have only the fields that are used. Positions are two more columns.
  Schema schema = {};
  Schema physical = {};  ///< Of the same shape, with the names and ids that the files use.
  bool match_by_id = false;
  std::vector<size_t> constant_columns = {};
  std::optional<size_t> position_column = std::nullopt;
  std::vector<size_t> used_columns = {};  ///< Ascending.

  BoundExpr filter = {};
  std::vector<FieldPath> outputs = {};
  Schema output_schema = {};
  std::optional<uint64_t> limit = std::nullopt;
  size_t batch_rows = default_batch_rows;
  Resources resources = {};
};

Result<Plan> make_plan(const Shape& shape, const ScanOptions& options);

}  // namespace pq_read
}  // namespace lakekit::detail
