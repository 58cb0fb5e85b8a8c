// The rules for change files and for `dataChange`. Sets of rows are compared by the sums of their hashes.
#pragma once

#include <cmath>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/rules/delta/data_file.hpp"
#include "lakekit/detail/snapshot/files/matching.hpp"

namespace lakekit::detail::rules {

inline uint64_t hash_number(uint64_t number, uint64_t seed) {
  return xxh3({reinterpret_cast<const uint8_t*>(&number), sizeof number}, seed);
}

/// Writers may spell one variant or one NaN in several ways, and reorder a map, so none of that counts.
inline uint64_t hash_cell(const Column& column, size_t row, uint64_t seed) {
  const Type& type = column.type;
  if (type.id() == TypeId::null || column.is_null(row)) return hash_number(0, ~seed);
  if (type.id() == TypeId::variant || (type.is_float() && std::isnan(column.value_at(row).real()))) return seed + 1;
  if (type.layout() == Layout::bits) return hash_number(get_bit(column.values.data(), row), seed);
  if (type.layout() == Layout::bytes) return xxh3(as_bytes(column.bytes_at(row)), seed);
  if (!type.is_nested()) return xxh3(column.values.bytes().subspan(row * type.width(), type.width()), seed);
  const auto [begin, end] = child_rows(column, row);
  seed = hash_number(end - begin, seed);
  for (const Column& child : column.children) {
    for (size_t inner = begin; inner < end; ++inner) {
      seed = type.id() == TypeId::map ? seed + hash_cell(child, inner, 0) : hash_cell(child, inner, seed);
    }
  }
  return hash_number(0, seed);
}

/// Rows that come, less rows that go.
struct RowBalance {
  int64_t rows = 0;
  uint64_t hashes = 0;

  void add(const Batch& batch, size_t columns, size_t row, int sign) {
    uint64_t hash = 0;
    for (size_t index = 0; index < columns; ++index) hash = hash_cell(batch.columns[index], row, hash);
    rows += sign;
    hashes += sign > 0 ? hash : 0 - hash;
  }
  bool operator==(const RowBalance&) const = default;
};

class ChangeCheck {
 public:
  ChangeCheck(Inquiry& inquiry, const delta::Definition& table, const Ledger& commit, const Ledger& live)
      : inquiry_(inquiry), table_(table), commit_(commit), live_(live) {}

  Status check_rearrangement() {
    const FileEntry* first = nullptr;
    for (const auto& [path, add] : commit_.adds) {
      if (!first && !add.data_change && !is_restated(add)) first = &add;
    }
    for (const auto& [key, remove] : commit_.removes) {
      if (!first && !remove.data_change && live_entry(remove)) first = &remove;
    }
    if (!first) return {};
    LAKEKIT_TRY(const std::optional<RowBalance> balance, balance_of(false));
    if (!balance || *balance == RowBalance()) return {};
    first->site.report("delta.add.data-change", "dataChange is false",
                       balance->rows == 0 ? std::string("the rows that are added are not those that are removed")
                                          : concat("the number of rows changes by ", balance->rows));
    return {};
  }

  Status check_feed(bool& older_changes_remain) {
    if (commit_.changes.empty()) return {};
    LAKEKIT_TRY(const bool unvacuumed, has_removed_file());
    bool complete = true;
    for (const FileEntry& file : commit_.changes) {
      LAKEKIT_TRY(const bool is_there, check_as_parquet(inquiry_, file.path));
      if (!is_there && (older_changes_remain || unvacuumed)) {
        file.site.report("delta.cdc.file", "the commit has a change file", "it is missing");
      }
      const bool readable = is_there && check_partition_values(table_, file);
      const Status read = readable ? read_changes(file) : Status();
      if (!read) LAKEKIT_CHECK(file.site.absorb("delta.cdc.file", "it must hold changes", read.error()));
      complete = complete && readable && read;
    }
    older_changes_remain |= complete;
    if (!complete) return {};
    const Site& site = commit_.changes[0].site;
    if (updates_ != 0) {
      site.report("delta.cdc.rows", "an update has a preimage and a postimage", concat("they differ by ", updates_));
    }
    LAKEKIT_TRY(const std::optional<RowBalance> truth, balance_of(true));
    if (!truth || *truth == feed_) return {};
    site.report("delta.cdc.rows", concat("the change files change the number of rows by ", feed_.rows),
                truth->rows == feed_.rows ? std::string("their values are not those that the commit adds and removes")
                                          : concat("the commit changes it by ", truth->rows));
    return {};
  }

 private:
  const FileEntry* live_entry(const FileEntry& file) const {
    const auto live = live_.adds.find(file.path);
    return live != live_.adds.end() && live->second.is_same_file(file) ? &live->second : nullptr;
  }
  bool is_restated(const FileEntry& add) const { return live_entry(add) != nullptr; }

  Result<bool> has_removed_file() const {
    for (const auto& [key, remove] : commit_.removes) {
      if (commit_.adds.contains(remove.path)) continue;
      LAKEKIT_TRY(const std::optional<FileInfo> file, inquiry_.location.storage->stat(remove.path));
      if (file) return true;
    }
    return false;
  }

  /// Of the actions with that `dataChange`. None if a file is gone or damaged, which other rules tell of.
  Result<std::optional<RowBalance>> balance_of(bool data_change) const {
    RowBalance balance;
    Status read;
    const auto count = [&](const FileEntry& file, int sign) {
      if (!read) return;
      read = read_rows(inquiry_, table_, snapshot::table_scan(inquiry_.location, table_), file, [&](const Batch& rows) {
        for (size_t row = 0; row < rows.rows; ++row) balance.add(rows, rows.columns.size(), row, sign);
        return Status();
      });
    };
    for (const auto& [path, add] : commit_.adds) {
      if (add.data_change == data_change && !is_restated(add)) count(add, 1);
    }
    for (const auto& [key, remove] : commit_.removes) {
      if (remove.data_change == data_change && live_entry(remove)) count(*live_entry(remove), -1);
    }
    if (read) return balance;
    if (read.error().code() == Errc::io || read.error().code() == Errc::out_of_memory) return read.error();
    return std::nullopt;
  }

  static Schema with_change_type(const Schema& schema) {
    std::vector<Field> fields(schema.fields().begin(), schema.fields().end());
    fields.push_back({"_change_type", TypeId::string});
    return fields;
  }

  Status read_changes(const FileEntry& file) {
    LAKEKIT_TRY(const auto stored, inquiry_.location.storage->open(file.path));
    expect(file.site, "delta.cdc.file", file.body(), "size", static_cast<int64_t>(stored->size()));
    FileScan scan = snapshot::table_scan(inquiry_.location, table_);
    scan.schema = with_change_type(scan.schema);
    if (scan.physical) scan.physical = with_change_type(*scan.physical);
    return read_rows(inquiry_, table_, std::move(scan), file, [this](const Batch& rows) -> Status {
      const Column& types = rows.columns.back();
      for (size_t row = 0; row < rows.rows; ++row) {
        const std::string_view type = types.is_null(row) ? "null" : types.bytes_at(row);
        const int sign =
            (type == "insert" || type == "update_postimage") - (type == "delete" || type == "update_preimage");
        if (sign == 0) return fail(Errc::corrupt, "a row has the _change_type ", quote(type));
        feed_.add(rows, rows.columns.size() - 1, row, sign);
        if (type.starts_with("update")) updates_ += sign;
      }
      return {};
    });
  }

  Inquiry& inquiry_;
  const delta::Definition& table_;
  const Ledger& commit_;
  const Ledger& live_;
  RowBalance feed_;
  int64_t updates_ = 0;
};

LAKEKIT_INLINE Status check_changes(Inquiry& inquiry, const delta::Definition& table, const Ledger& commit,
                                    const Ledger& live, bool& older_changes_remain) {
  ChangeCheck check(inquiry, table, commit, live);
  LAKEKIT_CHECK(check.check_rearrangement());
  return check.check_feed(older_changes_remain);
}

}  // namespace lakekit::detail::rules
