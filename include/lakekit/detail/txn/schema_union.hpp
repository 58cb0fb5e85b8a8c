// One schema for files that are read as they are, without any conversion.
#pragma once

#include "lakekit/api/data/type.hpp"

namespace lakekit::detail::txn {

/// `base`, and after its fields, at any depth, those that only `more` has. A field that either side lacks or may leave
/// null is nullable, and the null type gives way to any other. Otherwise a difference in type or in the letter case of
/// a name is `Errc::invalid_data`, worded as "column a.b is MORE'S, not BASE'S".
Result<Schema> union_of(const Schema& base, const Schema& more);

}  // namespace lakekit::detail::txn
