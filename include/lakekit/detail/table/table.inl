// Opening tables, and running transactions on them.
#pragma once

#include <algorithm>

#include "lakekit/core/config.hpp"
#include "lakekit/core/uuid.hpp"
#include "lakekit/log/anchors.hpp"
#include "lakekit/log/history.hpp"
#include "lakekit/log/listing.hpp"
#include "lakekit/table/evolution.hpp"
#include "lakekit/table/table_state.hpp"

namespace lakekit {
namespace detail::table {

LAKEKIT_INLINE Error no_table(const delta::TableLocation& location) {
  return fail(Errc::not_found, location.path, ": there is no Delta table here");
}

LAKEKIT_INLINE Status check_vacant(const delta::TableLocation& location) {
  LAKEKIT_TRY(const auto entry, location.storage->stat(location.path));
  if (!entry) return {};
  if (!entry->is_folder)
    return fail(Errc::invalid_argument, location.path, ": this is a file, and a table is a folder");
  LAKEKIT_TRY(const auto hudi, location.storage->stat(location.file(".hoodie")));
  if (!hudi) return {};
  return fail(Errc::unsupported, location.path, ": this is a Hudi table, which is only read; convert it first");
}

LAKEKIT_INLINE TableState::TableState(const Snapshot& snapshot, TableOptions table_options)
    : options(std::move(table_options)), location(snapshot.state().location), cached_(snapshot) {}

LAKEKIT_INLINE Table TableState::at(const Snapshot& snapshot, TableOptions options) {
  options.storage = snapshot.state().location.storage;
  return Table(std::make_shared<TableState>(snapshot, std::move(options)));
}

LAKEKIT_INLINE Snapshot TableState::cached() {
  const std::lock_guard lock(mutex_);
  return cached_;
}

/// The newest version, or the state before version 0 if the log holds none.
inline Result<Snapshot> load_or_empty(const Snapshot& empty) {
  const delta::SnapshotState& state = empty.state();
  auto loaded = delta::load_snapshot(state.location, state.resources);
  if (loaded || loaded.error().code() != Errc::not_found) return loaded;
  LAKEKIT_TRY(const delta::LogListing listing, delta::list_log(state.location));
  if (listing.latest() < 0) return empty;
  return delta::load_snapshot(state.location, state.resources);
}

LAKEKIT_INLINE Result<Snapshot> TableState::refresh() {
  const BudgetScope budget(options.resources.memory);
  const Snapshot known = cached();
  LAKEKIT_TRY(Snapshot newest, known.version() < 0 ? load_or_empty(known) : delta::refresh_snapshot(known));
  // A table that was replaced may be at a lower version, so only another thread's progress keeps the cache.
  const std::lock_guard lock(mutex_);
  if (&cached_.state() == &known.state() || newest.version() > cached_.version()) cached_ = newest;
  return newest;
}

LAKEKIT_INLINE void TableState::learn(const Snapshot& committed) {
  const std::lock_guard lock(mutex_);
  if (committed.version() > cached_.version()) cached_ = committed;
}

LAKEKIT_INLINE void back_off(Storage& storage, unsigned attempt) {
  if (attempt == 0) return;
  const uint64_t most_micros = uint64_t{500} << std::min(attempt, 8u);
  storage.sleep(Duration(static_cast<int64_t>(random_bits() % most_micros)));
}

LAKEKIT_INLINE bool Retries::after(const Error& error) {
  constexpr unsigned max_retries = 50;
  if (++count_ > max_retries) return false;
  TableState& state = TableState::of(table_);
  if (error.code() == Errc::no_space) return upkeep::on_full_disk(table_, state.hooks);
  if (error.code() != Errc::conflict) return false;
  back_off(*state.options.storage, count_ - 1);
  return true;
}

/// A handle that has read nothing yet.
inline Result<Table> locate(std::string_view path, const TableOptions& options) {
  LAKEKIT_TRY(Location place, open_storage(path, options.storage));
  const Snapshot empty = delta::empty_snapshot({std::move(place.storage), std::move(place.path)}, options.resources);
  return TableState::at(empty, options);
}

/// Creates the table unless it is there. True if this call did.
inline Result<bool> create_if_missing(Table& table, const Schema& schema, const TableDefinition& definition) {
  bool created = false;
  LAKEKIT_CHECK(table.transact([&](Transaction& transaction) -> Status {
    Staging& staging = Staging::of(transaction);
    created = !staging.table_exists();
    if (!created) return {};
    LAKEKIT_CHECK(create_table(staging, schema, definition));
    return staging.stage({.operation = "CREATE TABLE"});
  }));
  return created;
}

LAKEKIT_INLINE Result<Snapshot> snapshot_as_of(const Snapshot& newest, const AsOf& as_of) {
  const delta::SnapshotState& state = newest.state();
  if (as_of.version.has_value() + as_of.timestamp.has_value() + !as_of.savepoint.empty() > 1) {
    return fail(Errc::invalid_argument, state.location.path, ": give only one of a version, a time and a savepoint");
  }
  Version version = as_of.version.value_or(state.version);
  if (as_of.timestamp) {
    LAKEKIT_TRY(version, delta::version_at(newest, *as_of.timestamp));
  } else if (!as_of.savepoint.empty()) {
    LAKEKIT_TRY(version, delta::savepoint_version(newest, as_of.savepoint));
  }
  if (version == state.version) return newest;
  return delta::load_snapshot(state.location, state.resources, version);
}

}  // namespace detail::table

LAKEKIT_INLINE Result<Table> Table::open(std::string_view path, const TableOptions& options) {
  LAKEKIT_TRY(Table table, detail::table::locate(path, options));
  LAKEKIT_TRY(const Snapshot newest, table.state_->refresh());
  if (newest.version() >= 0 || options.allow_missing) return table;
  LAKEKIT_CHECK(detail::table::check_vacant(table.state_->location));
  return detail::table::no_table(table.state_->location);
}

LAKEKIT_INLINE Result<Table> Table::create(std::string_view path, const Schema& schema,
                                           const TableDefinition& definition, const TableOptions& options) {
  LAKEKIT_TRY(Table table, detail::table::locate(path, options));
  LAKEKIT_TRY(const bool created, detail::table::create_if_missing(table, schema, definition));
  if (!created) return detail::fail(Errc::already_exists, table.path(), ": there is a table here already");
  return table;
}

LAKEKIT_INLINE Result<Table> Table::open_or_create(std::string_view path, const Schema& schema,
                                                   const TableDefinition& definition, const TableOptions& options) {
  LAKEKIT_TRY(Table table, detail::table::locate(path, options));
  LAKEKIT_TRY(const Snapshot newest, table.state_->refresh());
  if (newest.version() < 0) LAKEKIT_CHECK(detail::table::create_if_missing(table, schema, definition));
  return table;
}

LAKEKIT_INLINE const std::string& Table::path() const {
  return state_->location.path;
}

LAKEKIT_INLINE const TableOptions& Table::options() const {
  return state_->options;
}

LAKEKIT_INLINE Result<Snapshot> Table::snapshot() const {
  Snapshot newest = state_->cached();
  if (newest.version() < 0) return detail::table::no_table(state_->location);
  return newest;
}

LAKEKIT_INLINE Result<Snapshot> Table::snapshot(const AsOf& as_of) const {
  const detail::BudgetScope budget(options().resources.memory);
  const bool names_a_point = as_of.timestamp || !as_of.savepoint.empty();
  LAKEKIT_TRY(const Snapshot newest, names_a_point ? refresh() : snapshot());
  return detail::table::snapshot_as_of(newest, as_of);
}

LAKEKIT_INLINE Result<Snapshot> Table::refresh() const {
  LAKEKIT_CHECK(state_->refresh());
  return snapshot();
}

LAKEKIT_INLINE Result<Transaction> Table::begin() {
  LAKEKIT_TRY(const Snapshot newest, state_->refresh());
  return detail::table::Staging::begin(*this, newest);
}

LAKEKIT_INLINE Result<Version> Table::transact(const std::function<Status(Transaction&)>& operation) {
  const detail::BudgetScope budget(options().resources.memory);
  const auto attempt = [&]() -> Result<Version> {
    LAKEKIT_TRY(Transaction transaction, begin());
    LAKEKIT_CHECK(operation(transaction));
    return transaction.commit();
  };
  for (detail::table::Retries retries(*this);;) {
    auto version = attempt();
    if (version || !retries.after(version.error())) return version;
  }
}

}  // namespace lakekit
