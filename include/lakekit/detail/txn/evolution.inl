// The metadata that a write gives a table: a new one, or more columns.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/clustering.hpp"
#include "lakekit/detail/txn/evolution.hpp"
#include "lakekit/detail/txn/stored_rows.hpp"
#include "lakekit/detail/write/row_checks.hpp"

namespace lakekit::detail::txn {

LAKEKIT_INLINE Status stage_metadata(Staging& staging, delta::Metadata metadata, Change change) {
  change.actions.metadata = std::move(metadata);
  LAKEKIT_CHECK(staging.stage(std::move(change)));
  LAKEKIT_CHECK(delta::check_named_columns(staging.definition()));
  LAKEKIT_CHECK(delta::check_clustering(staging.base().state(), staging.definition()));
  LAKEKIT_TRY(const Snapshot view, staging.view());
  LAKEKIT_CHECK(writing::RowChecks::make(view));
  return {};
}

LAKEKIT_INLINE Status create_table(Staging& staging, const Schema& input, const TableDefinition& definition) {
  LAKEKIT_CHECK(delta::check_vacant(staging.location()));
  LAKEKIT_TRY(delta::Metadata metadata, delta::new_metadata(input, definition, staging.now_millis()));
  return stage_metadata(staging, std::move(metadata));
}

LAKEKIT_INLINE Status ensure_table(Staging& staging, const Schema& input, const TableDefinition& definition) {
  if (!staging.table_exists()) return create_table(staging, input, definition);
  const std::string& path = staging.location().path;
  const delta::Definition& table = staging.definition();
  const std::vector<std::string>& partitioning = table.metadata.partition_columns;
  LAKEKIT_TRY(const auto wanted, delta::flat_columns(table.schema, definition.partition_by, "partitioning"));
  if (!wanted.empty() && wanted != partitioning) {
    const std::string layout = partitioning.empty() ? "not partitioned" : "partitioned by " + join(partitioning, ", ");
    return fail(Errc::invalid_argument, path, ": the table is ", layout, "; to partition it by ", join(wanted, ", "),
                ", overwrite it and its schema");
  }

  LAKEKIT_TRY(const Properties given, delta::properties_of(definition, table.schema));
  LAKEKIT_TRY(const Properties checked, delta::checked_properties(given));
  Properties missing;
  for (const auto& [name, value] : checked) {
    const auto stored = table.metadata.configuration.find(name);
    const bool is_stored = stored != table.metadata.configuration.end();
    if (is_stored && stored->second == value) continue;
    if (is_stored || name.starts_with(delta::property::constraint_prefix)) {
      return fail(Errc::invalid_argument, path, ": the table's ", name, " is ",
                  is_stored ? quote(stored->second) : "not set", ", not ", quote(value), "; change it with alter");
    }
    missing[name] = value;
  }
  if (missing.empty()) return {};
  delta::Metadata metadata = table.metadata;
  LAKEKIT_CHECK(delta::set_properties(metadata, missing));
  LAKEKIT_CHECK(stage_metadata(staging, std::move(metadata)));
  return missing.contains(delta::property::key) ? check_stored_keys(staging) : Status();
}

LAKEKIT_INLINE Status replace_schema(Staging& staging, const Schema& input, const TableDefinition& definition) {
  delta::Metadata metadata = staging.definition().metadata;
  LAKEKIT_CHECK(delta::define_columns(metadata, input, definition));
  if (metadata == staging.definition().metadata) return {};
  return stage_metadata(staging, std::move(metadata));
}

}  // namespace lakekit::detail::txn
