// Running `sync`: once, or for as long as it is to follow.
#pragma once

#include <algorithm>
#include <chrono>
#include <set>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/delta/log/health.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/delta/log/restoration.hpp"
#include "lakekit/detail/ops/sync/foreign_target.hpp"
#include "lakekit/detail/ops/sync/shipment.hpp"
#include "lakekit/detail/ops/upkeep/policy.hpp"
#include "lakekit/detail/storage/path.hpp"
#include "lakekit/detail/txn/table_state.hpp"

namespace lakekit {
namespace detail::syncing {

/// A target before it is contacted.
struct Destination {
  Location location = {};
  std::string name = {};  ///< In the source's anchors.

  static Result<Destination> of(const Table& source, std::string_view target, const SyncOptions& options) {
    if (options.mode == SyncMode::mirror ? options.skip_changes : options.reset) {
      return fail(Errc::invalid_argument, "--skip-changes is for append mode, and --reset for mirror mode");
    }
    LAKEKIT_TRY(Location location, open_storage(target, options.storage));
    LAKEKIT_TRY(std::string name, location.storage->canonical(location.path));
    LAKEKIT_TRY(const std::string own, source.options().storage->canonical(source.path()));
    // On a storage of its own, the same path is another place.
    const bool same_storage = !options.storage || options.storage == source.options().storage;
    if (same_storage && paths_overlap(name, own)) {
      return fail(Errc::invalid_argument, target,
                  ": the source and the target must not be one folder, or lie in each other");
    }
    return Destination{std::move(location), std::move(name)};
  }

  Result<Table> open(const Table& source) const {
    TableOptions options = source.options();
    options.storage = location.storage;
    options.allow_missing = true;
    options.inline_upkeep = true;
    // The source lets go of whatever the target says that it has.
    options.durability = Durability::full;
    return txn::TableState::open(location.path, options, txn::TableState::of(source).hooks);
  }

  Result<Route> route(const Table& source, const Table& target, const SyncOptions& options) const {
    // The source last: a rival sync can then never make the target look ahead of it. Its record first, for the
    // same reason the other way round.
    LAKEKIT_TRY(const Snapshot earlier, source.refresh());
    Result<Snapshot> there = target.refresh();
    if (!there && there.error().code() == Errc::not_found) {
      LAKEKIT_TRY(const auto hudi, location.storage->stat(join_path(location.path, ".hoodie")));
      if (hudi) return fail(Errc::invalid_argument, location.path, ": this is a Hudi table; pass --target-format hudi");
      there = snapshot::empty_snapshot({location.storage, location.path}, target.options().resources);
    }
    if (!there) return there.error();
    LAKEKIT_TRY(Snapshot here, source.refresh());
    SourceRecord record = record_in(here, name);
    record.shipped = record_in(earlier, name).shipped;
    return Route{options, std::move(here), record, target, *std::move(there)};
  }
};

/// Failures that time may cure.
inline bool may_pass(const Error& error) {
  const Errc code = error.code();
  return code == Errc::io || code == Errc::no_space || code == Errc::conflict || code == Errc::outcome_unknown;
}

class Syncer {
 public:
  Syncer(Table& source, Destination destination, const SyncOptions& options, ForeignTarget* foreign)
      : source_(source),
        clock_(*source.options().storage),
        destination_(std::move(destination)),
        options_(options),
        foreign_(foreign) {
    options_.on_commit = [this, &options](const SyncReport& totals) {
      record_progress(totals.source_version);
      if (options.on_commit) options.on_commit(totals);
    };
  }
  Syncer(const Syncer&) = delete;
  Syncer& operator=(const Syncer&) = delete;

  Result<SyncReport> run() {
    Result<bool> was_unknown = introduce();
    if (!was_unknown && restores_commits(was_unknown.error())) was_unknown = introduce();
    LAKEKIT_TRY(const bool introduced, std::move(was_unknown));
    const Status shipped = options_.follow ? follow() : catch_up();
    const Status recorded = record();
    if (shipped || stopped()) return recorded ? Result<SyncReport>(totals_) : recorded.error();
    if (!introduced || reached_) return shipped.error();
    // A target that is refused must not hold the source's old files for ever.
    if (!may_pass(shipped.error()) && drop_record(source_, destination_.name)) return shipped.error();
    return fail(shipped.error().code(), shipped.error().message(),
                "; the source now keeps its data for this target, until it is shipped or you pass --forget");
  }

 private:
  static constexpr Duration poll_interval = std::chrono::milliseconds(250);
  static constexpr Duration longest_wait = std::chrono::minutes(1);
  /// Each record is a commit to the source, so a follower makes them seldom.
  static constexpr Duration record_interval = std::chrono::minutes(1);

  bool stopped() const { return options_.stop && *options_.stop; }

  /// True if the source has not known the target before.
  Result<bool> introduce() {
    LAKEKIT_TRY(const Snapshot source, source_.refresh());
    if (options_.read_only_source || record_in(source, destination_.name).spared_from) return false;
    if (options_.mode == SyncMode::append) LAKEKIT_CHECK(check_appendable(source, options_));
    const Status recorded = record_start(source_, destination_.name);
    if (recorded) return true;
    return fail(recorded.error().code(), recorded.error().message(),
                "; to sync without committing to the source, pass --read-only-source");
  }

  /// True if `error` may have come from a flipped bit in the source's log, and one has been put right.
  bool restores_commits(const Error& error) {
    if (error.code() != Errc::corrupt || options_.read_only_source) return false;
    return delta::restore_commits(txn::TableState::of(source_).location, 0, source_.options().on_health);
  }

  /// A source that is tended is rid of the damaged files that were found, so that its own scans work again. True if
  /// there were any.
  Result<bool> take_out_damage() {
    LAKEKIT_TRY(const Snapshot source, source_.snapshot());
    const bool tended = source.state().definition->settings.upkeep.enabled && !options_.read_only_source;
    const size_t first = std::exchange(damage_seen_, totals_.damaged_files.size());
    for (size_t i = first; i < damage_seen_ && tended; ++i) {
      LAKEKIT_TRY(const uint64_t rows, upkeep::take_out_damaged(source_, totals_.damaged_files[i]));
      if (options_.mode == SyncMode::append) continue;  // it has said what the target lacks
      delta::report_health(source.state().location, source_.options().on_health,
                           {.kind = HealthKind::damage,
                            .path = source.state().location.file(totals_.damaged_files[i]),
                            .message = "the file is damaged, and was taken out of the table",
                            .rows = rows});
    }
    return tended && first != damage_seen_;
  }

  /// While a long backlog goes out, the source may need the room of what has arrived.
  void record_progress(Version version) {
    if (std::chrono::abs(clock_.now() - std::max(recorded_at_, pass_began_)) < record_interval) return;
    const auto commit = read_source_commit(txn::TableState::of(source_).location, version);
    if (!commit) return;
    reached_ = *commit ? (*commit)->position : Position{version, 0};
    (void)record();  // it is done again at the end
  }

  Status pass() {
    pass_began_ = clock_.now();
    PassResult result;
    Status status = foreign_ ? foreign_->pass(destination_.name, options_, totals_, result) : pass_to_delta(result);
    if (result.reached) {
      reached_ = result.reached;
      totals_.source_version = reached_->version;
      options_.reset = false;
    }
    if (status) seen_ = result.seen;
    return status;
  }

  Status pass_to_delta(PassResult& result) {
    if (!target_) {
      LAKEKIT_TRY(target_, destination_.open(source_));
    }
    LAKEKIT_TRY(Route route, destination_.route(source_, *target_, options_));
    Shipment shipment(std::move(route), totals_);
    LAKEKIT_TRY(shipment.reached, shipment.resume_point());
    totals_.target_version = shipment.target.state().version;
    if (shipment.reached && shipment.reached != shipment.record.shipped && shipment.reached != reached_) {
      // The run that made that commit may have ended before it was durable, and the source is about to rely on it.
      const std::string commit = shipment.to().commit_path(totals_.target_version);
      LAKEKIT_CHECK(sync_parents(*shipment.to().storage, "", {&commit, 1}));
    }
    const bool append = options_.mode == SyncMode::append;
    if (append && !shipment.reached && options_.read_only_source) {
      LAKEKIT_CHECK(check_appendable(shipment.source, options_));
    }
    Status status = append ? ship_appends(shipment) : ship_mirror(shipment);
    result = {shipment.reached, shipment.source.state().version};
    return status;
  }

  /// The position is in the target, so after a lost race or a lost reply it is safe to look again and go on.
  Status catch_up() {
    for (int64_t setbacks = 0;; ++setbacks) {
      const uint64_t commits = totals_.commits;
      const Status status = pass();
      if (totals_.commits > commits) setbacks = 0;
      LAKEKIT_TRY(const bool took_out, take_out_damage());
      if (!status && (took_out || restores_commits(status.error()))) continue;
      const Errc code = status ? Errc{} : status.error().code();
      const bool again = code == Errc::conflict ? setbacks < 20 : code == Errc::outcome_unknown && setbacks < 1;
      if (!again || stopped()) return status;
      clock_.sleep(Duration(static_cast<int64_t>(random_bits() % 20'000) * (setbacks + 1)));
    }
  }

  Status record() {
    if (options_.read_only_source || !reached_ || reached_ == recorded_) return {};
    LAKEKIT_CHECK(record_shipped(source_, destination_.name, *reached_));
    recorded_ = reached_;
    recorded_at_ = clock_.now();
    return {};
  }

  /// An idle follower looks only at the source, and so costs no traffic.
  Status follow_step() {
    // The source may have been made anew.
    LAKEKIT_TRY(const bool introduced, introduce());
    if (introduced) reached_ = recorded_ = std::nullopt;
    LAKEKIT_TRY(const Snapshot source, source_.snapshot());
    const Status shipped = !introduced && source.state().version == seen_ ? Status() : catch_up();
    const bool due = !recorded_ || std::chrono::abs(clock_.now() - recorded_at_) >= record_interval;
    const Status recorded = due ? record() : Status();
    return shipped ? recorded : shipped;
  }

  Status follow() {
    for (Duration wait = poll_interval; !stopped();) {
      const Status status = follow_step();
      if (!status && (stopped() || !may_pass(status.error()))) return status;
      if (!status && options_.on_retry) options_.on_retry(status.error());
      wait = status ? poll_interval : std::min(2 * wait, longest_wait);
      for (Duration left = wait; left.count() > 0 && !stopped(); left -= poll_interval) clock_.sleep(poll_interval);
    }
    return {};
  }

  Table& source_;
  Storage& clock_;
  Destination destination_;
  SyncOptions options_;
  ForeignTarget* foreign_;
  std::optional<Table> target_;
  SyncReport totals_;
  Version seen_ = -1;  ///< The source's version in the last pass that got to its end.
  std::optional<Position> reached_;
  std::optional<Position> recorded_;
  Timestamp recorded_at_ = {};
  Timestamp pass_began_ = {};
  size_t damage_seen_ = 0;
};

inline void count_file(SyncBacklog& backlog, const delta::AddFile& file) {
  ++backlog.files;
  backlog.bytes += static_cast<uint64_t>(file.size);
  const Timestamp written = delta::from_millis(file.modification_time);
  backlog.oldest = std::min(written, backlog.oldest.value_or(written));
}

inline Status count_backlog(const Snapshot& source, const SourceRecord& record, SyncMode mode, SyncBacklog& backlog) {
  Version counted = backlog.shipped_version.value_or(-1);
  upkeep::Backlog owed(source.state().location, record.target, counted);
  std::set<Version> commits;
  if (!backlog.shipped_version) {
    LAKEKIT_TRY(const Snapshot first, mode == SyncMode::append ? first_snapshot(source, record) : source);
    commits.insert(counted = first.state().version);
    LAKEKIT_CHECK(owed.take_snapshot(first));
  }
  while (++counted <= backlog.source_version) {
    LAKEKIT_TRY(const auto commit, read_source_commit(source.state().location, counted));
    if (!commit) continue;
    if (!is_bookkeeping(commit->actions)) commits.insert(counted);
    if (mode == SyncMode::append) {
      LAKEKIT_CHECK(owed.take(counted, commit->actions));
    } else {
      for (const delta::AddFile& file : commit->actions.adds) count_file(backlog, file);
    }
  }
  for (const upkeep::OwedFile& file : owed.files()) {
    if (file.appended) count_file(backlog, file.add);
    for (const upkeep::RowRun& run : file.runs) commits.insert(run.version);
  }
  backlog.commits = commits.size();
  return {};
}

inline Result<std::optional<Position>> ask_target(const Table& source, const Destination& destination,
                                                  const SyncOptions& options) {
  LAKEKIT_TRY(const Table target, destination.open(source));
  LAKEKIT_TRY(const Route route, destination.route(source, target, options));
  return route.resume_point();
}

LAKEKIT_INLINE Result<SyncReport> run_sync(Table& source, std::string_view target, const SyncOptions& options,
                                           ForeignTarget* foreign) {
  const BudgetScope budget(source.options().resources.memory);
  LAKEKIT_TRY(Destination destination, Destination::of(source, target, options));
  return Syncer(source, std::move(destination), options, foreign).run();
}

LAKEKIT_INLINE Result<SyncBacklog> measure_backlog(const Table& source, std::string_view target,
                                                   const SyncOptions& options, ForeignTarget* foreign) {
  const BudgetScope budget(source.options().resources.memory);
  LAKEKIT_TRY(const Destination destination, Destination::of(source, target, options));
  const Result<std::optional<Position>> answer =
      foreign ? foreign->position(destination.name, options) : ask_target(source, destination, options);
  if (!answer && answer.error().code() != Errc::io) return answer.error();
  LAKEKIT_TRY(const Snapshot snapshot, source.refresh());
  const SourceRecord record = record_in(snapshot, destination.name);
  SyncBacklog backlog{.source_version = snapshot.state().version, .target_reached = static_cast<bool>(answer)};
  if (const std::optional<Position>& shipped = answer ? *answer : record.shipped) {
    backlog.shipped_version = shipped->version;
  }
  LAKEKIT_CHECK(count_backlog(snapshot, record, options.mode, backlog));
  return backlog;
}

}  // namespace detail::syncing

LAKEKIT_INLINE Result<SyncReport> sync(Table& source, std::string_view target, const SyncOptions& options) {
  return detail::syncing::run_sync(source, target, options, nullptr);
}

LAKEKIT_INLINE Result<SyncBacklog> sync_backlog(const Table& source, std::string_view target,
                                                const SyncOptions& options) {
  return detail::syncing::measure_backlog(source, target, options, nullptr);
}

LAKEKIT_INLINE Status forget_sync_target(Table& source, std::string_view target, const SyncOptions& options) {
  using namespace detail::syncing;
  LAKEKIT_TRY(const Destination destination, Destination::of(source, target, options));
  LAKEKIT_TRY(const Snapshot snapshot, source.refresh());
  if (record_in(snapshot, destination.name).spared_from) return drop_record(source, destination.name);
  std::string known;
  for (const auto& anchor : detail::delta::anchors_of(snapshot.state(), detail::delta::unshipped_anchor)) {
    known += detail::concat(known.empty() ? "; its targets are " : ", ", anchor.name);
  }
  return detail::fail(Errc::not_found, source.path(), ": it does not sync to ", destination.name, known);
}

}  // namespace lakekit
