// Running an operation that keeps its input, so that a conflict need not read it again.
#pragma once

#include <functional>

#include "lakekit/api/ops/rows.hpp"
#include "lakekit/detail/txn/chunker.hpp"
#include "lakekit/detail/txn/staging.hpp"
#include "lakekit/detail/write/buckets.hpp"

namespace lakekit::detail::rows {

/// Calls `look_through` and then stages its change.
using SpooledEdit = std::function<Result<RowCounts>(txn::Staging&, BatchSource* source, writing::Spool& spool)>;

/// Shows `look` each batch of `source`, and adds it to `spool`. With a null `source`, shows it those of `spool`.
Status look_through(BatchSource* source, writing::Spool& spool, const TakeBatch& look);

/// Runs `edit` as one step.
Result<RowCounts> stage_spooled(Transaction& transaction, BatchSource& rows, const SpooledEdit& edit);
/// The same for each commit that `commits` ask for.
Result<RowReport> commit_spooled(Table& table, BatchSource& rows, const CommitOptions& commits, const SpooledEdit& edit,
                                 txn::FindHalf find_half = nullptr);

/// The step that names an upsert or a merge in the history.
txn::Change merge_step(const RowCounts& counts);

}  // namespace lakekit::detail::rows
