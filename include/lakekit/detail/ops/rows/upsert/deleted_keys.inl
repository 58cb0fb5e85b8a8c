// Remembering deleted keys.
//
// The files count in binary: a commit merges its keys with levels 0 to n - 1 into the first free level n. So a table
// has a few files and anchors however many commits delete, and each key is copied a few times.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/ops/rows/upsert/deleted_keys.hpp"

namespace lakekit::detail::rows {

inline constexpr std::string_view deleted_keys_format = "v1-";
/// An anchor's version is the second in which its file was written, and then this many random bits.
inline constexpr int deleted_keys_random_bits = 29;

inline int64_t seconds_of(Timestamp at) {
  const int64_t seconds = std::chrono::floor<std::chrono::seconds>(at).time_since_epoch().count();
  return std::clamp<int64_t>(seconds, 0, INT64_MAX >> deleted_keys_random_bits);
}

LAKEKIT_INLINE Result<DeletedKeys> DeletedKeys::open(Staging& staging, const Identity& identity) {
  DeletedKeys keys(staging);
  if (!identity.ordering) return keys;
  LAKEKIT_TRY(const Snapshot view, staging.view());
  const delta::Definition& table = *view.state().definition;
  std::vector<Field> fields;
  for (const size_t column : identity.columns()) {
    const bool last = fields.size() == identity.key.size();
    fields.push_back({last ? "ordering" : concat("key_", fields.size()), table.schema[column].type});
    keys.signature_ += concat(table.physical[column].name, last ? "" : ",");
  }
  fields.push_back({"deleted_at", TypeId::timestamp});
  fields.push_back({"columns", TypeId::string});
  keys.schema_ = std::move(fields);
  keys.now_ = staging.location().storage->now();
  keys.oldest_ = keys.now_ - std::min(table.settings.deleted_key_retention, keys.now_.time_since_epoch());
  keys.enabled_ = table.settings.deleted_key_retention > Duration::zero();
  staging.reads().app_prefixes.emplace_back(delta::deleted_keys_anchor);

  for (const delta::Anchor& anchor : delta::anchors_of(view.state(), delta::deleted_keys_anchor)) {
    const std::string_view name = anchor.name;
    const auto level =
        name.starts_with(deleted_keys_format) ? parse_int(name.substr(deleted_keys_format.size())) : std::nullopt;
    if (!level) {
      return fail(Errc::unsupported, keys.path_of(anchor), ": deleted keys in a newer format; upgrade lakekit");
    }
    if (keys.enabled_ && anchor.version >> deleted_keys_random_bits >= seconds_of(keys.oldest_)) {
      keys.live_.push_back({anchor, *level});
    } else {
      keys.anchor_changes_.push_back(delta::drop_anchor(delta::deleted_keys_anchor, anchor.name));
    }
  }
  return keys;
}

LAKEKIT_INLINE std::string DeletedKeys::path_of(const delta::Anchor& anchor) const {
  return staging_->location().file(delta::deleted_keys_file(anchor));
}

/// Rows written for another key or ordering column say nothing about the present ones, and are left out.
LAKEKIT_INLINE Status DeletedKeys::read(const Stored& file, const TakeBatch& take) const {
  FileScan files = {.storage = staging_->location().storage,
                    .schema = schema_,
                    .next_file = each_file({{.path = path_of(file.anchor)}})};
  LAKEKIT_TRY(Scan scan,
              scan_files(std::move(files), {.where = col("columns") == signature_ && col("deleted_at") >= oldest_}));
  const Status status = for_each_batch(scan, take);
  if (status || (status.error().code() != Errc::not_found && status.error().code() != Errc::corrupt)) return status;
  return fail(Errc::corrupt, status.error().message(), "; to go on without these deleted keys, upsert once with ",
              "the table's lakekit.deletedKeyRetention set to 0s");
}

LAKEKIT_INLINE Status DeletedKeys::for_each(const TakeBatch& take) const {
  for (const Stored& file : live_) {
    LAKEKIT_CHECK(read(file, [&](const Batch& rows) {
      return take(unnamed_batch({rows.columns.begin(), rows.columns.end() - 2}));
    }));
  }
  return {};
}

LAKEKIT_INLINE Status DeletedKeys::start_file() {
  std::vector<const Stored*> merged;
  while (true) {
    const auto is_next = [&](const Stored& file) { return file.level == static_cast<int64_t>(merged.size()); };
    const auto next = std::find_if(live_.begin(), live_.end(), is_next);
    if (next == live_.end()) break;
    merged.push_back(&*next);
  }
  // The file lasts as long as its newest key, even if the clock has gone back since an older one was written.
  int64_t seconds = seconds_of(now_);
  for (const Stored* file : merged) seconds = std::max(seconds, file->anchor.version >> deleted_keys_random_bits);
  const auto noise = static_cast<int64_t>(random_bits() >> (64 - deleted_keys_random_bits));
  const delta::Anchor anchor = {concat(deleted_keys_format, merged.size()),
                                seconds << deleted_keys_random_bits | noise};

  path_ = path_of(anchor);
  LAKEKIT_TRY(file_, staging_->location().storage->create(path_, Placement::unique, staging_->options().durability));
  LAKEKIT_TRY(writer_, ParquetWriter::create([file = file_](Bytes bytes) { return file->append(bytes); }, schema_,
                                             {.row_group_rows = 65536, .page_index = false}));
  for (const Stored* file : merged) {
    LAKEKIT_CHECK(read(*file, [&](const Batch& rows) { return writer_->write(rows); }));
    anchor_changes_.push_back(delta::drop_anchor(delta::deleted_keys_anchor, file->anchor.name));
  }
  const delta::SetTransaction fresh = delta::set_anchor(delta::deleted_keys_anchor, anchor.name, anchor.version);
  std::erase_if(anchor_changes_, [&](const delta::SetTransaction& txn) { return txn.app_id == fresh.app_id; });
  anchor_changes_.push_back(fresh);
  return {};
}

LAKEKIT_INLINE Status DeletedKeys::add(const Batch& keys) {
  if (!enabled_ || keys.rows == 0) return {};
  if (!writer_) LAKEKIT_CHECK(start_file());
  Batch rows = {schema_, keys.columns, keys.rows};
  LAKEKIT_TRY(rows.columns.emplace_back(), repeat(now_, keys.rows));
  LAKEKIT_TRY(rows.columns.emplace_back(), repeat(signature_, keys.rows));
  return writer_->write(rows);
}

LAKEKIT_INLINE Status DeletedKeys::finish() {
  if (writer_) {
    LAKEKIT_CHECK(writer_->finish());
    staging_->own(path_);
    LAKEKIT_CHECK(file_->close());
  }
  txn::Change change;
  change.actions.transactions = std::move(anchor_changes_);
  return staging_->stage(std::move(change));
}

}  // namespace lakekit::detail::rows
