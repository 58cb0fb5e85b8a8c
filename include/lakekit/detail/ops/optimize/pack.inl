// Rewriting files as larger ones, with the rows in their order.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/ops/optimize/pack.hpp"
#include "lakekit/detail/write/splice/splicer.hpp"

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

LAKEKIT_INLINE Result<Files> pack_by_copying(txn::Staging& staging, const Files& old_files, uint64_t target_size) {
  LAKEKIT_TRY(const Snapshot snapshot, staging.view());
  const delta::Definition& table = *snapshot.state().definition;
  LAKEKIT_TRY(auto writer, staging.open_writer({.target_file_size = target_size, .data_change = false}));
  LAKEKIT_TRY(delta::StringMap partition, writing::partition_of(table, old_files.front()));
  writing::Splicer splicer(writer.maker(), std::move(partition));
  const auto is_small = [&](const delta::AddFile& file) {
    const int64_t rows = delta::record_count(file.stats).value_or(0);
    return splicer.is_small(static_cast<uint64_t>(rows), static_cast<uint64_t>(file.size));
  };
  for (auto next = old_files.begin(); next != old_files.end();) {
    if (is_small(*next)) {  // a run of them shares one scan, which reads ahead
      const auto first = std::exchange(next, std::find_if_not(next, old_files.end(), is_small));
      LAKEKIT_CHECK(read_rows(staging, {first, next}, {}, [&](const Batch& rows) { return splicer.write(rows); }));
      continue;
    }
    LAKEKIT_TRY(const auto source,
                writing::SourceFile::open(staging.location(), table, *next++, staging.options().resources));
    LAKEKIT_CHECK(splicer.add(source, {.merges_small_groups = true}));
  }
  LAKEKIT_CHECK(splicer.close());
  return staging.finish_writer(writer);
}

}  // namespace lakekit::detail::optimizing
