// The metadata that a write gives a table: a new one, or more columns.
#pragma once

#include "lakekit/detail/delta/schema/metadata.hpp"
#include "lakekit/detail/txn/staging.hpp"

namespace lakekit::detail::txn {

/// Stages a missing table's creation.
Status create_table(Staging& staging, const Schema& input, const TableDefinition& definition);

/// The same if the table is missing. For one that exists, refuses a `definition` that contradicts it, and stages the
/// key, ordering column and properties that it lacks. A new key is checked against the stored rows.
Status ensure_table(Staging& staging, const Schema& input, const TableDefinition& definition);

/// Stages `input` and `definition` in place of the table's schema and partitioning. Its files must all be removed.
Status replace_schema(Staging& staging, const Schema& input, const TableDefinition& definition);

/// Stages `metadata`, once its key and its rules are seen to fit its schema.
Status stage_metadata(Staging& staging, delta::Metadata metadata, Change change = {});
/// A field of some input as a table holds it when it is added: in Delta's types, and without another table's rules.
Field added_field(const Field& field);
/// `after`, with a record of each type that is wider than in `before`. Any new fields come last.
std::vector<Field> with_type_changes(std::span<const Field> before, std::span<const Field> after);

/// Stages the columns and struct fields of `input` that the table lacks, as nullable; and wider types, if the table has
/// type widening. Stages nothing if there are none.
Status merge_schema(Staging& staging, const Schema& input);

}  // namespace lakekit::detail::txn
