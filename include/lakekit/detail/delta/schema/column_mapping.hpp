// Column mapping: physical names and ids that outlive renames and drops.
#pragma once

#include "lakekit/detail/delta/actions/actions.hpp"
#include "lakekit/detail/delta/schema/properties.hpp"

namespace lakekit::detail::delta {

/// `logical` with the names and field ids of the data files, at every depth.
Result<Schema> physical_schema(const Schema& logical, ColumnMapping mode);

/// Stores `schema` in `metadata`, whose configuration is already the new one. Under column mapping, each field without
/// an id gets the next one and a fresh physical name, and `maxColumnId` rises. A field that `metadata`'s old schema
/// holds unmapped keeps its name as its physical name, so switch mapping on with the old schema first, then rename.
Status set_schema(Metadata& metadata, const Schema& schema);

/// `field` without the ids, physical names and type changes of another table, at any depth.
Field without_mapping(const Field& field);

}  // namespace lakekit::detail::delta
