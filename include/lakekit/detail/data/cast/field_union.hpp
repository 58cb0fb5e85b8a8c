// Merging two lists of fields.
#pragma once

#include "lakekit/api/data/type.hpp"

namespace lakekit::detail {

/// Settles a field that both sides have, or refuses. If both have it as one kind of nested type, its type is merged
/// already, and `other` has that type too. `path` names it for a message.
using SettleField = Status (*)(Field& field, const Field& other, const std::string& path);

/// Whether the first side's NOT NULL holds against the second.
enum class NotNull : uint8_t { gives_way, stays };

/// `base`, and after its fields, at any depth, those that only `more` has, as nullable. Names match in any letter case.
Result<std::vector<Field>> unite_fields(std::span<const Field> base, std::span<const Field> more, NotNull not_null,
                                        SettleField settle, const std::string& prefix = {});

/// One schema for files that are read as they are. The null type gives way to any other. Otherwise a difference in type
/// or in the letter case of a name is `Errc::invalid_data`, worded as "column a.b is MORE'S, not BASE'S".
Result<Schema> union_of(const Schema& base, const Schema& more);

}  // namespace lakekit::detail
