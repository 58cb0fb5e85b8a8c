// Following the head of the log.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/delta/log/head.hpp"
#include "lakekit/detail/delta/log/listing.hpp"

namespace lakekit::detail::delta {

LAKEKIT_INLINE std::optional<int64_t> LogHead::txn_number(std::string_view app) const {
  const auto found = transactions->find(app);
  if (found == transactions->end()) return std::nullopt;
  return found->second.version;
}

LAKEKIT_INLINE void HeadUpdate::take(const Actions& actions) {
  if (actions.protocol) protocol_.emplace(*actions.protocol);
  if (actions.metadata) metadata_.emplace(*actions.metadata);
  for (const SetTransaction& transaction : actions.transactions) {
    if (!transactions_) head_.transactions = transactions_ = std::make_shared<TransactionMap>(*head_.transactions);
    (*transactions_)[transaction.app_id] = transaction;
  }
  for (const DomainMetadata& domain : actions.domains) {
    if (!domains_) head_.domains = domains_ = std::make_shared<DomainMap>(*head_.domains);
    (*domains_)[domain.domain] = domain;
    if (domain.removed) domains_->erase(domain.domain);
  }
}

LAKEKIT_INLINE void HeadUpdate::take_commit(const Actions& actions, uint64_t hash) {
  take(actions);
  ++head_.version;
  head_.timestamp = stated_time(actions);
  head_.commit_hash = hash;
}

LAKEKIT_INLINE Status HeadUpdate::finish() {
  const Definition* old = head_.definition.get();
  if (old && !protocol_ && !metadata_) return {};
  if (!old && (!protocol_ || !metadata_)) {
    return fail(Errc::corrupt, head_.location.path, ", version ", head_.version, ": the log has no ",
                protocol_ ? "metaData" : "protocol", " action");
  }
  auto definition = define_table(protocol_ ? *protocol_ : old->protocol, metadata_ ? *metadata_ : old->metadata);
  if (!definition) return definition.error().at(head_.location.path, ", version ", head_.version);
  head_.definition = *std::move(definition);
  return {};
}

LAKEKIT_INLINE Result<bool> is_anchored(const LogHead& head) {
  if (head.commit_hash != 0) {
    LAKEKIT_TRY(const CommitHead commit, read_commit_head(head.location, head.version));
    return commit.fingerprint == head.commit_hash;
  }
  LAKEKIT_TRY(const LogListing listing, list_log(head.location, head.version));
  return listing.latest() == head.version;
}

LAKEKIT_INLINE Status check_vacant(const TableLocation& location) {
  LAKEKIT_TRY(const auto entry, location.storage->stat(location.path));
  if (!entry) return {};
  if (!entry->is_folder)
    return fail(Errc::invalid_argument, location.path, ": this is a file, and a table is a folder");
  LAKEKIT_TRY(const auto hudi, location.storage->stat(location.file(".hoodie")));
  if (!hudi) return {};
  return fail(Errc::unsupported, location.path, ": this is a Hudi table, which is only read; convert it first");
}

}  // namespace lakekit::detail::delta
