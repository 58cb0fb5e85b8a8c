// Partition values, as text in the log and as folder names.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/data/value.hpp"
#include "lakekit/detail/delta/schema/definition.hpp"

namespace lakekit::detail::delta {

/// The text in `partitionValues`; none for a null or an empty string.
std::optional<std::string> partition_text(const Value& value);
/// Empty text is null.
Result<Value> parse_partition_value(std::string_view text, const Type& type);
/// A file's values, in partitioning order.
Result<std::vector<Value>> partition_values_of(const Definition& table, const StringMap& texts);

/// `a=1/b=x%2Fy/`, escaped as Hive does: a plain path, which `encode_path` encodes once more for the log.
/// Overlong names are cut, since values never come from the folder.
std::string partition_folder(const StringMap& texts);

}  // namespace lakekit::detail::delta
