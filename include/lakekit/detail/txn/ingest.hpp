// The streaming driver: cuts a source into commits, exactly once.
#pragma once

#include <functional>

#include "lakekit/api/table/table.hpp"
#include "lakekit/detail/txn/chunker.hpp"

namespace lakekit::detail::txn {

/// The anchor's name is an application's id, and its version the input rows that its latest `TxnId` has committed.
inline constexpr std::string_view input_rows_anchor = "lakekit:input-rows:";

/// True if the table has `txn` or a later one, durably. Refuses a malformed `txn`.
Result<bool> is_committed(Staging& staging, const TxnId& txn);

/// What an ingest does with the rows of each commit.
struct IngestOperation {
  /// Reads `rows` to the end and stages the change. `rows` passes on `place_of`, and gives no empty batches. It may
  /// return the source's `Errc::widened`: the driver then calls it again, with a new transaction.
  std::function<Status(Transaction&, BatchSource& rows)> run = nullptr;
  /// Stages the rows of the latest `run` again, after its commit met a conflict. If null, the driver keeps a
  /// small input and gives it to `run` again; for a large one the conflict is the result.
  std::function<Status(Transaction&)> redo = nullptr;
  /// In place of `run`, for rows that follow committed ones. May be null.
  std::function<Status(Transaction&, BatchSource& rows)> run_later = nullptr;
  FindHalf find_half = nullptr;
};

/// Runs `operation` once for each commit that `options` ask for, and at least once unless the `txn` is already there.
Result<WriteReport> ingest(Table& table, BatchSource& source, const CommitOptions& options,
                           const IngestOperation& operation);

}  // namespace lakekit::detail::txn
