// write --journal: rows are durable as they arrive, and committed later.
#pragma once

#include "cli/call.hpp"

namespace lakekit::cli {

/// A misuse if `--journal` comes with a flag that it cannot honour.
Status check_journal_flags(Call& call);

/// The report counts every commit that the table got meanwhile.
Result<WriteReport> write_through_journal(Call& call, Table& table, BatchSource& input, const WriteOptions& options,
                                          const CommitOptions& commits);

}  // namespace lakekit::cli
