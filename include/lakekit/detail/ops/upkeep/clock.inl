// Finding the clock's latest jump.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/files/file_maker.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/ops/upkeep/clock.hpp"
#include "lakekit/detail/ops/upkeep/sweep.hpp"
#include "lakekit/detail/snapshot/history.hpp"

namespace lakekit::detail::upkeep {

struct DatedVersion {
  Version version;
  Timestamp time;
};

inline Result<DatedVersion> date_version(const delta::TableLocation& table, Version version) {
  LAKEKIT_TRY(const delta::CommitHead head, delta::read_commit_head(table, version));
  if (head.timestamp != 0) return DatedVersion{version, delta::from_millis(head.timestamp)};
  LAKEKIT_TRY(const snapshot::CommitRecord record, snapshot::read_commit_record(table, version));
  return DatedVersion{version, delta::from_millis(record.timestamp)};
}

/// The first commit from `version` on that can be read, or else `last`. A gap or damage must not stop upkeep for ever.
inline Result<DatedVersion> first_dated(const delta::TableLocation& table, Version version, DatedVersion last) {
  while (version < last.version) {
    Result<DatedVersion> dated = date_version(table, version);
    if (dated || (dated.error().code() != Errc::corrupt && dated.error().code() != Errc::not_found)) return dated;
    if (dated.error().code() == Errc::corrupt) {
      ++version;
    } else {
      LAKEKIT_TRY(version, delta::commit_after_gap(table, version, last.version));
    }
  }
  return last;
}

/// Commit times ascend, so a span of no more than `step` holds no jump, and bisection reads only a few commits.
inline Result<std::optional<Timestamp>> latest_landing(const delta::TableLocation& table, DatedVersion first,
                                                       DatedVersion last, Duration step) {
  if (last.time - first.time <= step) return std::nullopt;
  if (last.version - first.version <= 1) return last.time;
  const Version half = (first.version + last.version) / 2;
  LAKEKIT_TRY(const DatedVersion middle, first_dated(table, half, last));
  LAKEKIT_TRY(const std::optional<Timestamp> later, latest_landing(table, middle, last, step));
  return later ? later : latest_landing(table, first, {half, middle.time}, step);
}

LAKEKIT_INLINE Result<TrustedClock> TrustedClock::read(const Snapshot& snapshot) {
  const snapshot::SnapshotState& state = snapshot.state();
  TrustedClock clock{state.location.storage->now()};
  for (const delta::Anchor& jump : delta::anchors_of(snapshot.state(), clock_jump_anchor)) {
    clock.landed = delta::from_millis(jump.version);
  }
  const DatedVersion next = {state.version + 1, clock.now};
  LAKEKIT_TRY(const DatedVersion oldest, first_dated(state.location, 0, next));
  LAKEKIT_TRY(const std::optional<Timestamp> landing,
              latest_landing(state.location, oldest, next, state.definition->settings.upkeep.max_clock_step));
  clock.anchored = landing <= clock.landed;
  clock.landed = std::max(clock.landed, landing);
  if (clock.landed > clock.now + std::chrono::days(1)) return TrustedClock{clock.now};  // it was set right again
  return clock;
}

LAKEKIT_INLINE Timestamp TrustedClock::ago(Duration age) const {
  return landed && now - age < *landed ? distant_past : now - age;
}

LAKEKIT_INLINE std::optional<int64_t> clock_doubt(const delta::AddFile& file) {
  for (const auto& [name, value] : file.tags) {
    if (name == delta::clock_tag) return parse_int(value.value_or("")).value_or(0);
  }
  return std::nullopt;
}

/// The date of the first file that was written under a sound clock after `millis`; at the latest, now.
inline Result<int64_t> first_sound_date(const Snapshot& snapshot, int64_t millis, Timestamp now) {
  int64_t date = delta::to_millis(now);
  LAKEKIT_CHECK(snapshot.state().files.for_each([&](const delta::AddFile& add) {
    if (add.modification_time > millis && clock_doubt(add).value_or(0) == 0)
      date = std::min(date, add.modification_time);
    return Status();
  }));
  return date;
}

LAKEKIT_INLINE Status for_each_dated(const Snapshot& snapshot, Timestamp now,
                                     const std::function<Status(delta::AddFile)>& visit) {
  const delta::Definition& table = *snapshot.state().definition;
  const Duration step = table.settings.upkeep.max_clock_step;
  Timestamp previous = std::min(delta::from_millis(table.metadata.created_time.value_or(0)), now);
  std::vector<delta::AddFile> doubtful;  // dated in the future, or far before the table or the file ahead of them
  const auto settle = [&](Timestamp date) -> Status {
    for (delta::AddFile& add : std::exchange(doubtful, {})) {
      add.modification_time = delta::to_millis(date);
      LAKEKIT_CHECK(visit(std::move(add)));
    }
    return {};
  };
  int64_t searched_from = INT64_MAX, set_right = 0;
  LAKEKIT_CHECK(snapshot.state().files.for_each([&](delta::AddFile add) -> Status {
    const int64_t behind = clock_doubt(add).value_or(0);
    if (behind != 0 && delta::from_millis(behind) <= now + std::chrono::days(1)) {
      if (behind < searched_from || behind >= set_right) {
        LAKEKIT_TRY(set_right, first_sound_date(snapshot, searched_from = behind, now));
      }
      add.modification_time = set_right;
      return visit(std::move(add));
    }
    const Timestamp stated = delta::from_millis(add.modification_time);
    doubtful.push_back(std::move(add));
    return stated >= previous - step && stated <= now + step ? settle(previous = stated) : Status();
  }));
  return settle(now);
}

}  // namespace lakekit::detail::upkeep
