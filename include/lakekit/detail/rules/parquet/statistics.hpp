// What a page or a chunk truly holds, and the claims that are held against it.
#pragma once

#include <string>
#include <vector>

#include "lakekit/detail/rules/parquet/pages.hpp"

namespace lakekit::detail::rules {

struct ValueRange {
  bool known = false;
  std::string min = {};
  std::string max = {};

  void add(Order order, std::string_view value);
  void add(Order order, const ValueRange& other);
};

struct Tally {
  explicit Tally(const Leaf& column);

  void add(const Entry& entry);
  void add(const Tally& page);

  int64_t rows() const { return repetitions[0]; }
  /// Entries without a value, empty and null lists included.
  int64_t nulls() const { return entries - definitions.back(); }

  const Leaf* leaf;
  int64_t entries = 0;
  int64_t nans = 0;
  int64_t bytes = 0;
  std::vector<int64_t> repetitions;  ///< How often each level occurs.
  std::vector<int64_t> definitions;
  ValueRange range;      ///< In the leaf's order, without NaN.
  ValueRange old_range;  ///< In the order of the deprecated bounds.
  ValueRange nan_range;
};

/// Checks a `Statistics`, but for its `distinct_count`.
void check_statistics(const Thrift& statistics, const Tally& tally, const Site& site);
/// Checks a `SizeStatistics`.
void check_sizes(const Thrift& sizes, const Tally& tally, const Site& site);

/// The offset index and the column index of a chunk.
class PageIndexes {
 public:
  /// Either is null if the chunk has none.
  PageIndexes(const Chunk& chunk, const Thrift* offsets, const Thrift* bounds);

  /// Call it for each data page in turn.
  void check_page(const Page& page, const Tally& tally, int64_t first_row, bool starts_row);
  void finish() const;

 private:
  void check_entry(const Tally& tally, const Site& site) const;
  void check_boundary_order() const;

  const Chunk& chunk_;
  const Thrift* offsets_;
  const Thrift* bounds_;
  size_t page_ = 0;
};

}  // namespace lakekit::detail::rules
