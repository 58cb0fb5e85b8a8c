// Table features: which we read, which we write, and the protocol that a table needs.
#pragma once

#include <string_view>

#include "lakekit/detail/delta/schema/definition.hpp"

namespace lakekit::detail::delta {

/// True if the protocol lists the feature (`deletionVectors`), or its legacy version implies it.
bool has_feature(const Protocol& protocol, Label name);

/// Refuses an unknown reader version or feature, by name.
Status check_readable(const Protocol& protocol);
/// Refuses, by name, a feature whose duties we cannot meet. Call it before any change, and before any file is written.
/// It lets pass those that `Transaction` and the row checks honour: append-only, invariants, constraints, generated
/// columns, change feed, in-commit timestamps, and row tracking through `assign_row_ids`.
Status check_writable(const Definition& table);

/// The lowest protocol that has all that `current` has, and all that the schema and properties of `metadata` use.
/// For a new table, `current` is `Protocol{}`.
Result<Protocol> required_protocol(const Protocol& current, const Metadata& metadata);
/// The lowest protocol that has all that either has.
Protocol merge_protocols(const Protocol& a, const Protocol& b);

}  // namespace lakekit::detail::delta
