// Checking a table's files against its timeline.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/hudi/format/access.hpp"
#include "lakekit/detail/hudi/view.hpp"
#include "lakekit/detail/parquet/read/audit.hpp"

namespace lakekit::detail::hudi {

/// A log file may have grown since.
inline Status check_size(const View& view, const FileGroup& group, const GroupFile& file, bool is_log) {
  for (const FileGroup::Write& write : group.writes) {
    const uint64_t size = write.file->size;
    if (write.file->path != file.info.name || size == 0 || size == file.info.size ||
        (is_log && size < file.info.size)) {
      continue;
    }
    return fail(Errc::corrupt, view.path_of(file), ": it has ", file.info.size, " bytes, but version ", write.time,
                " wrote ", size);
  }
  return {};
}

inline Status check_base(const View& view, const GroupFile& base, bool deep) {
  LAKEKIT_TRY(const ParquetReader reader, ParquetReader::open(view.path_of(base), {.storage = view.location.storage}));
  return deep ? check_indexes(reader) : Status();
}

/// A torn block of a write that never finished is no fault.
inline Status check_log(const View& view, const GroupFile& log) {
  LAKEKIT_TRY(const auto file, view.location.storage->open(view.path_of(log)));
  LAKEKIT_TRY(const std::vector<LogBlock> blocks, read_log_blocks(file));
  for (const LogBlock& block : blocks) {
    const Instant* write = view.timeline.find_write(block.instant);
    if (block.kind != LogBlock::Kind::torn || !write || !write->is_commit()) continue;
    const auto is_retry = [&](const LogBlock& other) {
      return other.kind != block.kind && other.instant == block.instant && other.offset > block.offset;
    };
    if (std::any_of(blocks.begin(), blocks.end(), is_retry)) continue;
    return fail(Errc::corrupt, block.place(), ": it is torn, though version ", block.instant, " committed it");
  }
  return {};
}

inline Status decode_slice(const std::shared_ptr<const View>& view, const FileSlice& slice) {
  LAKEKIT_TRY(FileScan files, plan_scan(view, {slice}, view->version, {}));
  LAKEKIT_TRY(Scan scan, scan_files(std::move(files), {.resources = view->resources}));
  while (true) {
    LAKEKIT_TRY(const Batch* batch, scan.next());
    if (!batch) return {};
  }
}

LAKEKIT_INLINE Result<Verification> verify(const HudiSnapshot& snapshot, bool deep) {
  const View& view = *snapshot.view();
  const BudgetScope scope(view.resources.memory);
  Verification found;
  const auto passes = [&](const Status& status) {
    if (!status) found.faults.push_back(status.error());
    return static_cast<bool>(status);
  };
  for (const auto& group : view.groups) {
    const FileSlice slice = slice_at(group, view.timeline, view.version);
    const size_t earlier = found.faults.size();
    found.files += slice.base.has_value() + slice.logs.size();
    if (passes(check_slice(view, slice, view.version)) && slice.base &&
        passes(check_size(view, group.second, *slice.base, false))) {
      passes(check_base(view, *slice.base, deep));
    }
    for (const GroupFile& log : slice.logs) {
      if (passes(check_size(view, group.second, log, true))) passes(check_log(view, log));
    }
    if (deep && found.faults.size() == earlier) passes(decode_slice(snapshot.view(), slice));
  }
  return found;
}

}  // namespace lakekit::detail::hudi
