// The streaming driver: cuts a source into commits, exactly once.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/txn/chunker.hpp"
#include "lakekit/detail/txn/ingest.hpp"
#include "lakekit/detail/txn/staging.hpp"
#include "lakekit/detail/txn/table_state.hpp"

namespace lakekit::detail::txn {

/// A writer may have died between its commit and its sync. Saying that the commit is there promises that it stays.
inline Status sync_log(Staging& staging) {
  if (staging.options().durability == Durability::none) return {};
  return staging.location().storage->sync_folder(staging.location().log_folder());
}

LAKEKIT_INLINE Result<bool> is_committed(Staging& staging, const TxnId& txn) {
  LAKEKIT_CHECK(delta::check_txn(txn));
  if (staging.txn_number(txn.app).value_or(-1) < txn.number) return false;
  LAKEKIT_CHECK(sync_log(staging));
  return true;
}

class Ingest {
 public:
  Ingest(Table& table, BatchSource& source, const CommitOptions& options, const IngestOperation& operation)
      : table_(table),
        options_(options),
        operation_(operation),
        chunk_(source, options, *table.options().storage, operation.redo == nullptr, operation.find_half) {}

  Result<WriteReport> run() {
    if (options_.txn) LAKEKIT_CHECK(delta::check_txn(*options_.txn));
    while (true) {
      LAKEKIT_TRY(Transaction transaction, table_.begin());
      Staging& staging = Staging::of(transaction);
      if (written_.commits == 0) written_.version = staging.base().version();
      const uint64_t stored = stored_rows(staging);
      if (stored > next_row_) LAKEKIT_CHECK(sync_log(staging));
      if (stored == all_rows) return written_;
      next_row_ = std::max(next_row_, stored);

      LAKEKIT_CHECK(chunk_.start(next_row_));
      if (chunk_.finished() && (next_row_ != 0 || chunk_.stopped())) break;
      if (chunk_.waited()) continue;  // the transaction's snapshot may be old by now
      const Status done = commit_chunk(std::move(transaction));
      if (!done && done.error().code() != Errc::widened) return done.error();
      if (done && chunk_.finished()) break;
    }
    written_.stopped = chunk_.stopped();
    return written_;
  }

 private:
  static constexpr uint64_t all_rows = UINT64_MAX;

  /// How many input rows the table says it has.
  uint64_t stored_rows(const Staging& staging) const {
    if (!options_.txn) return 0;
    const int64_t number = staging.txn_number(options_.txn->app).value_or(-1);
    if (number < options_.txn->number) return 0;
    const int64_t rows = staging.txn_number(concat(input_rows_anchor, options_.txn->app)).value_or(-1);
    return number == options_.txn->number && rows >= 0 ? static_cast<uint64_t>(rows) : all_rows;
  }

  Status stage_progress(Transaction& transaction) {
    if (!options_.txn) return {};
    const TxnId& txn = *options_.txn;
    const bool streams = options_.every_rows != 0 || options_.every_time != Duration::zero();
    if (!streams && !chunk_.stopped() && next_row_ == 0) {
      LAKEKIT_CHECK(transaction.claim(txn));
      return {};
    }
    Staging& staging = Staging::of(transaction);
    Change change;
    change.actions.transactions.push_back({txn.app, txn.number, staging.now_millis()});
    change.actions.transactions.push_back(
        delta::set_anchor(input_rows_anchor, txn.app, static_cast<int64_t>(chunk_.position())));
    return staging.stage(std::move(change));
  }

  Status attempt(Transaction transaction) {
    if (staged_once_ && operation_.redo) {
      LAKEKIT_CHECK(operation_.redo(transaction));
    } else {
      const auto& stage = next_row_ != 0 && operation_.run_later ? operation_.run_later : operation_.run;
      LAKEKIT_CHECK(stage(transaction, chunk_));
      staged_once_ = true;
    }
    LAKEKIT_CHECK(stage_progress(transaction));
    LAKEKIT_TRY(written_.version, transaction.commit());
    next_row_ = chunk_.position();
    written_.rows += chunk_.rows();
    if (!Staging::of(transaction).committed()) return {};
    ++written_.commits;
    if (options_.on_commit) options_.on_commit(written_);
    return {};
  }

  Status commit_chunk(Transaction first) {
    staged_once_ = false;
    Status outcome = attempt(std::move(first));
    for (Retries retries(table_); !outcome && retries.after(outcome.error());) {
      LAKEKIT_TRY(Transaction transaction, table_.begin());
      Staging& staging = Staging::of(transaction);
      const uint64_t stored = stored_rows(staging);
      if (stored > next_row_) {  // a rival with the same id has written some of these rows
        written_.version = staging.base().version();
        return stored >= chunk_.position() ? sync_log(staging) : std::move(outcome);
      }
      if (operation_.redo ? !staged_once_ : !chunk_.rewind()) break;
      outcome = attempt(std::move(transaction));
    }
    return outcome;
  }

  Table& table_;
  const CommitOptions& options_;
  const IngestOperation& operation_;
  Chunker chunk_;
  WriteReport written_;
  uint64_t next_row_ = 0;
  bool staged_once_ = false;
};

LAKEKIT_INLINE Result<WriteReport> ingest(Table& table, BatchSource& source, const CommitOptions& options,
                                          const IngestOperation& operation) {
  const BudgetScope budget(table.options().resources.memory);
  return Ingest(table, source, options, operation).run();
}

}  // namespace lakekit::detail::txn
