// What the first pass over an upsert's input learns, and the filters that find its keys.
#pragma once

#include <vector>

#include "lakekit/detail/ops/rows/upsert/events.hpp"

namespace lakekit::detail::rows {

class Survey {
 public:
  Survey(Schema table, Identity identity) : table_(std::move(table)), identity_(std::move(identity)) {}

  void add(const Events& events);

  uint64_t rows() const { return rows_; }
  uint64_t bytes() const { return bytes_; }
  /// True if some event needs values of the row that it replaces.
  bool partial() const { return partial_; }
  /// True if every event is a whole row, with a greater key than the one before.
  bool ascending() const { return ascending_; }

  /// True at least of the rows that have one of the keys. It gives each key column's values if there are at most
  /// `most_listed` events and they were few enough to keep, and otherwise its range.
  Result<Expr> key_filter(uint64_t most_listed) const;

 private:
  void widen_range(size_t part, const Column& values);
  Result<Column> sorted_values(size_t part) const;

  Schema table_;
  Identity identity_;
  uint64_t rows_ = 0;
  uint64_t bytes_ = 0;
  bool partial_ = false;
  bool ascending_ = true;
  std::vector<Value> lows_;
  std::vector<Value> highs_;
  Batch latest_keys_;
  std::vector<Batch> keys_;
  uint64_t key_bytes_ = 0;
};

}  // namespace lakekit::detail::rows
