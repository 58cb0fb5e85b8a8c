// Bringing `_lakekit/` up to a snapshot.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/query/snapshot.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/snapshot/index/history_pack.hpp"
#include "lakekit/detail/snapshot/index/index.hpp"
#include "lakekit/detail/snapshot/index/statistics_index.hpp"

namespace lakekit {
namespace detail::index {

/// Removes the files named before `first`, and those after `last`, which a table that was replaced left behind.
inline Status remove_outside(const delta::TableLocation& table, const FileKind& kind, Version first, Version last) {
  LAKEKIT_TRY(const std::vector<Version> names, list_files(table, kind));
  for (const Version name : names) {
    if (name < first || name > last) LAKEKIT_CHECK(table.storage->remove(file_path(table, kind, name)));
  }
  return {};
}

LAKEKIT_INLINE Status keep_up(const Snapshot& snapshot, Durability durability) {
  const delta::TableLocation& table = snapshot.state().location;
  LAKEKIT_TRY(const std::vector<Version> indexes, list_files(table, statistics_index));
  if (!indexes.empty()) LAKEKIT_CHECK(write_index(snapshot, {durability}));
  return {};
}

}  // namespace detail::index

LAKEKIT_INLINE Result<IndexReport> write_index(const Snapshot& snapshot, const IndexOptions& options) {
  using namespace detail::index;
  const detail::snapshot::SnapshotState& state = snapshot.state();
  const detail::delta::TableLocation& table = state.location;
  const detail::BudgetScope scope(state.resources.memory);
  IndexReport report{.version = state.version, .files = state.files.totals().files};
  LAKEKIT_TRY(report.index_bytes, write_statistics_index(snapshot, options.durability));

  LAKEKIT_TRY(const detail::delta::LogListing log, detail::delta::list_log(table));
  const std::span commits(log.commits.begin(), std::upper_bound(log.commits.begin(), log.commits.end(), state.version));
  LAKEKIT_TRY(const PackTotals packs, write_history_packs(table, commits, options.durability));
  report.commits = packs.commits;
  report.history_bytes = packs.bytes;

  const Version first_pack = commits.empty() ? 0 : commits[0] / pack_versions * pack_versions;
  const Version latest = std::max(log.latest(), state.version);
  LAKEKIT_CHECK(remove_outside(table, statistics_index, state.version, latest));
  LAKEKIT_CHECK(remove_outside(table, history_pack, first_pack, latest));
  return report;
}

}  // namespace lakekit
