// How far a sync has come.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/ops/sync/positions.hpp"
#include "lakekit/detail/txn/staging.hpp"

namespace lakekit::detail::syncing {

using Anchors = std::vector<delta::SetTransaction>;

/// Commits the anchors that `choose` gives for the source's newest version, if any.
inline Status commit_anchors(Table& source, std::string_view target,
                             const std::function<Anchors(const SourceRecord&, Version)>& choose) {
  LAKEKIT_CHECK(source.transact([&](Transaction& transaction) -> Status {
    txn::Staging& staging = txn::Staging::of(transaction);
    Anchors anchors = choose(record_in(staging.base(), target), staging.base().state().version);
    if (anchors.empty()) return {};
    return staging.stage({.operation = "SYNC POSITION",
                          .parameters = {{"target", std::string(target)}},
                          .actions = {.transactions = std::move(anchors)}});
  }));
  return {};
}

inline std::optional<Position> position_in(const Snapshot& table, std::string_view kind, std::string_view hash_kind,
                                           std::string_view name) {
  const std::optional<Version> version = anchor_in(table, kind, name);
  if (!version) return std::nullopt;
  return Position{*version, anchor_in(table, hash_kind, name).value_or(0)};
}

LAKEKIT_INLINE Result<std::optional<SourceCommit>> read_source_commit(const delta::TableLocation& source,
                                                                      Version version) {
  const std::string path = source.commit_path(version);
  const Result<Buffer> bytes = source.storage->read(path);
  if (!bytes && bytes.error().code() == Errc::not_found) return std::nullopt;
  if (!bytes) return bytes.error();
  Result<delta::Actions> actions = delta::decode_commit(bytes->text());
  if (!actions) return actions.error().at(path);
  // 53 bits pass unharmed through tools that hold JSON numbers as doubles.
  return SourceCommit{{version, static_cast<int64_t>(xxh3(bytes->bytes()) >> 11)}, *std::move(actions)};
}

LAKEKIT_INLINE Result<Position> position_of(const Snapshot& source) {
  LAKEKIT_TRY(const auto commit, read_source_commit(source.state().location, source.state().version));
  return commit ? commit->position : Position{source.state().version, 0};
}

LAKEKIT_INLINE std::optional<Version> anchor_in(const Snapshot& table, std::string_view kind, std::string_view name) {
  const delta::TransactionMap& anchors = *table.state().transactions;
  const auto found = anchors.find(concat(kind, name));
  if (found == anchors.end() || found->second.version < 0) return std::nullopt;
  return found->second.version;
}

LAKEKIT_INLINE std::optional<Position> received_in(const Snapshot& target, std::string_view source) {
  return position_in(target, received_anchor, received_hash_anchor, source);
}

LAKEKIT_INLINE void set_received(delta::Actions& actions, std::string_view source, Position position) {
  actions.transactions.push_back(delta::set_anchor(received_anchor, source, position.version));
  actions.transactions.push_back(delta::set_anchor(received_hash_anchor, source, position.hash));
}

LAKEKIT_INLINE SourceRecord record_in(const Snapshot& source, std::string_view target) {
  return {.spared_from = anchor_in(source, delta::unshipped_anchor, target),
          .start = anchor_in(source, sync_start_anchor, target),
          .shipped = position_in(source, shipped_anchor, shipped_hash_anchor, target),
          .target = std::string(target)};
}

LAKEKIT_INLINE Status record_start(Table& source, std::string_view target) {
  return commit_anchors(source, target, [&](const SourceRecord& record, Version newest) -> Anchors {
    if (record.spared_from) return {};
    return {delta::set_anchor(delta::unshipped_anchor, target, 0),
            delta::set_anchor(sync_start_anchor, target, newest)};
  });
}

LAKEKIT_INLINE Status record_shipped(Table& source, std::string_view target, Position position) {
  return commit_anchors(source, target, [&](const SourceRecord& record, Version) -> Anchors {
    if (record.shipped && record.shipped->version >= position.version) return {};
    const Version spared_from = std::max(position.version + 1, record.spared_from.value_or(0));
    Anchors anchors = {delta::set_anchor(delta::unshipped_anchor, target, spared_from),
                       delta::set_anchor(shipped_anchor, target, position.version),
                       delta::set_anchor(shipped_hash_anchor, target, position.hash)};
    if (record.start) anchors.push_back(delta::drop_anchor(sync_start_anchor, target));
    return anchors;
  });
}

LAKEKIT_INLINE Status drop_record(Table& source, std::string_view target) {
  return commit_anchors(source, target, [&](const SourceRecord& record, Version) {
    Anchors anchors;
    for (const auto kind : {delta::unshipped_anchor, shipped_anchor, shipped_hash_anchor, sync_start_anchor}) {
      if (record.spared_from) anchors.push_back(delta::drop_anchor(kind, target));
    }
    return anchors;
  });
}

}  // namespace lakekit::detail::syncing
