// The rules for a table's protocol, schema and properties.
#pragma once

#include <functional>

#include "lakekit/detail/rules/delta/ledger.hpp"

namespace lakekit::detail::rules {

/// True if readers and writers alike must know the feature, as far as it concerns them.
bool supports(const delta::Protocol& protocol, std::string_view feature);
/// Reports a feature that `what` uses, and that the protocol does not support.
void require_feature(const delta::Protocol& protocol, std::string_view feature, std::string_view what,
                     const Site& site);

/// Empty if it is not set.
std::string_view property_of(const delta::Definition& table, std::string_view name);
bool is_on(const delta::Definition& table, std::string_view property);
bool is_iceberg_compatible(const delta::Definition& table);

/// Visits each field at any depth, the elements of lists and the entries of maps too.
void for_each_field(std::span<const Field> fields, const std::function<void(const Field&)>& visit);

/// Checks a protocol and a metaData, each and together. Null if no file can be read by them.
Result<TablePointer> check_definition(const Stated& protocol, const Stated& metadata);
/// Checks a change of definition.
void check_succession(const delta::Definition& before, const delta::Definition& after, std::string_view operation,
                      const Site& site);

/// Checks the JSON of a schema, and the mapping of its columns. Returns the greatest column id.
int64_t check_schema_text(std::string_view text, bool mapped, const Site& site);

}  // namespace lakekit::detail::rules
