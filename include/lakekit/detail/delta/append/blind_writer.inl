// Turning a journal's records into commits.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/distinct.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/append/blind_writer.hpp"
#include "lakekit/detail/delta/files/row_rules.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/delta/log/health.hpp"
#include "lakekit/detail/delta/log/publish.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"

namespace lakekit::detail::appending {

LAKEKIT_INLINE int64_t committed_row(const delta::LogHead& table, std::string_view name,
                                     const std::vector<journal::Record>& records) {
  const int64_t known = records.empty() ? 0 : records.back().head.committed;
  return std::clamp<int64_t>(table.txn_number(concat(delta::journal_anchor, name)).value_or(known), 0, INT64_MAX / 2);
}

LAKEKIT_INLINE Status write_files(delta::FileMaker& maker, const delta::Definition& table, const Batch& rows) {
  if (rows.rows == 0) return {};
  const Batch stored = maker.stored_columns(rows);
  const auto write = [&](const Batch& part, size_t row) -> Status {
    delta::StringMap partition;
    for (const size_t field : table.partition_fields) {
      partition.emplace_back(table.physical[field].name, delta::partition_text(rows.columns[field].value_at(row)));
    }
    delta::OpenFile file;
    LAKEKIT_CHECK(maker.write(part, partition, file));
    return maker.close(partition, file);
  };
  if (table.partition_fields.empty()) return write(stored, 0);
  DistinctRows partitions(Sameness::partition);
  LAKEKIT_TRY(const auto ids, partitions.number(project(rows, table.partition_fields).columns));
  Buffer order;
  std::vector<uint32_t> counts;
  LAKEKIT_TRY(const auto ranges, group_rows(ids, order, counts));
  for (const RowRange& range : ranges) {
    const std::span<const uint32_t> members(order.as<uint32_t>() + range.start, range.count);
    LAKEKIT_TRY(const Batch part, take(stored, members));
    LAKEKIT_CHECK(write(part, members[0]));
  }
  return {};
}

LAKEKIT_INLINE Status BlindWriter::until_done(const std::function<Result<bool>()>& attempt) {
  constexpr unsigned max_conflicts = 50;
  for (unsigned conflicts = 0;;) {
    LAKEKIT_CHECK(log_.refresh());
    Result<bool> done = attempt();
    if (done && *done) return {};
    if (done) continue;
    if (done.error().code() != Errc::conflict || conflicts == max_conflicts) return std::move(done).error();
    delta::back_off(*head().location.storage, conflicts++);
  }
}

LAKEKIT_INLINE Status BlindWriter::check_table() const {
  if (!head().definition) return fail(Errc::not_found, head().location.path, ": there is no Delta table here");
  const Status plain = check_appendable(*head().definition);
  return plain ? plain : plain.error().at(head().location.path);
}

LAKEKIT_INLINE Status BlindWriter::sync_log() {
  if (options_.durability == Durability::none) return {};
  return head().location.storage->sync_folder(head().location.log_folder());
}

LAKEKIT_INLINE Status BlindWriter::publish(delta::Actions& actions, std::span<const std::string> new_files) {
  actions.info->is_blind_append = !actions.metadata;
  delta::Publisher publisher(
      head(), actions, new_files, options_.durability,
      [&](const delta::Actions& rival, std::string_view) { return delta::check_common_conflicts(actions, rival); });
  return publisher.run(head().version);
}

inline Status BlindWriter::commit_rows(journal::GatheredRows& gathered) {
  const delta::Definition& table = *head().definition;
  LAKEKIT_TRY(const Batch rows, gathered.builder.finish());
  if (rows.rows == 0 && gathered.transactions.empty()) return sync_log();
  // NOT NULL may be newer than the rows.
  if (const Status sound = delta::check_values(table, rows, nullptr); !sound) {
    return sound.error().at(head().location.path);
  }
  const delta::FileOptions file_options = {.compression = options_.compression, .durability = options_.durability};
  delta::FileMaker maker(head(), file_options, SIZE_MAX);
  LAKEKIT_CHECK(write_files(maker, table, rows));

  delta::Actions actions;
  delta::CommitInfo& info = actions.info.emplace();
  info.operation = "WRITE";
  info.parameters["mode"] = "Append";
  info.metrics["numOutputRows"] = concat(rows.rows);
  actions.transactions = std::move(gathered.transactions);
  actions.adds = maker.hand_over();
  std::vector<std::string> paths;
  for (const delta::AddFile& add : actions.adds) {
    LAKEKIT_TRY(paths.emplace_back(), delta::resolve_path(head().location, add.path));
  }
  Status published = publish(actions, paths);
  if (published) log_.summarize(options_.durability);
  if (published || published.error().code() == Errc::outcome_unknown) return published;
  for (const std::string& path : paths) static_cast<void>(head().location.storage->remove(path));
  return published;
}

LAKEKIT_INLINE Status BlindWriter::commit_payload(Bytes payload, uint64_t rows) {
  return until_done([&]() -> Result<bool> {
    LAKEKIT_CHECK(check_table());
    journal::GatheredRows gathered(head());
    if (const Status added = gathered.add(payload, rows); !added) return added.error().at(head().location.path);
    LAKEKIT_CHECK(commit_rows(gathered));
    return true;
  });
}

/// It comes before the commit that passes over the rows, so that no power cut can make the loss a silent one.
inline void BlindWriter::report_loss(const std::string& path, int64_t first_row, int64_t last_row) {
  if (last_row < first_row || last_row <= reported_) return;
  reported_ = last_row;
  delta::report_health(head().location, options_.on_health,
                       {.kind = HealthKind::damage,
                        .path = path,
                        .message = concat("rows ", first_row, " to ", last_row,
                                          " are damaged, or their append never finished; they are left out"),
                        .rows = static_cast<uint64_t>(last_row - first_row + 1)});
}

/// Commits as many records as fit in a share of the memory. True if that was all of them.
inline Result<bool> BlindWriter::flush_some(std::optional<int64_t> last_row) {
  const std::string path = journal::path_of(head().location, options_.name);
  LAKEKIT_TRY(const auto file, head().location.storage->open(path));
  LAKEKIT_TRY(const auto records, journal::list_records(*file, committed_row(head(), options_.name, {})));
  int64_t done = committed_row(head(), options_.name, records);
  const int64_t end = last_row ? *last_row : records.empty() ? 0 : records.back().head.last_row;
  if (done >= end) {
    LAKEKIT_CHECK(sync_log());
    return true;
  }
  LAKEKIT_CHECK(check_table());

  journal::GatheredRows gathered(head());
  const size_t enough = memory_share(4 << 20, 8);
  Buffer payload;
  for (const journal::Record& record : records) {
    const journal::RecordHead& rows = record.head;
    if (rows.last_row > end || gathered.builder.byte_size() >= enough) break;
    LAKEKIT_TRY(const bool sound, rows.first_row > done ? journal::read_payload(*file, record, payload) : false);
    if (!sound) continue;
    report_loss(path, done + 1, rows.first_row - 1);
    const Status added = gathered.add(payload.bytes(), rows.rows());
    if (!added) return added.error().at(path, ", row ", rows.first_row);
    done = rows.last_row;
  }
  if (gathered.builder.byte_size() < enough) report_loss(path, std::exchange(done, end) + 1, end);
  gathered.transactions.push_back(delta::set_anchor(delta::journal_anchor, options_.name, done));
  LAKEKIT_CHECK(commit_rows(gathered));
  return done == end;
}

LAKEKIT_INLINE Status BlindWriter::flush(std::optional<int64_t> last_row) {
  return until_done([&] { return flush_some(last_row); });
}

}  // namespace lakekit::detail::appending
