// Rewriting files as larger ones, with the rows in their order.
#pragma once

#include "lakekit/detail/ops/optimize/plan.hpp"
#include "lakekit/detail/txn/staging.hpp"

namespace lakekit::detail::optimizing {

/// The new files belong to `staging`, and are no data change.
Result<Files> pack(txn::Staging& staging, const Files& old_files, uint64_t target_size, size_t row_group_bytes);
/// The same for the files of one partition. Large row groups are copied as they are.
Result<Files> pack_by_copying(txn::Staging& staging, const Files& old_files, uint64_t target_size);

/// Calls `take` with the live rows of `files`, in the columns of the table that `columns` names, or in all.
Status read_rows(txn::Staging& staging, const Files& files, std::vector<std::string> columns,
                 const std::function<Status(const Batch&)>& take);

}  // namespace lakekit::detail::optimizing
