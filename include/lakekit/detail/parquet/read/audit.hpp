// What `convert` and `verify` need to know of a Parquet file.
#pragma once

#include <optional>
#include <vector>

#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/detail/expr/bound.hpp"

namespace lakekit::detail {

/// What a footer says of one column over the whole file.
struct FooterStatistics {
  FieldPath path = {};  ///< In the reader's schema.
  Value min = {};       ///< True but maybe loose; null if unknown, distrusted, or there is no value.
  Value max = {};       ///< Likewise. It leaves out NaN.
  std::optional<int64_t> null_count = std::nullopt;
  bool may_hold_nan = false;
};

/// For each column that is not nested, at the top or inside structs, in schema order.
std::vector<FooterStatistics> footer_statistics(const ParquetReader& reader);

/// A bound as a string, in hexadecimal if it is not text. Null stays null.
Value bound_text(const Value& bound);

/// Reads and checks every page index and Bloom filter. With a scan of all columns, which decodes every page and checks
/// its CRC, that covers the file.
Status check_indexes(const ParquetReader& reader);

}  // namespace lakekit::detail
