// State of our own, anchored in the log by `txn` actions, which every engine's checkpoints keep.
//
// An anchor's application id is its kind followed by a name. A `txn` cannot be removed, so a negative version means
// that the anchor was dropped.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/table/definition.hpp"
#include "lakekit/detail/delta/log/head.hpp"

namespace lakekit::detail::delta {

/// Every kind starts with this; users' application ids may not.
inline constexpr std::string_view anchor_prefix = "lakekit:";
/// The name is the savepoint's, and the version is the one it keeps.
inline constexpr std::string_view savepoint_anchor = "lakekit:savepoint:";
/// In a source of `sync`: the name stands for the target, and the version is the first one NOT yet shipped. Upkeep
/// spares the commits from it on, the snapshot before it, and the files that those commits add.
inline constexpr std::string_view unshipped_anchor = "lakekit:unshipped:";
/// Names the file `_deleted_keys/NAME-VERSION.parquet`. Vacuum removes the old files there that no anchor names.
inline constexpr std::string_view deleted_keys_anchor = "lakekit:deleted-keys:";
/// The name is a journal's, and the version is the number of its last row that was committed.
inline constexpr std::string_view journal_anchor = "lakekit:journal:";
inline constexpr std::string_view deleted_keys_folder = "_deleted_keys";

struct Anchor {
  std::string name = {};
  int64_t version = 0;
};

SetTransaction set_anchor(std::string_view kind, std::string_view name, int64_t version);
SetTransaction drop_anchor(std::string_view kind, std::string_view name);
/// Those of one kind that are not dropped, by name.
std::vector<Anchor> anchors_of(const LogHead& head, std::string_view kind);
/// The file of a `deleted_keys_anchor`, relative to the table's folder.
std::string deleted_keys_file(const Anchor& anchor);
/// The version that a savepoint keeps, or an error that lists the savepoints there are.
Result<Version> savepoint_version(const LogHead& head, std::string_view name);

/// Dates the anchors of a commit after `head` in the far future, and repeats those of `head` that have no date. Under a
/// transaction retention, Spark forgets every `txn` whose `lastUpdated` is old or missing.
void protect_anchors(const LogHead& head, Actions& actions);

/// Refuses an id that is malformed, or could be taken for an anchor.
Status check_txn(const TxnId& txn);

}  // namespace lakekit::detail::delta
