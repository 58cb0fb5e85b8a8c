// Reading journals beside their owners, and flushing those that have none.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/ops/journal.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/delta/append/blind_writer.hpp"
#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit {
namespace detail::journal {

/// A table's storage, with some more files from memory.
class Overlay final : public Storage {
 public:
  Overlay(std::shared_ptr<Storage> top, std::shared_ptr<Storage> base) : top_(std::move(top)), base_(std::move(base)) {}

  Result<std::shared_ptr<ReadableFile>> open(std::string_view path, std::optional<uint64_t> size) override {
    auto file = top_->open(path, size);
    return file ? std::move(file) : base_->open(path, size);
  }
  Result<std::unique_ptr<SpillFile>> create_spill(std::string_view folder) override {
    return base_->create_spill(folder);
  }
  Result<std::vector<FileInfo>> list(std::string_view folder, const ListOptions& options) override {
    return base_->list(folder, options);
  }
  Result<std::optional<FileInfo>> stat(std::string_view path) override { return base_->stat(path); }
  Timestamp now() override { return base_->now(); }

  Result<std::unique_ptr<WritableFile>> create(std::string_view path, Placement, Durability) override {
    return refusal(path);
  }
  Status remove(std::string_view path) override { return refusal(path); }
  Status rename(std::string_view from, std::string_view) override { return refusal(from); }
  Status sync_folder(std::string_view folder) override { return refusal(folder); }

 private:
  static Error refusal(std::string_view path) {
    return fail(Errc::invalid_argument, path, ": a snapshot with journal rows is for reading only");
  }

  std::shared_ptr<Storage> top_;
  std::shared_ptr<Storage> base_;
};

inline Result<std::vector<std::string>> journal_names(const delta::TableLocation& table) {
  LAKEKIT_TRY(const auto files, table.storage->list(table.file(folder_name), {.details = false}));
  std::vector<std::string> names;
  for (const FileInfo& file : files) {
    if (file.name.ends_with(file_suffix)) names.push_back(file.name.substr(0, file.name.size() - file_suffix.size()));
  }
  return names;
}

/// The records that a table did not have yet.
struct Waiting {
  std::string name = {};
  std::shared_ptr<ReadableFile> file = nullptr;
  std::vector<Record> records = {};
  std::vector<Buffer> payloads = {};
};

inline Result<Waiting> list_waiting(const delta::LogHead& table, const std::string& name) {
  for (int attempt = 0;; ++attempt) {
    LAKEKIT_TRY(auto file, table.location.storage->open(path_of(table.location, name)));
    auto records = list_records(*file, appending::committed_row(table, name, {}));
    if (records) return Waiting{name, std::move(file), *std::move(records)};
    if (records.error().code() != Errc::conflict || attempt == 10) return records.error();
  }
}

/// One pass may see a record and miss the one before, whose block it had just passed. A second has all up to that one.
inline Result<Waiting> read_waiting(const delta::LogHead& table, const std::string& name) {
  LAKEKIT_TRY(Waiting first, list_waiting(table, name));
  if (first.records.empty()) return first;
  LAKEKIT_TRY(Waiting waiting, list_waiting(table, name));
  for (const Record& record : std::exchange(waiting.records, {})) {
    if (record.head.last_row > first.records.back().head.last_row) break;
    Buffer payload;
    LAKEKIT_TRY(const bool sound, read_payload(*waiting.file, record, payload));
    if (!sound) continue;
    waiting.records.push_back(record);
    waiting.payloads.push_back(std::move(payload));
  }
  return waiting;
}

inline Status gather(const delta::LogHead& table, const Waiting& waiting, GatheredRows& rows) {
  int64_t done = appending::committed_row(table, waiting.name, waiting.records);
  for (size_t index = 0; index < waiting.records.size(); ++index) {
    const RecordHead& head = waiting.records[index].head;
    if (head.first_row <= done) continue;
    const Status added = rows.add(waiting.payloads[index].bytes(), head.rows());
    if (!added) return added.error().at(waiting.file->path(), ", row ", head.first_row);
    done = head.last_row;
  }
  return {};
}

/// As files, the rows meet the very filters, limits and counts that the others do.
inline Result<Snapshot> with_rows(const Snapshot& base, const Batch& rows) {
  delta::LogHead in_memory = base.state();
  in_memory.location.storage = memory_storage();
  delta::FileMaker maker(in_memory, {.compression = Compression::none, .durability = Durability::none}, SIZE_MAX);
  LAKEKIT_CHECK(appending::write_files(maker, *in_memory.definition, rows));
  LAKEKIT_TRY(const Snapshot next, snapshot::advance(base, {.adds = maker.hand_over()}, ""));
  auto state = std::make_shared<snapshot::SnapshotState>(next.state());
  static_cast<delta::LogHead&>(*state) = base.state();
  state->location.storage = std::make_shared<Overlay>(in_memory.location.storage, base.state().location.storage);
  return Snapshot(std::move(state));
}

}  // namespace detail::journal

LAKEKIT_INLINE Result<Snapshot> snapshot_with_journal(const Table& table) {
  using namespace detail::journal;
  const detail::BudgetScope budget(table.options().resources.memory);
  LAKEKIT_TRY(const Snapshot before, table.refresh());
  LAKEKIT_TRY(const auto names, journal_names(before.state().location));
  std::vector<Waiting> journals;
  for (const std::string& name : names) {
    LAKEKIT_TRY(journals.emplace_back(), read_waiting(before.state(), name));
  }
  // A record is overwritten only once it is committed, so a snapshot taken after the journals has what they lacked.
  LAKEKIT_TRY(const Snapshot newest, table.refresh());
  GatheredRows gathered(newest.state());
  for (const Waiting& waiting : journals) LAKEKIT_CHECK(gather(newest.state(), waiting, gathered));
  LAKEKIT_TRY(const Batch rows, gathered.builder.finish());
  return rows.rows == 0 ? newest : with_rows(newest, rows);
}

LAKEKIT_INLINE Result<size_t> flush_journals(Table& table) {
  using namespace detail::journal;
  const detail::BudgetScope budget(table.options().resources.memory);
  LAKEKIT_TRY(const Snapshot newest, table.refresh());
  const detail::delta::TableLocation& location = newest.state().location;
  LAKEKIT_TRY(const auto names, journal_names(location));
  size_t flushed = 0;
  Status outcome;
  for (const std::string& name : names) {
    const auto owned = location.storage->own(path_of(location, name));
    if (owned ? !*owned : owned.error().code() == Errc::conflict) continue;
    if (!owned) return owned.error();
    LAKEKIT_TRY(const Waiting waiting, list_waiting(newest.state(), name));
    if (waiting.records.empty()) continue;
    detail::appending::BlindWriter writer(
        location, {.durability = table.options().durability, .name = name, .on_health = table.options().on_health});
    Status done = writer.flush(std::nullopt);
    flushed += static_cast<bool>(done);
    if (outcome) outcome = std::move(done);
  }
  if (flushed != 0) LAKEKIT_CHECK(table.refresh());
  LAKEKIT_CHECK(std::move(outcome));
  return flushed;
}

}  // namespace lakekit
