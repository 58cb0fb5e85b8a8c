// write --journal: rows are durable as they arrive, and committed later.
#pragma once

#include "cli/call.hpp"
#include "lakekit/api/text/input.hpp"

namespace lakekit::cli {

/// A misuse if `--journal` comes with a flag that it cannot honour.
Status check_journal_flags(Call& call);

/// Its report counts every commit that the table got meanwhile.
Status run_journal_write(Call& call, Table& table, InputOptions reading, const WriteOptions& options,
                         const CommitOptions& commits);

}  // namespace lakekit::cli
