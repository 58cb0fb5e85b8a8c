// The changes of a Delta table: from its change data feed, or derived from its files.
#pragma once

#include <algorithm>
#include <map>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/delta/schema/features.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/ops/changes/change_feed.hpp"
#include "lakekit/detail/ops/changes/changed_files.hpp"
#include "lakekit/detail/ops/dataset/open_dataset.hpp"
#include "lakekit/detail/snapshot/history.hpp"
#include "lakekit/detail/write/row_hashes.hpp"

namespace lakekit::detail::changes {

/// The changed rows of one commit.
class CommitRows final : public BatchSource {
 public:
  /// `table` gives the place and the columns.
  CommitRows(Snapshot table, Schema schema, Version version, Timestamp time, std::vector<ChangedFile> files)
      : table_(std::move(table)),
        schema_(std::move(schema)),
        version_(version),
        time_(time),
        files_(std::move(files)) {}

  /// Reads every file once, to find the rows that the commit only copied.
  Status leave_out_copies() {
    writing::RowHashes hashes(table_.state().location, Sameness::identical);
    uint64_t removed_rows = 0;  // which come first
    for (const ChangedFile& file : files_) {
      LAKEKIT_TRY(Scan scan, open(file));
      while (true) {
        LAKEKIT_TRY(const Batch* rows, read(scan));
        if (!rows) break;
        LAKEKIT_CHECK(hashes.add(*rows, rows->columns.size() - 1));  // not `_change_type`
      }
      if (file.kind == ChangedFile::Kind::deleted) removed_rows = hashes.rows();
    }
    rows_in_all_ = hashes.rows();
    LAKEKIT_CHECK(changed_.reset(rows_in_all_ / 8 + 1));
    std::memset(changed_.data(), 0xff, changed_.size());
    return hashes.for_each_repeat(removed_rows, [&](const writing::RowHashes::Repeat& equal) {
      if (equal.is_paired()) set_bit(changed_.data(), static_cast<size_t>(equal.row), false);
    });
  }

  const Schema& schema() const override { return schema_; }

  Result<const Batch*> next() override {
    batch_ = {};
    while (batch_.rows == 0) {
      if (!scan_) {
        if (next_file_ == files_.size()) return nullptr;
        LAKEKIT_TRY(scan_, open(files_[next_file_++]));
      }
      LAKEKIT_TRY(const Batch* rows, read(*scan_));
      if (rows) {
        LAKEKIT_TRY(batch_, without_copies(*rows));
      } else {
        scan_.reset();
      }
    }
    for (const Value& value : {Value(version_), Value(time_)}) {
      LAKEKIT_TRY(batch_.columns.emplace_back(), repeat(value, batch_.rows));
    }
    batch_.schema = schema_;
    return &batch_;
  }

 private:
  Error explained(const Error& error) const {
    if (error.code() != Errc::not_found) return error.at("version ", version_);
    return fail(Errc::not_found, "version ", version_, ": ", error.message(),
                "; if vacuum took the file, start at a later version");
  }

  Result<Scan> open(const ChangedFile& file) const {
    const snapshot::SnapshotState& state = table_.state();
    auto scan = scan_changed_file(state.location, *state.definition, file, state.resources);
    if (!scan) return explained(scan.error());
    return scan;
  }

  Result<const Batch*> read(Scan& scan) const {
    auto rows = scan.next();
    if (!rows) return explained(rows.error());
    return rows;
  }

  Result<Batch> without_copies(const Batch& rows) {
    if (changed_.empty()) return rows;
    if (rows.rows > rows_in_all_ - rows_read_) return explained({Errc::corrupt, "a file changed while it was read"});
    LAKEKIT_CHECK(keep_.reset(bytes_for_bits(rows.rows) + 8));
    std::memset(keep_.data(), 0, keep_.size());
    copy_bits(changed_.data(), static_cast<size_t>(rows_read_), keep_.data(), 0, rows.rows);
    rows_read_ += rows.rows;
    return filter(rows, keep_.data());
  }

  const Snapshot table_;
  const Schema schema_;
  const Version version_;
  const Timestamp time_;
  const std::vector<ChangedFile> files_;
  size_t next_file_ = 0;
  std::optional<Scan> scan_;
  Buffer changed_;  // a bit for each row of all the files; empty if copies are not looked for
  Buffer keep_;
  uint64_t rows_in_all_ = 0;
  uint64_t rows_read_ = 0;
  Batch batch_;
};

class DeltaFeed final : public ChangeFeed {
 public:
  using ChangeFeed::ChangeFeed;

  Status open() override {
    const bool may_be_ahead = options_.follow_every > Duration::zero();
    LAKEKIT_TRY(latest_, load(may_be_ahead ? std::nullopt : options_.to));
    newest_ = latest_->version();
    shape_ = latest_;
    if (options_.to && *options_.to < newest_) {
      LAKEKIT_TRY(shape_, load(options_.to));
    }
    position_ = options_.from.value_or(0);
    if (options_.since) {
      LAKEKIT_TRY(position_, snapshot::version_since(*latest_, *options_.since));
      LAKEKIT_CHECK(check_log_reaches_back());
    }
    if (position_ > newest_ + 1) {
      return fail(Errc::not_found, table_.path, ": there is no version ", position_, "; the newest is ", newest_);
    }
    return make_schema();
  }

 private:
  delta::TableLocation location() const { return {table_.storage, table_.path}; }

  Result<Snapshot> load(std::optional<Version> version) const {
    return snapshot::load_snapshot(location(), options_.resources, version);
  }

  Status make_schema() {
    const Schema& columns = shape_->schema();
    std::vector<Field> fields(columns.fields().begin(), columns.fields().end());
    for (Field& field : fields) field.nullable = true;  // a row may be older than its column
    for (const Field& field : {Field{change_type_column, TypeId::string}, Field{"_commit_version", TypeId::int64},
                               Field{"_commit_timestamp", TypeId::timestamp}}) {
      if (columns.find(field.name)) {
        return fail(Errc::invalid_argument, table_.path, ": the table has a column ", quote(field.name),
                    ", which its changes need for themselves; rename it");
      }
      fields.push_back(field);
    }
    schema_ = std::move(fields);
    return {};
  }

  /// If the commit before the first wanted one is gone, it may have been wanted too.
  Status check_log_reaches_back() const {
    if (position_ == 0) return {};
    LAKEKIT_TRY(const auto before, table_.storage->stat(location().commit_path(position_ - 1)));
    if (before) return {};
    return cleaned_away(position_ - 1);
  }

  Error cleaned_away(Version version) const {
    const auto listing = delta::list_log(location());
    if (!listing) return listing.error();
    return fail(Errc::not_found, table_.path, ": the log no longer holds version ", version, "; start at version ",
                listing->run_start(newest_), " or later");
  }

  Status refresh() override {
    LAKEKIT_TRY(Snapshot next, snapshot::refresh_snapshot(*latest_));
    if (next.state().definition->metadata.id != latest_->state().definition->metadata.id || next.version() < newest_) {
      return fail(Errc::invalid_data, table_.path, ": the table was replaced by another; read its changes anew");
    }
    newest_ = next.version();
    latest_ = std::move(next);
    return {};
  }

  Result<Timestamp> commit_time() {
    if (position_ < first_timed_ || position_ - first_timed_ >= static_cast<Version>(times_.size())) {
      LAKEKIT_TRY(times_, snapshot::commit_times(*latest_, position_));
      first_timed_ = position_;
      if (times_.empty()) return cleaned_away(position_);
    }
    return times_[static_cast<size_t>(position_ - first_timed_)];
  }

  Status follow_definition(const delta::Actions& commit) {
    if (commit.protocol) LAKEKIT_CHECK(delta::check_readable(*commit.protocol));
    if (!commit.metadata) return {};
    has_feed_ = delta::read_settings(commit.metadata->configuration).change_data_feed;
    if (position_ <= shape_->version()) return {};
    const delta::Definition& known = *shape_->state().definition;
    LAKEKIT_TRY(const auto now,
                delta::define_table(commit.protocol.value_or(latest_->state().definition->protocol), *commit.metadata));
    const bool same =
        now->schema.as_type() == known.schema.as_type() && now->physical.as_type() == known.physical.as_type();
    if (!same) return schema_changed(position_);
    return {};
  }

  /// A `remove` need not repeat its file's partition values.
  Status complete_removes(std::vector<delta::RemoveFile>& removes) const {
    std::map<std::string, delta::RemoveFile*> bare;
    for (delta::RemoveFile& remove : removes) {
      if (remove.data_change && remove.partition_values.empty()) bare[delta::path_key(remove.path)] = &remove;
    }
    if (bare.empty() || shape_->state().definition->partition_fields.empty()) return {};
    LAKEKIT_TRY(const Snapshot before, load(position_ - 1));
    return before.state().files.for_each([&](const delta::AddFile& add) -> Status {
      const auto found = bare.find(delta::path_key(add.path));
      if (found != bare.end()) found->second->partition_values = add.partition_values;
      return {};
    });
  }

  /// With a change data feed, a writer that copies rows writes `cdc` files, so there is no copy among these.
  Result<bool> may_hold_copies(const std::vector<ChangedFile>& files) {
    if (files.empty() || files.front().kind == files.back().kind) return false;
    if (!has_feed_) {
      const auto then = position_ == shape_->version() ? Result<Snapshot>(*shape_) : load(position_);
      if (!then && then.error().code() != Errc::not_found) return then.error();
      has_feed_ = then && then->state().definition->settings.change_data_feed;
    }
    return !*has_feed_;
  }

  Result<Version> read_next() override {
    auto commit = delta::read_commit(location(), position_);
    if (!commit) return commit.error().code() == Errc::not_found ? cleaned_away(position_) : commit.error();
    LAKEKIT_CHECK(follow_definition(*commit));
    std::vector<ChangedFile> files;
    for (const delta::CdcFile& file : commit->cdcs) files.push_back({ChangedFile::Kind::feed, file});
    if (files.empty()) {
      LAKEKIT_CHECK(complete_removes(commit->removes));
      files = changed_files(*commit);
    }
    LAKEKIT_TRY(const bool copies, may_hold_copies(files));
    LAKEKIT_TRY(const Timestamp time, commit_time());
    auto rows = std::make_unique<CommitRows>(*shape_, schema_, position_, time, std::move(files));
    if (copies) LAKEKIT_CHECK(rows->leave_out_copies());
    rows_ = std::move(rows);
    return position_;
  }

  std::optional<Snapshot> latest_;
  std::optional<Snapshot> shape_;  // the version whose columns are given
  std::optional<bool> has_feed_;   // at `position_`, once known
  std::vector<Timestamp> times_;
  Version first_timed_ = 0;
};

LAKEKIT_INLINE std::unique_ptr<ChangeFeed> delta_feed(dataset::FoundDataset table, const ChangeOptions& options) {
  return std::make_unique<DeltaFeed>(std::move(table), options);
}

}  // namespace lakekit::detail::changes
