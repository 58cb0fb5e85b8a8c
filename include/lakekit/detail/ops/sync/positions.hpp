// How far a sync has come, as anchors in the logs of both tables.
//
// The target's are the truth: they are set by the very commits that add the rows. The source's lag behind. They tell
// upkeep what to spare, and show up a target that has gone backwards.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/table/table.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/ops/upkeep/backlog.hpp"

namespace lakekit::detail::syncing {

// In a target; the name stands for the source.
inline constexpr std::string_view received_anchor = "lakekit:received:";
inline constexpr std::string_view received_hash_anchor = "lakekit:received-hash:";
/// The version is the target's own, as of its last commit by `sync`.
inline constexpr std::string_view mirror_anchor = "lakekit:mirror:";

// In a source, beside `delta::unshipped_anchor`; the name is the target's canonical path.
using upkeep::shipped_anchor;
using upkeep::sync_start_anchor;
inline constexpr std::string_view shipped_hash_anchor = "lakekit:shipped-hash:";

/// A commit of the source. The hash of its bytes tells it from another with the same number; 0 is unknown.
struct Position {
  Version version = -1;
  int64_t hash = 0;

  bool operator==(const Position&) const = default;
};

struct SourceCommit {
  Position position = {};
  delta::Actions actions = {};
};

/// Null if the log no longer has it.
Result<std::optional<SourceCommit>> read_source_commit(const delta::TableLocation& source, Version version);
Result<Position> position_of(const Snapshot& source);

/// What a source knows of one target.
struct SourceRecord {
  std::optional<Version> spared_from = std::nullopt;  ///< Null if it does not know the target.
  std::optional<Version> start = std::nullopt;        ///< The snapshot to begin with, until it has been shipped.
  std::optional<Position> shipped = std::nullopt;
  std::string target = {};  ///< Its name in the anchors.

  /// True if upkeep may have dropped the files of that commit.
  bool gave_up(Version version) const { return version < spared_from.value_or(0); }
};

SourceRecord record_in(const Snapshot& source, std::string_view target);
/// Makes the source spare everything, unless it knows the target already.
Status record_start(Table& source, std::string_view target);
Status record_shipped(Table& source, std::string_view target, Position position);
Status drop_record(Table& source, std::string_view target);

std::optional<Version> anchor_in(const Snapshot& table, std::string_view kind, std::string_view name);
std::optional<Position> received_in(const Snapshot& target, std::string_view source);
void set_received(delta::Actions& actions, std::string_view source, Position position);

}  // namespace lakekit::detail::syncing
