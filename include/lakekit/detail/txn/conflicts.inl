// Delta's conflict rules.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/publish.hpp"
#include "lakekit/detail/txn/conflicts.hpp"

namespace lakekit::detail::txn {

LAKEKIT_INLINE bool is_serializable(const delta::Definition& table, const ReadSet& reads, const delta::Actions& ours) {
  // Another engine's append may bring a key that we insert, or rows that break a new schema or constraint.
  return table.settings.serializable || reads.serializable || !table.settings.key.empty() || ours.metadata;
}

LAKEKIT_INLINE bool create_the_same_table(const delta::Actions& ours, const delta::Actions& rival) {
  return ours.metadata && rival.metadata && ours.protocol == rival.protocol &&
         ours.metadata->schema_string == rival.metadata->schema_string &&
         ours.metadata->partition_columns == rival.metadata->partition_columns &&
         ours.metadata->configuration == rival.metadata->configuration;
}

inline Status check_added_rows(const delta::Definition& table, const ReadSet& reads, const delta::Actions& rival) {
  if (reads.filters.empty()) return {};
  std::vector<delta::AddFile> added;
  for (const delta::AddFile& add : rival.adds) {
    if (add.data_change) added.push_back(add);
  }
  if (added.empty()) return {};
  for (const Expr& filter : reads.filters) {
    LAKEKIT_TRY(const auto matched, snapshot::match_files(table, added, filter));
    if (!matched.empty()) return fail(Errc::conflict, "added rows that this one should have seen");
  }
  return {};
}

inline Status check_removed_files(const ReadSet& reads, const delta::Actions& ours, const delta::Actions& rival) {
  if (rival.removes.empty()) return {};
  std::set<std::string> removed;
  for (const delta::RemoveFile& remove : ours.removes) removed.insert(delta::path_key(remove.path));
  for (const delta::RemoveFile& remove : rival.removes) {
    const std::string path = delta::path_key(remove.path);
    if (reads.all_files || reads.files.contains(path) || removed.contains(path)) {
      return fail(Errc::conflict, "removed or changed ", remove.path, ", which this one depends on");
    }
  }
  return {};
}

LAKEKIT_INLINE Status check_conflict(const delta::Definition& table, const ReadSet& reads, const delta::Actions& ours,
                                     const delta::Actions& rival) {
  LAKEKIT_CHECK(delta::check_common_conflicts(ours, rival));
  for (const delta::SetTransaction& theirs : rival.transactions) {
    for (const std::string& prefix : reads.app_prefixes) {
      if (theirs.app_id.starts_with(prefix)) return fail(Errc::conflict, "was also made for ", quote(theirs.app_id));
    }
  }
  LAKEKIT_CHECK(check_removed_files(reads, ours, rival));
  const bool blind_append = rival.info && rival.info->is_blind_append.value_or(false);
  if (blind_append && !is_serializable(table, reads, ours)) return {};
  return check_added_rows(table, reads, rival);
}

}  // namespace lakekit::detail::txn
