// The state of an open table, and running transactions on it.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/delta/log/publish.hpp"
#include "lakekit/detail/snapshot/history.hpp"
#include "lakekit/detail/txn/staging.hpp"
#include "lakekit/detail/txn/table_state.hpp"

namespace lakekit {
namespace detail::txn {

LAKEKIT_INLINE Error no_table(const delta::TableLocation& location) {
  return fail(Errc::not_found, location.path, ": there is no Delta table here");
}

LAKEKIT_INLINE TableState::TableState(const Snapshot& snapshot, TableOptions table_options,
                                      const CommitHooks& commit_hooks)
    : options(std::move(table_options)), location(snapshot.state().location), hooks(commit_hooks), cached_(snapshot) {}

LAKEKIT_INLINE Table TableState::at(const Snapshot& snapshot, TableOptions options, const CommitHooks& hooks) {
  options.storage = snapshot.state().location.storage;
  return Table(std::make_shared<TableState>(snapshot, std::move(options), hooks));
}

LAKEKIT_INLINE Result<Table> TableState::locate(std::string_view path, const TableOptions& options,
                                                const CommitHooks& hooks) {
  LAKEKIT_TRY(Location place, open_storage(path, options.storage));
  return at(snapshot::empty_snapshot({std::move(place.storage), std::move(place.path)}, options.resources), options,
            hooks);
}

LAKEKIT_INLINE Result<Table> TableState::open(std::string_view path, const TableOptions& options,
                                              const CommitHooks& hooks) {
  LAKEKIT_TRY(Table table, locate(path, options, hooks));
  LAKEKIT_TRY(const Snapshot newest, of(table).refresh());
  if (newest.version() >= 0 || options.allow_missing) return table;
  LAKEKIT_CHECK(delta::check_vacant(of(table).location));
  return no_table(of(table).location);
}

LAKEKIT_INLINE Snapshot TableState::cached() {
  const LockGuard lock(mutex_);
  return cached_;
}

/// The newest version, or the state before version 0 if the log holds none.
inline Result<Snapshot> load_or_empty(const Snapshot& empty) {
  const snapshot::SnapshotState& state = empty.state();
  auto loaded = snapshot::load_snapshot(state.location, state.resources);
  if (loaded || loaded.error().code() != Errc::not_found) return loaded;
  LAKEKIT_TRY(const delta::LogListing listing, delta::list_log(state.location));
  if (listing.latest() < 0) return empty;
  return snapshot::load_snapshot(state.location, state.resources);
}

LAKEKIT_INLINE Result<Snapshot> TableState::refresh() {
  const BudgetScope budget(options.resources.memory);
  const Snapshot known = cached();
  LAKEKIT_TRY(Snapshot newest, known.version() < 0 ? load_or_empty(known) : snapshot::refresh_snapshot(known));
  // A table that was replaced may be at a lower version, so only another thread's progress keeps the cache.
  const LockGuard lock(mutex_);
  if (&cached_.state() == &known.state() || newest.version() > cached_.version()) cached_ = newest;
  return newest;
}

LAKEKIT_INLINE void TableState::learn(const Snapshot& committed) {
  const LockGuard lock(mutex_);
  if (committed.version() > cached_.version()) cached_ = committed;
}

LAKEKIT_INLINE bool Retries::after(const Error& error) {
  constexpr unsigned max_retries = 50;
  if (++count_ > max_retries) return false;
  TableState& state = TableState::of(table_);
  if (error.code() == Errc::no_space) return state.hooks.on_full_disk(table_);
  if (error.code() != Errc::conflict) return false;
  delta::back_off(*state.options.storage, count_ - 1);
  return true;
}

}  // namespace detail::txn

LAKEKIT_INLINE const std::string& Table::path() const {
  return state_->location.path;
}

LAKEKIT_INLINE const TableOptions& Table::options() const {
  return state_->options;
}

LAKEKIT_INLINE Result<Snapshot> Table::snapshot() const {
  Snapshot newest = state_->cached();
  if (newest.version() < 0) return detail::txn::no_table(state_->location);
  return newest;
}

LAKEKIT_INLINE Result<Snapshot> Table::snapshot(const AsOf& as_of) const {
  const detail::BudgetScope budget(options().resources.memory);
  const bool names_a_point = as_of.timestamp || !as_of.savepoint.empty();
  LAKEKIT_TRY(const Snapshot newest, names_a_point ? refresh() : snapshot());
  return detail::snapshot::snapshot_as_of(newest, as_of);
}

LAKEKIT_INLINE Result<Snapshot> Table::refresh() const {
  LAKEKIT_CHECK(state_->refresh());
  return snapshot();
}

LAKEKIT_INLINE Result<Transaction> Table::begin() {
  LAKEKIT_TRY(const Snapshot newest, state_->refresh());
  return detail::txn::Staging::begin(*this, newest);
}

LAKEKIT_INLINE Result<Version> Table::transact(const std::function<Status(Transaction&)>& operation) {
  const detail::BudgetScope budget(options().resources.memory);
  const auto attempt = [&]() -> Result<Version> {
    LAKEKIT_TRY(Transaction transaction, begin());
    LAKEKIT_CHECK(operation(transaction));
    return transaction.commit();
  };
  for (detail::txn::Retries retries(*this);;) {
    auto version = attempt();
    if (version || !retries.after(version.error())) return version;
  }
}

}  // namespace lakekit
