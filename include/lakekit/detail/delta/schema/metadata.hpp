// The metadata that a user asks for.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lakekit/api/table/definition.hpp"
#include "lakekit/detail/delta/schema/definition.hpp"

namespace lakekit::detail::delta {

/// The checked metadata of a table that is to hold rows of `schema`, whose types become Delta's.
Result<Metadata> new_metadata(const Schema& schema, const TableDefinition& definition, int64_t now_millis);

/// Stores properties that a user gave, checked. Column mapping can be switched on, and never off.
Status set_properties(Metadata& metadata, const Properties& given);

/// Gives `metadata` the columns of `input`, and the layout and properties of `definition`.
Status define_columns(Metadata& metadata, const Schema& input, const TableDefinition& definition);

/// All of `definition` but its partitioning, as properties.
Result<Properties> properties_of(const TableDefinition& definition, const Schema& schema);

/// `names` as the schema spells them. Each is a column that is not nested, and is named once.
Result<std::vector<std::string>> flat_columns(const Schema& schema, std::span<const std::string> names,
                                              std::string_view role);

/// Refuses properties that name a column which the table lacks, or which cannot do that job.
Status check_named_columns(const Definition& table);

}  // namespace lakekit::detail::delta
