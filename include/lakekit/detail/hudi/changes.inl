// The incremental view: each write's changes, from the slices before and after it.
#pragma once

#include <algorithm>
#include <deque>
#include <set>
#include <tuple>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/distinct.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/hudi/format/access.hpp"
#include "lakekit/detail/hudi/merge.hpp"

namespace lakekit::detail::hudi {

enum class Change : uint8_t { none, insert, remove, preimage, postimage };

/// What tells one version of a record from another, without holding the row.
struct Fingerprint {
  uint64_t key;
  uint64_t content;
  uint32_t side;  ///< 0 before the write, 1 after it.
  uint32_t row;
};

inline uint64_t hash_cell(const Column& column, size_t row, uint64_t seed) {
  if (column.is_null(row)) return ~seed * 0x9e3779b97f4a7c15;
  if (column.type.layout() == Layout::bytes) return xxh3(as_bytes(column.bytes_at(row)), seed);
  const size_t width = column.type.width();
  if (width != 0) return xxh3(column.values.bytes().subspan(row * width, width), seed);
  return xxh3(as_bytes(to_text(column.value_at(row))), seed);
}

/// Labels the versions of one key: equal ones were only copied, and the rest pair up as updates as far as they go.
inline void label_key(std::span<const Fingerprint> versions, PlainArray<Change> (&labels)[2]) {
  std::vector<uint32_t> changed[2];
  for (size_t start = 0, end = 0; start < versions.size(); start = end) {
    size_t before = 0;
    for (; end < versions.size() && versions[end].content == versions[start].content; ++end) {
      before += versions[end].side == 0;
    }
    const size_t copied = std::min(before, end - start - before);
    for (size_t at = start + copied; at < end - copied; ++at) changed[versions[at].side].push_back(versions[at].row);
  }
  for (size_t side = 0; side < 2; ++side) {
    for (size_t at = 0; at < changed[side].size(); ++at) {
      const bool updated = at < changed[1 - side].size();
      labels[side][changed[side][at]] = updated ? (side ? Change::postimage : Change::preimage)
                                        : side  ? Change::insert
                                                : Change::remove;
    }
  }
}

class ChangeSource final : public BatchSource {
 public:
  ChangeSource(std::shared_ptr<const View> view, Version from) : view_(std::move(view)) {
    std::vector<Field> fields(view_->schema.fields().begin(), view_->schema.fields().end());
    fields.insert(fields.end(), {{"_change_type", TypeId::string},
                                 {"_commit_version", TypeId::int64},
                                 {"_commit_timestamp", TypeId::timestamp}});
    batch_.schema = std::move(fields);
    for (const Instant& commit : view_->timeline.instants) {
      if (!commit.is_commit() || !commit.changes_rows() || commit.time < from || commit.time > view_->version) continue;
      // What an overwrite removes comes before what it adds.
      std::set<GroupId> seen;
      const auto add = [&](const GroupId& id) {
        const auto group = view_->groups.find(id);
        if (group != view_->groups.end() && seen.insert(id).second) steps_.push_back({commit.time, &*group});
      };
      for (const GroupId& id : commit.replaced) add(id);
      for (const WrittenFile& file : commit.written) add(file.group);
    }
  }

  const Schema& schema() const override { return batch_.schema; }

  Result<const Batch*> next() override {
    const BudgetScope scope(view_->resources.memory);
    while (failure_ && !steps_.empty()) {
      const Result<bool> filled = fill_batch();
      if (!filled) failure_ = filled.error();
      if (filled && *filled) return &batch_;
    }
    if (!failure_) return failure_.error();
    return nullptr;
  }

 private:
  struct Step {
    Version commit;
    const FileGroups::value_type* group;
  };

  Result<Scan> scan_side(uint32_t side, std::vector<std::string> columns) const {
    const Version version = steps_.front().commit - 1 + side;
    const ScanOptions options = {.columns = std::move(columns), .resources = view_->resources};
    LAKEKIT_TRY(FileScan files,
                plan_scan(view_, {slice_at(*steps_.front().group, view_->timeline, version)}, version, options));
    return scan_files(std::move(files), options);
  }

  /// The meta columns name the write that made a row. Without them, its values have to do.
  Status take_fingerprints(uint32_t side, PlainArray<Fingerprint>& prints) {
    std::vector<std::string> columns = key_columns(view_->settings);
    const size_t keys = columns.size();
    for (const Field& field :
         view_->schema.fields().first(view_->settings.has_meta_fields ? 2 : view_->schema.size())) {
      if (std::find(columns.begin(), columns.end(), field.name) == columns.end()) columns.push_back(field.name);
    }
    LAKEKIT_TRY(Scan scan, scan_side(side, columns));
    while (true) {
      LAKEKIT_TRY(const Batch* batch, scan.next());
      if (!batch) return {};
      for (size_t row = 0; row < batch->rows; ++row) {
        Fingerprint print = {0, 0, side, static_cast<uint32_t>(labels_[side].size())};
        for (size_t column = 0; column < columns.size(); ++column) {
          print.content = hash_cell(batch->columns[column], row, print.content);
          if (column < keys || keys == 0) print.key = print.content;
        }
        LAKEKIT_CHECK(prints.add(print));
        LAKEKIT_CHECK(labels_[side].add(Change::none));
      }
    }
  }

  Status label_rows() {
    PlainArray<Fingerprint> prints;
    for (uint32_t side = 0; side < 2; ++side) {
      labels_[side] = {};
      LAKEKIT_CHECK(take_fingerprints(side, prints));
    }
    std::sort(prints.begin(), prints.end(), [](const Fingerprint& a, const Fingerprint& b) {
      return std::tie(a.key, a.content, a.side, a.row) < std::tie(b.key, b.content, b.side, b.row);
    });
    for (Fingerprint *start = prints.begin(), *end = start; start != prints.end(); start = end) {
      while (end != prints.end() && end->key == start->key) ++end;
      label_key({start, end}, labels_);
    }
    return {};
  }

  Status emit(const Batch& rows) {
    constexpr std::string_view names[] = {"", "insert", "delete", "update_preimage", "update_postimage"};
    if (rows.rows > labels_[side_].size() - position_) {
      return fail(Errc::corrupt, view_->location.path, ": a file changed while it was read");
    }
    std::vector<uint32_t> changed;
    ColumnBuilder types(TypeId::string);
    for (uint32_t row = 0; row < rows.rows; ++row) {
      const Change change = labels_[side_][position_++];
      if (change == Change::none) continue;
      changed.push_back(row);
      types.append_bytes(names[static_cast<size_t>(change)]);
    }
    LAKEKIT_TRY(Batch taken, take(rows, changed));
    batch_.rows = changed.size();
    batch_.columns = std::move(taken.columns);
    LAKEKIT_TRY(batch_.columns.emplace_back(), types.finish());
    LAKEKIT_TRY(batch_.columns.emplace_back(), repeat(steps_.front().commit, batch_.rows));
    LAKEKIT_TRY(batch_.columns.emplace_back(), repeat(time_of(steps_.front().commit), batch_.rows));
    return {};
  }

  /// Does a piece of the first step. False if that gave no rows.
  Result<bool> fill_batch() {
    if (!scan_) {
      if (side_ == 0) LAKEKIT_CHECK(label_rows());
      LAKEKIT_TRY(scan_, scan_side(side_, {}));
      position_ = 0;
    }
    const auto is_change = [](Change change) { return change != Change::none; };
    if (std::any_of(labels_[side_].begin() + position_, labels_[side_].end(), is_change)) {
      LAKEKIT_TRY(const Batch* rows, scan_->next());
      if (rows) LAKEKIT_CHECK(emit(*rows));
      if (rows) return batch_.rows != 0;
    }
    scan_.reset();
    if (side_ == 1) steps_.pop_front();
    side_ = 1 - side_;
    return false;
  }

  std::shared_ptr<const View> view_;
  std::deque<Step> steps_;
  PlainArray<Change> labels_[2];  // for each row of each side, in scan order
  uint32_t side_ = 0;
  size_t position_ = 0;
  std::optional<Scan> scan_;
  Batch batch_;
  Status failure_;
};

LAKEKIT_INLINE Result<std::unique_ptr<BatchSource>> read_changes(const HudiSnapshot& snapshot, Version from) {
  const View& view = *snapshot.view();
  from = parse_instant(concat(from)).value_or(from);
  if (from < view.timeline.first_active && last_archived_write(view.groups, view.timeline)) {
    return fail(Errc::not_found, view.location.path, ": the writes before version ", view.timeline.first_active,
                " are archived, so their changes are not known; start there");
  }
  return std::make_unique<ChangeSource>(snapshot.view(), from);
}

}  // namespace lakekit::detail::hudi
