// Bringing one partition of a mirror up to date.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/ops/publish/mirror.hpp"
#include "lakekit/detail/write/buckets.hpp"

namespace lakekit::detail::publishing {

/// All the target's rows in the partition, to be read with the resources of `like`.
LAKEKIT_INLINE Result<RowSet> PartitionMirror::stored_rows(const RowSet& like) {
  LAKEKIT_TRY(groups_, target_.base_files(partition_));
  RowSet rows{.scan = {.storage = target_.location().storage, .schema = shape_.file_schema()},
              .resources = like.resources,
              .stop = like.stop};
  for (const BaseFile& group : groups_) {
    rows.parts.push_back({{.path = group.path, .size = group.size, .number = static_cast<int64_t>(rows.parts.size())}});
  }
  return rows;
}

/// Sets `dropped_` to the target's copies of `gone`. False if it lacks one.
LAKEKIT_INLINE Result<bool> PartitionMirror::find_in_target(RowSet gone) {
  LAKEKIT_TRY(RowSet candidates, stored_rows(gone));
  if (!shape_.key.empty()) {
    // Of most groups, only the key is read. The key alone does not decide, as another engine may have repeated it.
    LAKEKIT_TRY(const Twins keys, find_twins(gone, candidates, shape_.key_schema(), {.spill = spill_, .shared = true}));
    candidates = candidates.where(keys.right, true);
  }
  LAKEKIT_TRY(const Twins rows, find_twins(gone, candidates, shape_.schema, {.spill = spill_}));
  dropped_ = candidates.where(rows.right, true);
  return std::find(rows.left.begin(), rows.left.end(), false) == rows.left.end();
}

LAKEKIT_INLINE Result<bool> PartitionMirror::plan_changes(RowSet removed, RowSet added) {
  if (removed.parts.empty()) {
    fresh_ = std::move(added);
    return true;
  }
  const Result<Twins> copied = find_twins(removed, added, shape_.schema, {.spill = spill_});
  if (!copied && (copied.error().code() == Errc::not_found || copied.error().code() == Errc::corrupt)) return false;
  if (!copied) return copied.error();
  fresh_ = added.where(copied->right, false);
  RowSet gone = removed.where(copied->left, false);
  if (gone.parts.empty()) return true;
  return find_in_target(std::move(gone));
}

LAKEKIT_INLINE Status PartitionMirror::plan_whole(RowSet wanted) {
  LAKEKIT_TRY(RowSet stored, stored_rows(wanted));
  if (stored.parts.empty()) {
    dropped_ = std::move(stored);
    fresh_ = std::move(wanted);
    return {};
  }
  LAKEKIT_TRY(const Twins same, find_twins(stored, wanted, shape_.schema, {.spill = spill_}));
  dropped_ = stored.where(same.left, false);
  fresh_ = wanted.where(same.right, false);
  return {};
}

/// For each fresh row, as uint32, the part of `dropped_` that has had its key, or the number of parts if none has.
/// Hudi keeps a key in its file group for life.
LAKEKIT_INLINE Result<Buffer> PartitionMirror::choose_groups() {
  uint64_t fresh_rows = 0;
  for (const RowSet::Part& part : fresh_.parts) fresh_rows += part.rows;
  LAKEKIT_TRY(Buffer groups, Buffer::allocate(fresh_rows * sizeof(uint32_t)));
  std::fill_n(groups.as<uint32_t>(), fresh_rows, static_cast<uint32_t>(dropped_.parts.size()));
  if (shape_.key.empty() || fresh_rows == 0) return groups;
  std::vector<uint64_t> ends;
  for (const RowSet::Part& part : dropped_.parts) ends.push_back(part.rows + (ends.empty() ? 0 : ends.back()));
  const auto on_pair = [&](uint64_t dropped, uint64_t fresh) {
    const auto part = std::upper_bound(ends.begin(), ends.end(), dropped) - ends.begin();
    groups.as<uint32_t>()[fresh] = static_cast<uint32_t>(part);
  };
  LAKEKIT_CHECK(find_twins(dropped_, fresh_, shape_.key_schema(), {.spill = spill_, .on_pair = on_pair}));
  return groups;
}

LAKEKIT_INLINE Status PartitionMirror::write(GroupWriter& out) {
  LAKEKIT_CHECK(out.enter(partition_));
  const TakeBatch insert = [&](const Batch& rows) { return out.insert(rows); };
  if (dropped_.parts.empty()) return fresh_.read(shape_.schema, insert);

  writing::Buckets by_group(spill_.storage, spill_.path, memory_share(64 << 20, 8));
  LAKEKIT_TRY(const Buffer groups, choose_groups());
  const uint32_t* next = groups.as<uint32_t>();
  LAKEKIT_CHECK(fresh_.read(shape_.schema, [&](const Batch& rows) {
    return by_group.add(rows, {std::exchange(next, next + rows.rows), rows.rows});
  }));
  uint32_t bucket = 0;
  for (const RowSet::Part& part : dropped_.parts) {
    LAKEKIT_CHECK(out.rewrite(groups_[static_cast<size_t>(part.file.number)], part.rows));
    RowSet kept{.scan = dropped_.scan, .resources = dropped_.resources, .stop = dropped_.stop, .parts = {part}};
    kept.parts[0].chosen.flip();
    LAKEKIT_CHECK(kept.read(dropped_.scan.schema, [&](const Batch& rows) { return out.keep(rows); }));
    LAKEKIT_CHECK(by_group.read(bucket++, [&](const Batch& rows) { return out.update(rows); }));
  }
  return by_group.read(bucket, insert);
}

}  // namespace lakekit::detail::publishing
