// Opening tables. This is the one place that ties checkpoints, upkeep, manifests and the change feed to a commit.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/delta/log/health.hpp"
#include "lakekit/detail/delta/log/restoration.hpp"
#include "lakekit/detail/ops/changes/changed_files.hpp"
#include "lakekit/detail/ops/convert/adoption.hpp"
#include "lakekit/detail/ops/manifest/manifest.hpp"
#include "lakekit/detail/ops/upkeep/schedule.hpp"
#include "lakekit/detail/ops/verify/diagnosis.hpp"
#include "lakekit/detail/txn/evolution.hpp"
#include "lakekit/detail/txn/table_state.hpp"

namespace lakekit {
namespace detail::table {

inline txn::CommitHooks commit_hooks() {
  return {
      .check_definition = manifest::check_manifest_property,
      .complete_steps = changes::complete_change_feed,
      .before_commit = upkeep::before_commit,
      .after_commit =
          [](Table& table, const Snapshot& committed, const delta::Actions& actions) {
            manifest::update_manifest(committed, actions, table.options().durability);
            if (actions.metadata) {
              delta::report_unknown_properties(committed.state().location, table.options().on_health,
                                               actions.metadata->configuration);
            }
            upkeep::after_commit(table, committed, actions);
          },
      .on_full_disk = upkeep::on_full_disk,
  };
}

/// Creates the table unless it is there. True if this call did.
inline Result<bool> create_if_missing(Table& table, const Schema& schema, const TableDefinition& definition) {
  bool created = false;
  LAKEKIT_CHECK(table.transact([&](Transaction& transaction) -> Status {
    txn::Staging& staging = txn::Staging::of(transaction);
    created = !staging.table_exists();
    if (!created) return {};
    LAKEKIT_CHECK(txn::create_table(staging, schema, definition));
    return staging.stage({.operation = "CREATE TABLE"});
  }));
  return created;
}

}  // namespace detail::table

LAKEKIT_INLINE Result<Table> Table::open(std::string_view path, const TableOptions& options) {
  return detail::txn::TableState::open(path, options, detail::table::commit_hooks());
}

LAKEKIT_INLINE Result<Table> Table::create(std::string_view path, const Schema& schema,
                                           const TableDefinition& definition, const TableOptions& options) {
  LAKEKIT_TRY(Table table, detail::txn::TableState::locate(path, options, detail::table::commit_hooks()));
  LAKEKIT_TRY(const bool created, detail::table::create_if_missing(table, schema, definition));
  if (!created) return detail::fail(Errc::already_exists, table.path(), ": there is a table here already");
  return table;
}

LAKEKIT_INLINE Result<Table> Table::open_or_create(std::string_view path, const Schema& schema,
                                                   const TableDefinition& definition, const TableOptions& options) {
  LAKEKIT_TRY(Table table, detail::txn::TableState::locate(path, options, detail::table::commit_hooks()));
  Result<Snapshot> newest = table.state_->refresh();
  // A logger opens this way, with nobody there to run `repair`.
  const bool damaged = !newest && newest.error().code() == Errc::corrupt;
  if (damaged && detail::delta::restore_commits(table.state_->location, {}, options.on_health)) {
    newest = table.state_->refresh();
  }
  if (!newest) return newest.error();
  if (newest->version() < 0) LAKEKIT_CHECK(detail::table::create_if_missing(table, schema, definition));
  return table;
}

LAKEKIT_INLINE Result<ConvertReport> convert(std::string_view folder, const ConvertOptions& options) {
  return detail::converting::convert_folder(folder, options, detail::table::commit_hooks());
}

LAKEKIT_INLINE Result<RepairReport> repair(std::string_view path, const RepairOptions& options) {
  return detail::verifying::repair_table(path, options, detail::table::commit_hooks());
}

}  // namespace lakekit
