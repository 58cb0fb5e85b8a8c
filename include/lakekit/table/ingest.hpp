// The streaming driver: cuts a source into commits, exactly once.
#pragma once

#include <functional>

#include "lakekit/table/table.hpp"

namespace lakekit::detail::table {

/// What an ingest does with the rows of each commit.
struct IngestOperation {
  /// Reads `rows` to the end and stages the change. `rows` passes on `place_of`, and gives no empty batches. It may
  /// return the source's `Errc::widened`: the driver then calls it again, with a new transaction.
  std::function<Status(Transaction&, BatchSource& rows)> run = nullptr;
  /// Stages the rows of the latest `run` again, after its commit met a conflict. Null: the conflict is the result.
  std::function<Status(Transaction&)> redo = nullptr;
};

/// Runs `operation` once for each commit that `options` ask for, and at least once unless the `txn` is already there.
Result<Written> ingest(Table& table, BatchSource& source, const CommitOptions& options,
                       const IngestOperation& operation);

}  // namespace lakekit::detail::table
