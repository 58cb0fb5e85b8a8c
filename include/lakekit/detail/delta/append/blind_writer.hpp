// Committing rows with no knowledge of the table's files.
#pragma once

#include <optional>

#include "lakekit/api/table/appender.hpp"
#include "lakekit/detail/delta/files/file_maker.hpp"
#include "lakekit/detail/delta/journal/blocks.hpp"
#include "lakekit/detail/delta/journal/payload.hpp"
#include "lakekit/detail/delta/log/version_checksum.hpp"

namespace lakekit::detail::appending {

/// Follows a log's head from the newest version checksum, and so reads no checkpoint.
class FollowedLog {
 public:
  explicit FollowedLog(delta::TableLocation location) { head_.location = std::move(location); }

  /// It has no definition where there is no table.
  const delta::LogHead& head() const { return head_; }
  /// Moves to the newest version. After a failure the head is as far as it got.
  Status refresh();
  /// Writes a version checksum if the last one is far behind, so that the next start is quick.
  void summarize(Durability durability);

 private:
  Result<Version> start_again();
  Status read_new_commits(delta::HeadUpdate& update);

  delta::LogHead head_;
  std::optional<delta::FileTotals> totals_;  // unknown once a commit has done more than add new files
  Version summarized_ = 0;
};

/// Refuses, by name, what the table asks of a writer that only the engine can do.
Status check_appendable(const delta::Definition& table);

/// The last row of a journal that is in the table. `records` stand in for an anchor that another engine let expire.
int64_t committed_row(const delta::LogHead& table, std::string_view name, const std::vector<journal::Record>& records);

/// Writes `rows`, which have the table's schema, as one file or more for each partition.
Status write_files(delta::FileMaker& maker, const delta::Definition& table, const Batch& rows);

/// Makes blind appends, from one thread at a time. After a conflict it starts again on the rival's version.
class BlindWriter {
 public:
  BlindWriter(delta::TableLocation location, AppenderOptions options)
      : log_(std::move(location)), options_(std::move(options)) {}

  const delta::LogHead& head() const { return log_.head(); }
  const AppenderOptions& options() const { return options_; }

  Status refresh() { return log_.refresh(); }
  /// Creates the table, or with `update_table` makes it fit.
  Status prepare(const Schema& schema, const TableDefinition& definition);
  /// Commits the rows of the journal `options().name`, whose lock the caller holds, up to `last_row` or its end.
  Status flush(std::optional<int64_t> last_row);
  /// Commits a payload that no journal holds.
  Status commit_payload(Bytes payload, uint64_t rows);
  /// Makes sure that the commits in `head()` last: their writer may have died before its sync.
  Status sync_log();

 private:
  /// Runs `attempt` on the newest version until it says that it is done.
  Status until_done(const std::function<Result<bool>()>& attempt);
  Status check_table() const;
  Result<bool> flush_some(std::optional<int64_t> last_row);
  void report_loss(const std::string& path, int64_t first_row, int64_t last_row);
  Status commit_rows(journal::GatheredRows& rows);
  Status publish(delta::Actions& actions, std::span<const std::string> new_files);

  FollowedLog log_;
  const AppenderOptions options_;
  int64_t reported_ = 0;  // the last lost row that was reported
};

}  // namespace lakekit::detail::appending
