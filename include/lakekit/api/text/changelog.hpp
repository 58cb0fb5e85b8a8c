// Reading a database's change events.
#pragma once

#include "lakekit/text/input.hpp"

namespace lakekit {

/// Opens files of Debezium JSON events, bare or with their schemas, as rows for `upsert`.
///
/// The columns are those of the rows, then `_op` (`I`, `U`, `D`, or `T` for a truncation), then `_unchanged`, which
/// lists the columns whose value the event did not carry. If `ordering` is a field of the envelope, such as
/// `source.lsn` or `ts_ms`, and not of the rows, it becomes a column of that name. `upsert` refuses a truncation.
Result<std::unique_ptr<BatchSource>> open_debezium(std::span<const std::string> paths, std::string_view ordering,
                                                   const InputOptions& options = {});

}  // namespace lakekit
