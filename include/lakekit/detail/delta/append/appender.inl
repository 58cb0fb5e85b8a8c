// The owner of a journal: appending, and deciding when to flush.
#pragma once

#include <algorithm>
#include <atomic>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/append/blind_writer.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/delta/log/health.hpp"
#include "lakekit/detail/platform/mutex.hpp"

namespace lakekit {
namespace detail::appending {

/// An append holds `appending`, and a flush `flushing_`. A flush never asks for `appending`, so they run side by side.
class State : public std::enable_shared_from_this<State> {
 public:
  State(const delta::TableLocation& location, const Schema& schema, const AppenderOptions& given)
      : location_(location), writer_(location, given), builder_(schema) {}

  const AppenderOptions& options() const { return writer_.options(); }

  Status open(const TableDefinition& definition) {
    const Status prepared = writer_.prepare(builder_.schema(), definition);
    // Behind a damaged commit the journal goes on taking rows, until upkeep has mended the log.
    if (!prepared && (prepared.error().code() != Errc::corrupt || !writer_.head().definition)) return prepared;
    if (const Status bound = payload_.bind(builder_.schema(), writer_.head()); !bound) {
      return prepared ? bound.error().at(location_.path) : prepared;
    }
    LAKEKIT_CHECK(open_journal());
    if (!prepared && written_ == 0) return prepared;
    flush_unasked();
    static_cast<void>(writer_.refresh());
    LAKEKIT_CHECK(writer_.sync_log());
    // Rows that could not be committed may have greater numbers. If they come again, the flush passes over them.
    for (const auto& [app, txn] : *writer_.head().transactions) txn_numbers_[app] = txn;
    return {};
  }

  void close() {
    const LockGuard lock(flushing_);
    closed_ = true;
    blocks_.reset();
  }

  Status append(const StructRows& rows, const std::optional<TxnId>& txn) {
    if (rows.schema != known_struct_) LAKEKIT_CHECK(check_schema(rows.schema()));
    known_struct_ = rows.schema;
    LAKEKIT_CHECK(payload_.start(txn));
    for (size_t start = 0; start < rows.count; start += default_batch_rows) {
      rows.fill(builder_, rows.first, start, std::min(default_batch_rows, rows.count - start));
      Status added = builder_.finish_into(batch_);
      if (added) added = payload_.add(batch_, start);
      drop_buffers(batch_.columns);
      LAKEKIT_CHECK(std::move(added));
    }
    return store_payload(rows.count, txn);
  }

  Status append(const Batch& rows, const std::optional<TxnId>& txn) {
    LAKEKIT_CHECK(check_schema(rows.schema));
    LAKEKIT_CHECK(validate(rows));
    LAKEKIT_CHECK(payload_.start(txn));
    LAKEKIT_CHECK(payload_.add(rows, 0));
    return store_payload(rows.rows, txn);
  }

  Status flush() {
    const LockGuard lock(flushing_);
    const int64_t last_row = written_;
    if (closed_ || last_row == committed_) return {};
    const BudgetScope budget(options().resources.memory);
    Status flushed = writer_.flush(last_row);
    if (flushed) committed_ = last_row;
    failure_ = flushed ? Errc() : flushed.error().code();
    return flushed;
  }

  void flush_if_due() {
    if (written_ == committed_) return;
    const Timestamp now = location_.storage->now();
    // A clock that was set back makes it due too.
    const bool is_old = now < waiting_since_ || now - waiting_since_ >= options().flush_after;
    if (!is_old && waiting_blocks_ < usual_blocks() - usual_blocks() / 4) return;
    const std::shared_ptr<Executor>& executor = options().resources.executor;
    if (executor && queued_.exchange(true)) return;
    start_waiting(now);
    if (!executor) return flush_unasked();
    executor->submit([self = shared_from_this()] {
      self->flush_unasked();
      self->queued_ = false;
    });
  }

  void start_waiting(Timestamp now) {
    waiting_since_ = now;
    waiting_blocks_ = 0;
  }

  std::optional<int64_t> txn_number(std::string_view app) const {
    const auto found = txn_numbers_.find(app);
    return found == txn_numbers_.end() ? std::nullopt : std::optional(found->second.version);
  }

  Mutex appending;

 private:
  static size_t blocks_in(uint64_t bytes) {
    return static_cast<size_t>(std::clamp<uint64_t>(bytes, journal::block_bytes, 1 << 30) / journal::block_bytes);
  }
  size_t usual_blocks() const { return blocks_in(options().journal_bytes); }

  Status open_journal() {
    Storage& storage = *location_.storage;
    const std::string path = journal::path_of(location_, options().name);
    Result<std::unique_ptr<OwnedFile>> owned = storage.own(path);
    // Upkeep owns a journal for as long as it takes to flush it.
    for (int waits = 0; !owned && owned.error().code() == Errc::conflict; ++waits) {
      if (waits == 40) return fail(Errc::conflict, path, ": another Appender owns it; give this one another name");
      storage.sleep(std::chrono::milliseconds(50));
      owned = storage.own(path);
    }
    if (!owned) return std::move(owned).error();
    if (!*owned) return {};

    LAKEKIT_TRY(const auto file, storage.open(path));
    LAKEKIT_TRY(const auto records, journal::list_records(*file, 0));
    // An owner that has just left may have flushed, and the head must be no older than the file.
    const Status current = writer_.refresh();
    if (!current && (records.empty() || !writer_.head().definition)) return current;
    committed_ = committed_row(writer_.head(), options().name, records);
    written_ = std::max(committed_.load(), records.empty() ? 0 : records.back().head.last_row);
    blocks_.emplace(*std::move(owned), file->size(), records, usual_blocks(), options().durability);
    LAKEKIT_CHECK(blocks_->grow_to(usual_blocks()));
    return options().durability == Durability::none ? Status() : sync_parents(storage, location_.path, {&path, 1});
  }

  Status check_schema(const Schema& schema) const {
    if (schema.as_type() == builder_.schema().as_type()) return {};
    return fail(Errc::invalid_argument, location_.path, ": the Appender was opened for (",
                builder_.schema().to_string(), "), not (", schema.to_string(), ")");
  }

  void report(HealthKind kind, std::string message) {
    delta::report_health(location_, options().on_health, {.kind = kind, .message = std::move(message)});
  }

  /// The rows are safe in the journal, so a failure is for the health report.
  void flush_unasked() {
    if (const Status flushed = flush(); !flushed) {
      const LockGuard lock(flushing_);
      if (!closed_) report(HealthKind::failed_upkeep, concat("a flush failed: ", flushed.error().message()));
    }
  }

  /// Flushes to make room, or grows the journal while flushes fail or run elsewhere.
  Result<size_t> make_room(size_t blocks) {
    std::optional<size_t> room = blocks_->find_room(blocks, committed_);
    if (room) return *room;
    if (!options().resources.executor && failure_ == Errc()) flush_unasked();
    if ((room = blocks_->find_room(blocks, committed_))) return *room;
    const size_t most = blocks_in(options().max_journal_bytes);
    if (blocks_->count() + blocks <= most) {
      report(HealthKind::backlog, concat("the journal is full, and grows; ", written_ - committed_, " rows wait"));
      LAKEKIT_CHECK(grow(std::min(most, blocks_->count() + std::max(blocks, usual_blocks()))));
      if ((room = blocks_->find_room(blocks, committed_))) return *room;
    }
    if (const Status flushed = flush(); !flushed) {
      return fail(Errc::no_space, "the journal is full, and its flush failed: ", flushed.error().message());
    }
    return *blocks_->find_room(blocks, committed_);
  }

  /// A full disk is no error yet: the blocks that it gave may do, or a flush.
  Status grow(size_t blocks) {
    Status grown = blocks_->grow_to(blocks);
    return grown || grown.error().code() == Errc::no_space ? Status() : grown;
  }

  Status write_record(size_t blocks, size_t rows) {
    LAKEKIT_TRY(const size_t block, make_room(blocks));
    const int64_t last_row = written_ + static_cast<int64_t>(rows);
    if (waiting_blocks_ == 0 || written_ == committed_) start_waiting(location_.storage->now());
    Status written = blocks_->write(block, {.first_row = written_ + 1, .last_row = last_row, .committed = committed_},
                                    payload_.bytes());
    // A record that may be there keeps its numbers.
    if (written || written.error().code() == Errc::outcome_unknown) written_ = last_row;
    waiting_blocks_ += blocks;
    return written;
  }

  Status store_payload(size_t rows, const std::optional<TxnId>& txn) {
    if (txn) LAKEKIT_CHECK(delta::check_txn(*txn));
    if (txn ? txn_number(txn->app).value_or(-1) >= txn->number : rows == 0) return {};
    const uint64_t blocks = journal::blocks_for(payload_.bytes().size());
    const bool journalled = blocks_ && rows != 0 && blocks <= usual_blocks();
    // No more rows are acknowledged for a table that has changed so as to refuse them.
    const Errc failure = failure_;
    const bool refused =
        failure == Errc::unsupported || failure == Errc::invalid_argument || failure == Errc::invalid_data;
    if (!journalled || refused) {
      if (const Status flushed = flush(); !flushed) {
        const Errc code = flushed.error().code();
        return fail(code == Errc::outcome_unknown ? Errc::io : code, flushed.error().message());
      }
    }
    if (journalled) {
      LAKEKIT_CHECK(write_record(static_cast<size_t>(blocks), rows));
    } else {
      const LockGuard lock(flushing_);
      const Status committed = writer_.commit_payload(payload_.bytes(), rows);
      payload_.release_memory();
      LAKEKIT_CHECK(committed);
    }
    if (txn) txn_numbers_[txn->app].version = txn->number;
    flush_if_due();
    return {};
  }

  const delta::TableLocation location_;

  Mutex flushing_;
  BlindWriter writer_;
  bool closed_ = false;

  std::atomic<int64_t> written_ = 0;    // the journal's last row
  std::atomic<int64_t> committed_ = 0;  // and the last one that a durable commit holds
  std::atomic<Errc> failure_ = Errc();  // of the latest flush
  std::atomic<bool> queued_ = false;

  std::optional<journal::Blocks> blocks_;  // none on a storage that cannot write in place
  journal::PayloadWriter payload_;
  BatchBuilder builder_;
  Batch batch_;
  Schema (*known_struct_)() = nullptr;
  delta::TransactionMap txn_numbers_;
  Timestamp waiting_since_ = {};
  size_t waiting_blocks_ = 0;  // written since a flush was last started
};

}  // namespace detail::appending

LAKEKIT_INLINE Result<Appender> Appender::open(std::string_view path, const Schema& schema,
                                               const TableDefinition& definition, const AppenderOptions& options) {
  using namespace detail;
  const std::string& name = options.name;
  if (name.empty() || name.size() > 64 ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != name.npos) {
    return fail(Errc::invalid_argument, quote(name), " cannot name a journal; use up to 64 of a-z, 0-9, - and _");
  }
  if (options.compression) LAKEKIT_CHECK(check_can_compress(*options.compression));
  const BudgetScope budget(options.resources.memory);
  LAKEKIT_TRY(Location place, open_storage(path, options.storage));
  const delta::TableLocation location = {std::move(place.storage), std::move(place.path)};
  auto state = std::make_shared<appending::State>(location, schema, options);
  LAKEKIT_CHECK(state->open(definition));
  return Appender(std::move(state));
}

LAKEKIT_INLINE Appender::~Appender() {
  if (state_) state_->close();
}

LAKEKIT_INLINE Status Appender::append_structs(const detail::appending::StructRows& rows,
                                               const std::optional<TxnId>& txn) {
  const detail::LockGuard lock(state_->appending);
  const detail::BudgetScope budget(state_->options().resources.memory);
  return state_->append(rows, txn);
}

LAKEKIT_INLINE Status Appender::append(const Batch& rows, const std::optional<TxnId>& txn) {
  const detail::LockGuard lock(state_->appending);
  const detail::BudgetScope budget(state_->options().resources.memory);
  return state_->append(rows, txn);
}

LAKEKIT_INLINE Status Appender::flush() {
  return state_->flush();
}

LAKEKIT_INLINE void Appender::flush_if_due() {
  const detail::LockGuard lock(state_->appending);
  state_->flush_if_due();
}

LAKEKIT_INLINE std::optional<int64_t> Appender::txn_number(std::string_view app) const {
  const detail::LockGuard lock(state_->appending);
  return state_->txn_number(app);
}

}  // namespace lakekit
