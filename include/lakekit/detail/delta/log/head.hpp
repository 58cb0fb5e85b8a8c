// What a writer must know of a table to add files to it: everything but the files that are there.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "lakekit/detail/delta/log/location.hpp"
#include "lakekit/detail/delta/schema/definition.hpp"

namespace lakekit::detail::delta {

using TransactionMap = std::map<std::string, SetTransaction, std::less<>>;
using DomainMap = std::map<std::string, DomainMetadata, std::less<>>;

/// A table at one version, without its files. Cheap to copy.
struct LogHead {
  TableLocation location = {};
  Version version = -1;
  std::shared_ptr<const Definition> definition = nullptr;                                   ///< Null before version 0.
  std::shared_ptr<const TransactionMap> transactions = std::make_shared<TransactionMap>();  ///< The latest of each.
  std::shared_ptr<const DomainMap> domains = std::make_shared<DomainMap>();                 ///< Not the removed ones.
  /// When `version` was committed, in milliseconds; 0 if its commit is gone or does not say. The next commit's
  /// timestamp must be above it.
  int64_t timestamp = 0;
  uint64_t commit_hash = 0;  ///< That commit's fingerprint, to notice a table that was replaced; 0 if it is gone.

  /// The number of the latest `txn` of `app`.
  std::optional<int64_t> txn_number(std::string_view app) const;
};

/// Applies commits to a head. However many there are, each map is copied and the schema is parsed at most once.
class HeadUpdate {
 public:
  explicit HeadUpdate(LogHead& head) : head_(head) {}

  /// Takes all but the file actions, and leaves the version alone.
  void take(const Actions& actions);
  /// Takes the next commit, whose `commit_fingerprint` is `hash`.
  void take_commit(const Actions& actions, uint64_t hash);
  /// Works out the definition. Until then the head has the old one.
  Status finish();

 private:
  LogHead& head_;
  std::optional<Protocol> protocol_;
  std::optional<Metadata> metadata_;
  std::shared_ptr<TransactionMap> transactions_;  // the head's, once it has been copied
  std::shared_ptr<DomainMap> domains_;
};

/// False if the head's own commit is gone or changed. Committing on top of it would then fill a hole that log clean-up
/// left, or extend another table: load it anew.
Result<bool> is_anchored(const LogHead& head);

/// Where there is no Delta table: refuses a file, and a Hudi table.
Status check_vacant(const TableLocation& location);

}  // namespace lakekit::detail::delta
