// Small tables for the tests of this folder.
#pragma once

#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/txn/staging.hpp"
#include "lakekit/lakekit.hpp"
#include "support/power_cut.hpp"

namespace testing {

using namespace lakekit;

inline Result<WriteReport> write_batch(Table& table, const Batch& rows, const WriteOptions& options = {},
                                       const CommitOptions& commits = {}) {
  BatchList source(rows);
  return table.write(source, options, commits);
}

inline Status write_batch(Transaction& transaction, const Batch& rows, const WriteOptions& options = {}) {
  BatchList source(rows);
  return transaction.write(source, options);
}

/// Rows of `id long, p string`.
inline Batch id_rows(const std::vector<Row>& rows) {
  return batch_of("id long, p string", rows);
}

inline Expr sql(std::string_view text) {
  return must(Expr::parse(text));
}

/// A place for a table on a simulated disk.
struct Lake {
  static constexpr const char* path = "/lake/table";
  FaultStorage disk;
  Table table = open();

  /// Another handle, as a rival has.
  Table open() const { return must(Table::open(path, {.storage = disk.storage(), .allow_missing = true})); }
  Snapshot latest() const { return must(open().snapshot()); }
  std::string content() const { return must(content_of(latest())); }

  detail::delta::Actions commit(Version version) const {
    return must(detail::delta::read_commit({disk.storage(), path}, version));
  }

  /// Commits `lines` as another engine would.
  void put_commit(Version version, std::string_view lines) const {
    const detail::delta::TableLocation location = {disk.storage(), path};
    must(disk.storage()->put_if_absent(location.commit_path(version), detail::as_bytes(lines), Durability::full));
  }

  /// The Parquet files outside the log.
  std::vector<std::string> stored_files() const {
    std::vector<std::string> names;
    for (const FileInfo& file : must(disk.storage()->list(path, {.recursive = true}))) {
      if (file.name.ends_with(".parquet") && !file.name.starts_with("_delta_log")) names.push_back(file.name);
    }
    return names;
  }
};

}  // namespace testing
