// Finding how far the first rows of an order reach.
//
// Any `limit` matching rows give a true cutoff. So statistics only choose where to look here, and a wrong one can cost
// time but no row.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/expr/functions/node.hpp"
#include "lakekit/detail/ops/order/cutoff.hpp"
#include "lakekit/detail/ops/order/values.hpp"
#include "lakekit/detail/snapshot/files/matching.hpp"

namespace lakekit::detail::ordering {

class CutoffFinder {
 public:
  CutoffFinder(const Dataset& dataset, const Expr& key, Direction direction, const ScanOptions& options)
      : dataset_(dataset), key_(key), direction_(direction), options_(options), values_(dataset.schema()) {}

  Result<Cutoff> run() {
    LAKEKIT_TRY(const Type type, values_.add(key_));
    path_ = expr::path_of(values_.values()[0].root());
    // The sort itself finds the first rows in one pass. A second one pays only if statistics can prune by the cutoff.
    if (path_.empty() || type.is_nested() || type.id() == TypeId::null) return found_;
    Sorter sorter = new_sorter();
    if (const Snapshot* table = dataset_.as_snapshot()) {
      LAKEKIT_CHECK(look_at_table(*table, sorter));
    } else {
      LAKEKIT_CHECK(look_at(dataset_.scan(scan_options()), sorter));
    }
    return found_;
  }

 private:
  struct File {
    uint32_t segment = 0;
    uint32_t row = 0;
    bool bounded = false;  ///< None of its rows comes before its entry in `bounds_`.
  };

  Sorter new_sorter() const { return {values_.schema(), {direction_}, options_.limit}; }

  ScanOptions scan_options() const {
    return {.columns = values_.needed(), .where = options_.where && found_.filter, .resources = options_.resources};
  }

  Expr reaching(const Value& last) const {
    if (last.is_null()) return direction_.nulls_first ? key_.is_null() : Expr();
    const Expr test = direction_.descending ? key_ >= last : key_ <= last;
    return direction_.nulls_first ? test || key_.is_null() : test;
  }

  Status look_at(Result<Scan> scan, Sorter& sorter) {
    if (!scan) return std::move(scan).error();
    LAKEKIT_CHECK(values_.read(*scan, [&](const Batch& keys) { return sorter.add(keys); }));
    found_.bytes_read += scan->metrics().bytes_read;
    LAKEKIT_TRY(last_, sorter.cutoff());
    if (last_) found_.filter = reaching(*last_);
    return {};
  }

  Status list_segment(const delta::Definition& table, const snapshot::FileList::Segment& segment,
                      const BoundExpr& filter) {
    const auto index = static_cast<uint32_t>(bounds_.size());
    Column& bounds = bounds_.emplace_back();
    LAKEKIT_TRY(const snapshot::SegmentMatch match, snapshot::match_segment(table, segment, filter));
    if (match.rows.empty()) return {};
    LAKEKIT_TRY(const ColumnStatistics known, snapshot::file_statistics(table, *segment.chunk, path_));
    bounds = direction_.descending && !known.constant ? known.max : known.min;
    for (const uint32_t row : match.rows) {
      const auto has_none = [&](const Column& counts) {
        return known.constant || (counts.length != 0 && !counts.is_null(row) && counts.values.as<int64_t>()[row] == 0);
      };
      const bool bounded = bounds.length != 0 && !bounds.is_null(row) &&
                           (!direction_.nulls_first || has_none(known.null_count)) &&
                           (!direction_.descending || !bounds.type.is_float() || has_none(known.nan_count));
      LAKEKIT_CHECK(files_.add({index, row, bounded}));
    }
    return {};
  }

  bool comes_first(int order) const { return direction_.descending ? order > 0 : order < 0; }

  /// Lists the files that may match, the likeliest first.
  Status list_files(const Snapshot& table) {
    LAKEKIT_TRY(const BoundExpr filter, BoundExpr::bind_filter(options_.where, table.schema()));
    for (const snapshot::FileList::Segment& segment : table.state().files.segments()) {
      LAKEKIT_CHECK(list_segment(*table.state().definition, segment, filter));
    }
    std::sort(files_.begin(), files_.end(), [&](const File& a, const File& b) {
      if (!a.bounded || !b.bounded) return a.bounded < b.bounded;
      return comes_first(compare_rows(bounds_[a.segment], a.row, bounds_[b.segment], b.row));
    });
    return {};
  }

  bool may_improve(const File& file) const {
    if (!last_) return true;
    if (last_->is_null()) return !direction_.nulls_first;
    return !file.bounded || comes_first(compare(bounds_[file.segment].value_at(file.row), *last_));
  }

  FileScan scan_of(const Snapshot& table, size_t first, size_t end) {
    std::vector<std::vector<uint32_t>> rows(bounds_.size());
    for (size_t at = first; at < end; ++at) rows[files_[at].segment].push_back(files_[at].row);
    for (std::vector<uint32_t>& some : rows) std::sort(some.begin(), some.end());
    return snapshot::segment_scan(table, std::move(rows));
  }

  /// Rows that arrive in order, as readings do, have their first ones at an end of the likeliest file. A cutoff from
  /// there lets the page index skip the rest of that file.
  Status look_at_ends(const Snapshot& table) {
    LAKEKIT_TRY(const Column counts, table.state().files.segments()[files_[0].segment].chunk->record_counts());
    const auto rows = counts.is_null(files_[0].row) ? 0 : counts.values.as<uint64_t>()[files_[0].row];
    if (rows / 16 < *options_.limit) return {};
    const auto ends = std::make_shared<RoaringBitmap>();
    for (uint64_t row = 0; row < *options_.limit; ++row) ends->add(row);
    for (uint64_t row = rows - *options_.limit; row < rows; ++row) ends->add(row);
    FileScan scan = scan_of(table, 0, 1);
    LAKEKIT_TRY(std::optional<ScanFile> file, scan.next_file());
    if (!file) return {};
    file->only = ends;
    scan.next_file = each_file({*file});
    Sorter sorter = new_sorter();
    return look_at(scan_files(std::move(scan), scan_options()), sorter);
  }

  Status look_at_table(const Snapshot& table, Sorter& sorter) {
    LAKEKIT_CHECK(list_files(table));
    if (files_.size() == 0) return {};
    LAKEKIT_CHECK(look_at_ends(table));
    for (size_t done = 0; done < files_.size() && (done == 0 || may_improve(files_[done]));) {
      // More at a time as it goes on, since each scan decodes part of the file list.
      const size_t end = std::min(done + done / 8 + 1, files_.size());
      LAKEKIT_CHECK(look_at(scan_files(scan_of(table, done, end), scan_options()), sorter));
      found_.files_read = done = end;
    }
    return {};
  }

  const Dataset& dataset_;
  const Expr& key_;
  const Direction direction_;
  const ScanOptions& options_;
  RowValues values_;
  FieldPath path_;
  std::vector<Column> bounds_;  // by segment
  PlainArray<File> files_;
  std::optional<Value> last_;
  Cutoff found_;
};

LAKEKIT_INLINE Result<Cutoff> find_cutoff(const Dataset& dataset, const Expr& key, Direction direction,
                                          const ScanOptions& options) {
  constexpr uint64_t most_rows = 1 << 20;
  if (options.limit == uint64_t{0}) return Cutoff{.filter = Expr(false)};
  if (options.limit > most_rows) return Cutoff{};
  return CutoffFinder(dataset, key, direction, options).run();
}

}  // namespace lakekit::detail::ordering
