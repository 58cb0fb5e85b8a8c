// How far unattended work may trust the clock.
#pragma once

#include <optional>

#include "lakekit/detail/snapshot/files/state.hpp"

namespace lakekit::detail::upkeep {

/// Its version is the time, in milliseconds, at which the clock last landed after a jump. It outlasts log clean-up.
inline constexpr std::string_view clock_jump_anchor = "lakekit:clock-jump";

/// A step of more than `lakekit.upkeep.maxClockStep`, between two commits or from the last one to now, is taken for a
/// jump. Ages then count only from where the clock landed.
struct TrustedClock {
  static Result<TrustedClock> read(const Snapshot& snapshot);

  /// The latest time that is surely `age` ago; `distant_past` if there is none.
  Timestamp ago(Duration age) const;

  Timestamp now = {};
  std::optional<Timestamp> landed = std::nullopt;
  bool anchored = true;  ///< False if `landed` is later than the anchor says.
};

/// The value of the file's `delta::clock_tag`, if it has one.
std::optional<int64_t> clock_doubt(const delta::AddFile& file);

/// Calls `visit` with each live file, whose `modification_time` is when it was written as far as that can be trusted.
/// What was written under a wrong clock takes the date of the next file that was not, which errs on the young side.
Status for_each_dated(const Snapshot& snapshot, Timestamp now, const std::function<Status(delta::AddFile)>& visit);

}  // namespace lakekit::detail::upkeep
