// Chosen rows of some files, and finding the rows that two such sets share.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/ops/publish/row_set.hpp"
#include "lakekit/detail/write/row_hashes.hpp"

namespace lakekit::detail::publishing {

/// The chosen ones of `rows`, which start at row `first` of their part, in the types of `columns`.
inline Result<Batch> chosen_rows(Batch rows, const std::vector<bool>& chosen, size_t first, const Schema& columns) {
  if (!chosen.empty()) {
    std::vector<uint32_t> picked;
    for (uint32_t row = 0; row < rows.rows && first + row < chosen.size(); ++row) {
      if (chosen[first + row]) picked.push_back(row);
    }
    LAKEKIT_TRY(rows, take(rows, picked));
  }
  for (size_t index = 0; index < columns.size(); ++index) {
    LAKEKIT_TRY(rows.columns[index], cast(rows.columns[index], columns[index].type));
  }
  rows.schema = columns;
  return rows;
}

LAKEKIT_INLINE Status RowSet::read(const Schema& columns, const TakeBatch& take) {
  ScanOptions options{.resources = resources};
  for (const Field& field : columns.fields()) options.columns.push_back(field.name);
  for (Part& part : parts) {
    FileScan one = scan;
    one.next_file = each_file({part.file});
    LAKEKIT_TRY(Scan batches, scan_files(std::move(one), options));
    part.rows = 0;
    size_t seen = 0;
    LAKEKIT_CHECK(for_each_batch(batches, [&](const Batch& batch) -> Status {
      if (stop && *stop) return fail(Errc::io, part.file.path, ": stopped on request");
      LAKEKIT_TRY(const Batch rows, chosen_rows(batch, part.chosen, std::exchange(seen, seen + batch.rows), columns));
      part.rows += rows.rows;
      return rows.rows == 0 ? Status() : take(rows);
    }));
  }
  return {};
}

LAKEKIT_INLINE RowSet RowSet::where(const std::vector<bool>& marks, bool wanted) const {
  RowSet subset{.scan = scan, .resources = resources, .stop = stop};
  auto mark = marks.begin();
  for (const Part& part : parts) {
    Part narrowed{.file = part.file, .chosen = part.chosen};
    if (part.chosen.empty()) narrowed.chosen.assign(static_cast<size_t>(part.rows), true);
    for (auto chosen = narrowed.chosen.begin(); chosen != narrowed.chosen.end(); ++chosen) {
      if (*chosen && mark != marks.end()) *chosen = *mark++ == wanted;
      if (*chosen) ++narrowed.rows;
    }
    if (narrowed.rows > 0) subset.parts.push_back(std::move(narrowed));
  }
  return subset;
}

LAKEKIT_INLINE Result<Twins> find_twins(RowSet& left, RowSet& right, const Schema& columns, const TwinSearch& search) {
  writing::RowHashes hashes(search.spill, Sameness::identical);
  const TakeBatch add = [&](const Batch& rows) { return hashes.add(rows, columns.size()); };
  LAKEKIT_CHECK(left.read(columns, add));
  const uint64_t left_rows = hashes.rows();
  LAKEKIT_CHECK(right.read(columns, add));
  Twins twins{std::vector<bool>(static_cast<size_t>(left_rows)),
              std::vector<bool>(static_cast<size_t>(hashes.rows() - left_rows))};
  LAKEKIT_CHECK(hashes.for_each_repeat(left_rows, [&](const writing::RowHashes::Repeat& equal) {
    if (search.shared ? equal.early == 0 || equal.late == 0 : !equal.is_paired()) return;
    if (equal.row < left_rows) {
      twins.left[static_cast<size_t>(equal.row)] = true;
      return;
    }
    twins.right[static_cast<size_t>(equal.row - left_rows)] = true;
    if (search.on_pair) search.on_pair(equal.first_row, equal.row - left_rows);
  }));
  return twins;
}

}  // namespace lakekit::detail::publishing
