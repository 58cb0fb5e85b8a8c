// Variants from the struct that they are stored as, shredded or not.
#pragma once

#include "lakekit/api/data/column.hpp"

namespace lakekit::detail::pq_read {

/// Refuses a struct that is not a variant's `metadata`, `value` and `typed_value` as the shredding rules allow them.
Status check_variant_layout(const Type& stored);

/// The column of variants that a struct column of that layout holds. Without shredding, nothing is copied.
Result<Column> assemble_variants(const Column& stored);

}  // namespace lakekit::detail::pq_read
