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

}  // namespace lakekit::detail::upkeep
