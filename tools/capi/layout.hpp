// C structs, described by offsets, to and from batches.
#pragma once

#include <vector>

#include "lakekit/api/data/builder.hpp"
#include "lakekit/lakekit.h"

namespace lakekit::capi {

/// A checked copy of a `lakekit_layout`. No struct needs to be aligned.
class StructLayout {
 public:
  static Result<StructLayout> check(const lakekit_layout* given);

  const Schema& schema() const { return schema_; }
  size_t struct_size() const { return struct_size_; }

  /// Adds `count` structs to a builder of `schema()`.
  void append(BatchBuilder& builder, const uint8_t* structs, size_t count) const;

  /// The batch as a struct column of `schema()`, with no null that a struct could not hold.
  Result<Column> fit(const Batch& batch) const;
  /// Fills `count` structs from what `fit` gave, starting at its row `first`.
  Status read(const Column& fitted, size_t first, uint8_t* structs, size_t count) const;

 private:
  Schema schema_;
  Schema lenient_schema_;               // every column nullable, so that a refusal is in C's terms
  std::vector<lakekit_field> members_;  // without their names
  size_t struct_size_ = 0;
};

}  // namespace lakekit::capi
