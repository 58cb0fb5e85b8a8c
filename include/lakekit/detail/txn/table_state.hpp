// What the copies of a `Table` share.
#pragma once

#include <mutex>

#include "lakekit/log/state.hpp"
#include "lakekit/table/table.hpp"
#include "lakekit/table/upkeep/hooks.hpp"

namespace lakekit::detail::table {

struct TableState {
  static TableState& of(const Table& table) { return *table.state_; }
  /// A handle that has seen `snapshot`, and nothing later.
  static Table at(const Snapshot& snapshot, TableOptions options);

  TableState(const Snapshot& snapshot, TableOptions table_options);

  /// The newest version seen, which is -1 for a missing table.
  Snapshot cached();
  /// Reads the commits made since.
  Result<Snapshot> refresh();
  /// Notes a commit of our own.
  void learn(const Snapshot& committed);

  const TableOptions options;
  const delta::TableLocation location;
  upkeep::HookState hooks;

 private:
  std::mutex mutex_;
  Snapshot cached_;
};

Error no_table(const delta::TableLocation& location);
/// Where there is no Delta table: refuses a file, and a Hudi table.
Status check_vacant(const delta::TableLocation& location);
/// The version that `as_of` names, looking back from `newest`.
Result<Snapshot> snapshot_as_of(const Snapshot& newest, const AsOf& as_of);

/// Decides whether work that failed is run again, and waits before it is.
class Retries {
 public:
  explicit Retries(Table& table) : table_(table) {}

  /// True after a conflict, and after a full disk on which the upkeep policy made room, up to a limit.
  bool after(const Error& error);

 private:
  Table& table_;
  unsigned count_ = 0;
};

/// Sleeps for a random time that grows with `attempt`, so that rivals fall out of step.
void back_off(Storage& storage, unsigned attempt);

}  // namespace lakekit::detail::table
