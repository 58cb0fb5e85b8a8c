// Rewriting files as larger ones, with the rows in their order.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/ops/optimize/pack.hpp"

namespace lakekit::detail::optimizing {

LAKEKIT_INLINE Status read_rows(txn::Staging& staging, const Files& files, std::vector<std::string> columns,
                                const std::function<Status(const Batch&)>& take) {
  LAKEKIT_TRY(const Snapshot snapshot, staging.view());
  const ScanOptions options{.columns = std::move(columns), .resources = staging.options().resources};
  LAKEKIT_TRY(Scan scan, scan_files(snapshot::table_scan(snapshot, files), options));
  while (true) {
    LAKEKIT_TRY(const Batch* rows, scan.next());
    if (!rows) return {};
    LAKEKIT_CHECK(take(*rows));
  }
}

LAKEKIT_INLINE Result<Files> pack(txn::Staging& staging, const Files& old_files, uint64_t target_size,
                                  size_t row_group_bytes) {
  LAKEKIT_TRY(
      auto writer,
      staging.open_writer({.target_file_size = target_size, .data_change = false, .row_group_bytes = row_group_bytes}));
  LAKEKIT_CHECK(read_rows(staging, old_files, {}, [&](const Batch& rows) { return writer.write(rows); }));
  return staging.finish_writer(writer);
}

}  // namespace lakekit::detail::optimizing
