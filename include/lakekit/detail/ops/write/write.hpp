// The steps of a write.
#pragma once

#include <string_view>

#include "lakekit/detail/txn/staging.hpp"

namespace lakekit::detail::writing {

/// Stages all that comes before the new rows: the table, its schema, and the removal of the rows to be replaced.
Status prepare_table(Transaction& transaction, const Schema& input, const WriteOptions& options);
/// Stages the rows; in a keyed table, as an upsert does. With `only_new_keys`, none may replace a stored row.
Status store_rows(Transaction& transaction, BatchSource& source, const WriteOptions& options, bool only_new_keys);
/// The step that names a write in the history.
txn::Change write_step(const txn::Staging& staging, std::string_view mode);

}  // namespace lakekit::detail::writing
