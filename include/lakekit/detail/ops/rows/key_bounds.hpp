// The filter that finds the stored rows with some keys.
#pragma once

#include <span>
#include <vector>

#include "lakekit/api/data/batch.hpp"
#include "lakekit/api/query/expr.hpp"
#include "lakekit/api/query/snapshot.hpp"

namespace lakekit::detail::rows {

/// About the size of the rows once their dictionaries are decoded.
uint64_t plain_size(const Batch& rows);

/// The range of each column of some keys, and the keys themselves while they are few.
class KeyBounds {
 public:
  /// `subjects` say, for each column of a key, what it is in a stored row.
  explicit KeyBounds(std::vector<Expr> subjects) : subjects_(std::move(subjects)), parts_(subjects_.size()) {}

  /// `ascending` promises that the first column ascends, and has no null.
  void add(const Batch& keys, bool ascending = false);

  /// For choosing among the files of `table`: true at least of the rows that have one of the keys.
  Result<Expr> file_filter(const Snapshot& table) const;
  /// The same for a scan of those files.
  Result<Expr> row_filter() const;

 private:
  struct Part {
    Value low = {};
    Value high = {};
    bool has_null = false;
  };

  static void widen(Part& part, const Column& values, bool ascending);
  Result<Column> sorted_values(size_t part) const;
  Result<Expr> filter(uint64_t most_listed) const;

  std::vector<Expr> subjects_;
  std::vector<Part> parts_;
  uint64_t rows_ = 0;
  std::vector<Batch> keys_;
  uint64_t key_bytes_ = 0;
};

}  // namespace lakekit::detail::rows
