// Several operations that become one commit.
#pragma once

#include <memory>

#include "lakekit/api/data/structs.hpp"
#include "lakekit/api/query/snapshot.hpp"
#include "lakekit/api/table/options.hpp"

namespace lakekit {
namespace detail::txn {
class Staging;
}

/// Changes that readers see together or not at all. Each operation sees those before it. Use it from one thread.
/// Dropping it uncommitted deletes the files that it wrote.
class Transaction {
 public:
  Transaction(Transaction&& other) noexcept;
  Transaction& operator=(Transaction&& other) noexcept;
  ~Transaction();

  /// The table with this transaction's changes so far. Calling it counts as reading the whole table: a rival's change
  /// to any row then makes `commit` fail.
  Result<Snapshot> snapshot();

  /// Makes the transaction happen once. False if `txn` has been committed before: do nothing more then.
  Result<bool> claim(const TxnId& txn);

  /// Writes all of `rows`. After a failure the transaction is as it was before the call.
  Status write(BatchSource& rows, const WriteOptions& options = {});
  /// The same for `LAKEKIT_FIELDS` structs.
  template <StructRange Rows>
  Status write(const Rows& rows, const WriteOptions& options = {}) {
    StructSource<detail::mapping::RowOf<Rows>> source(rows);
    return write(source, options);
  }

  /// Commits, after any rival commits that do not conflict, and ends the transaction. Without changes, it commits
  /// nothing and gives the version that it read. `Errc::conflict`: nothing changed, and it is safe to start again.
  /// `Errc::outcome_unknown`: the commit may have landed.
  Result<Version> commit();

 private:
  friend class detail::txn::Staging;
  explicit Transaction(std::unique_ptr<detail::txn::Staging> staging);
  std::unique_ptr<detail::txn::Staging> staging_;
};

}  // namespace lakekit
