// Setting and finding anchors.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"

namespace lakekit::detail::delta {

LAKEKIT_INLINE SetTransaction set_anchor(std::string_view kind, std::string_view name, int64_t version) {
  return {concat(kind, name), version};
}

LAKEKIT_INLINE SetTransaction drop_anchor(std::string_view kind, std::string_view name) {
  return set_anchor(kind, name, -1);
}

LAKEKIT_INLINE std::vector<Anchor> anchors_of(const LogHead& head, std::string_view kind) {
  const TransactionMap& all = *head.transactions;
  std::vector<Anchor> anchors;
  for (auto entry = all.lower_bound(kind); entry != all.end() && entry->first.starts_with(kind); ++entry) {
    if (entry->second.version >= 0) anchors.push_back({entry->first.substr(kind.size()), entry->second.version});
  }
  return anchors;
}

LAKEKIT_INLINE std::string deleted_keys_file(const Anchor& anchor) {
  return concat(deleted_keys_folder, '/', anchor.name, '-', anchor.version, ".parquet");
}

LAKEKIT_INLINE Result<Version> savepoint_version(const LogHead& head, std::string_view name) {
  std::vector<std::string> names;
  for (const Anchor& savepoint : anchors_of(head, savepoint_anchor)) {
    if (savepoint.name == name) return savepoint.version;
    names.push_back(quote(savepoint.name));
  }
  return fail(Errc::not_found, head.location.path, ": there is no savepoint ", quote(name), "; the table has ",
              names.empty() ? "none" : join(names, ", "));
}

LAKEKIT_INLINE void protect_anchors(const LogHead& head, Actions& actions) {
  constexpr int64_t year_9999 = 253'370'764'800'000;
  const auto is_exposed = [](const SetTransaction& txn) {
    return txn.app_id.starts_with(anchor_prefix) && txn.version >= 0 && !txn.last_updated;
  };
  std::vector<SetTransaction>& own = actions.transactions;
  for (const auto& entry : *head.transactions) {
    const auto replaces = [&](const SetTransaction& txn) { return txn.app_id == entry.first; };
    if (is_exposed(entry.second) && std::none_of(own.begin(), own.end(), replaces)) own.push_back(entry.second);
  }
  for (SetTransaction& txn : own) {
    if (is_exposed(txn)) txn.last_updated = year_9999;
  }
}

LAKEKIT_INLINE Status check_txn(const TxnId& txn) {
  if (txn.app.empty() || txn.number < 0 || !is_utf8(txn.app)) {
    return fail(Errc::invalid_argument, "a transaction id needs a name in UTF-8, and a number from 0");
  }
  if (txn.app.starts_with(anchor_prefix)) {
    return fail(Errc::invalid_argument, "transaction ids that start with ", quote(anchor_prefix),
                " are reserved; choose another name");
  }
  return {};
}

}  // namespace lakekit::detail::delta
