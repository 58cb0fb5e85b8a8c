// The public face of a transaction.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/txn/ingest.hpp"
#include "lakekit/detail/txn/staging.hpp"

namespace lakekit {

LAKEKIT_INLINE Transaction::Transaction(std::unique_ptr<detail::txn::Staging> staging) : staging_(std::move(staging)) {}
LAKEKIT_INLINE Transaction::Transaction(Transaction&& other) noexcept = default;
LAKEKIT_INLINE Transaction& Transaction::operator=(Transaction&& other) noexcept = default;
LAKEKIT_INLINE Transaction::~Transaction() = default;

LAKEKIT_INLINE Result<Snapshot> Transaction::snapshot() {
  const detail::BudgetScope budget(staging_->options().resources.memory);
  detail::txn::ReadSet& reads = staging_->reads();
  reads.filters.emplace_back();
  reads.all_files = true;
  reads.serializable = true;
  return staging_->view();
}

LAKEKIT_INLINE Result<bool> Transaction::claim(const TxnId& txn) {
  using namespace detail;
  LAKEKIT_TRY(const bool done, txn::is_committed(*staging_, txn));
  if (done) return false;
  txn::Change change;
  change.actions.transactions.push_back({txn.app, txn.number, staging_->now_millis()});
  if (staging_->txn_number(concat(txn::input_rows_anchor, txn.app)).value_or(-1) >= 0) {
    change.actions.transactions.push_back(delta::drop_anchor(txn::input_rows_anchor, txn.app));
  }
  LAKEKIT_CHECK(staging_->stage(std::move(change)));
  return true;
}

LAKEKIT_INLINE Result<Version> Transaction::commit() {
  return staging_->commit();
}

}  // namespace lakekit
