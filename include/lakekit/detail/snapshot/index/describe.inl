// Describing a file in `_lakekit/`.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/snapshot/codes/describe.hpp"
#include "lakekit/detail/snapshot/files/file_block.hpp"
#include "lakekit/detail/snapshot/index/history_pack.hpp"
#include "lakekit/detail/snapshot/index/statistics_index.hpp"

namespace lakekit::detail::index {

inline Status describe_blocks(const Container& container, Description& description) {
  LAKEKIT_TRY(const snapshot::SnapshotState state, decode_statistics_index(container));
  std::vector<Description::Part>& sums = description.parts;
  sums.push_back({"table definition", container.sections[0].size()});
  for (const snapshot::FileList::Segment& segment : state.files.segments()) {
    const auto& block = static_cast<const FileBlock&>(*segment.chunk);
    LAKEKIT_CHECK(block.all_adds());
    LAKEKIT_TRY(const std::vector<Description::Part> parts, block.parts());
    for (const Description::Part& part : parts) {
      const auto sum = std::find_if(sums.begin(), sums.end(), [&](const auto& seen) { return seen.name == part.name; });
      sum == sums.end() ? sums.push_back(part) : void(sum->bytes += part.bytes);
    }
    description.entries += block.totals().files;
  }
  description.blocks = state.files.segments().size();
  return {};
}

LAKEKIT_INLINE bool has_index_magic(Bytes start) {
  return as_text(start).starts_with(statistics_index.magic) || as_text(start).starts_with(history_pack.magic);
}

LAKEKIT_INLINE Result<Description> describe(const Buffer& file) {
  const bool is_history = file.text().starts_with(history_pack.magic);
  LAKEKIT_TRY(const Container container, parse_container(file, is_history ? history_pack : statistics_index));
  const Version last = container.anchor.version;
  Description description{is_history ? "history pack" : "statistics index", format_version, last, last};
  if (!is_history) {
    LAKEKIT_CHECK(describe_blocks(container, description));
    return description;
  }
  LAKEKIT_TRY(const std::vector<snapshot::CommitRecord> records, decode_history_pack(container, &description.parts));
  if (!records.empty()) description.first_version = records[0].version;
  description.entries = records.size();
  description.blocks = 1;
  return description;
}

}  // namespace lakekit::detail::index
