// Running `sync` to a Hudi table.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/ops/publish/shipment.hpp"
#include "lakekit/detail/ops/sync/foreign_target.hpp"
#include "lakekit/detail/txn/table_state.hpp"

namespace lakekit {
namespace detail::publishing {

inline Error parted(const syncing::Route& route, std::string_view how) {
  return fail(Errc::invalid_argument, route.to().path, ": ", how, "; ",
              route.options.mode == SyncMode::mirror ? "pass --reset to overwrite it with the source, or " : "",
              "publish to a new target");
}

/// Where to go on from, or null to begin with a whole snapshot. Refuses tables that have parted ways.
inline Result<std::optional<syncing::Position>> resume_point(const syncing::Route& route, const Target& table) {
  if (route.options.reset) return std::nullopt;
  if (const Stamp* owner = table.owner(); owner && owner->source != route.source_name()) {
    return parted(route, concat("a Hudi target has one source, and this one's is another table (", owner->source, ')'));
  }
  const Stamp* last = table.last_commit();
  if (last && last->mode != route.options.mode) {
    const bool is_mirror = last->mode == SyncMode::mirror;
    return parted(route, concat("it was published with --mode ", is_mirror ? "mirror" : "append"));
  }
  const std::optional<syncing::Position>& shipped = route.record.shipped;
  if (shipped && (!last || last->position.version < shipped->version)) {
    return fail(Errc::invalid_argument, route.to().path, ": the target has diverged: it no longer has version ",
                shipped->version, " of ", route.from().path, ", which was shipped to it; pass ",
                route.options.mode == SyncMode::mirror ? "--reset to overwrite it with the source"
                                                       : "--forget once, then sync again");
  }
  if (!last) return std::nullopt;
  LAKEKIT_TRY(const bool same, syncing::has_history(route, last->position));
  if (same) return last->position;
  return parted(route, concat("it has a version ", last->position.version, " that ", route.from().path,
                              " has not, so that is a clone or was restored from a backup"));
}

class Publisher final : public syncing::ForeignTarget {
 public:
  Publisher(const Table& source, const Location& target, const HudiSyncOptions& keeping)
      : source_(source), table_({target.storage, target.path}), keeping_(keeping) {}

  Status pass(std::string_view name, const SyncOptions& options, SyncReport& totals,
              syncing::PassResult& result) override {
    // Whoever has no business here is refused before it touches anything.
    LAKEKIT_TRY(syncing::Route route, look(name, options));
    LAKEKIT_CHECK(resume_point(route, table_));
    if (options.mode == SyncMode::append && !table_.last_commit() && options.read_only_source) {
      LAKEKIT_CHECK(syncing::check_appendable(route.source, options));
    }
    LAKEKIT_CHECK(table_.recover());
    LAKEKIT_TRY(route.source, source_.refresh());

    HudiShipment shipment(std::move(route), totals, table_, keeping_);
    LAKEKIT_TRY(shipment.reached, resume_point(shipment, table_));
    if (const Stamp* last = table_.last_commit()) totals.target_version = last->instant;
    Status status = table_.clean(keeping_.keep_commits);
    if (status) status = options.mode == SyncMode::append ? syncing::ship_appends(shipment) : shipment.mirror();
    result = {shipment.reached, shipment.source.state().version};
    return status;
  }

  Result<std::optional<syncing::Position>> position(std::string_view name, const SyncOptions& options) override {
    LAKEKIT_TRY(const syncing::Route route, look(name, options));
    return resume_point(route, table_);
  }

 private:
  /// In the order of a sync to Delta, so that a rival cannot make either table look ahead of the other.
  Result<syncing::Route> look(std::string_view name, const SyncOptions& options) {
    LAKEKIT_TRY(const Snapshot earlier, source_.refresh());
    LAKEKIT_CHECK(table_.refresh());
    LAKEKIT_TRY(Snapshot source, source_.refresh());
    syncing::SourceRecord record = syncing::record_in(source, name);
    record.shipped = syncing::record_in(earlier, name).shipped;
    TableOptions handle = source_.options();
    handle.storage = table_.location().storage;
    LAKEKIT_TRY(Table unused, txn::TableState::locate(table_.location().path, handle, {}));
    return syncing::Route{options, std::move(source), record, std::move(unused),
                          snapshot::empty_snapshot(table_.location(), handle.resources)};
  }

  const Table& source_;
  Target table_;
  HudiSyncOptions keeping_;
};

}  // namespace detail::publishing

LAKEKIT_INLINE Result<SyncReport> sync_to_hudi(Table& source, std::string_view target, const SyncOptions& options,
                                               const HudiSyncOptions& hudi) {
  using namespace detail::publishing;
  if (hudi.keep_commits == 0 || hudi.target_file_size == 0) {
    return detail::fail(Errc::invalid_argument, "the commits to keep and the target file size must be above zero");
  }
  LAKEKIT_TRY(const Snapshot snapshot, source.refresh());
  const Result<Shape> shape = Shape::of(*snapshot.state().definition, options.mode == SyncMode::mirror);
  if (!shape) return shape.error().at(source.path());
  LAKEKIT_TRY(const Location location, open_storage(target, options.storage));
  Publisher publisher(source, location, hudi);
  Result<SyncReport> done = detail::syncing::run_sync(source, target, options, &publisher);
  if (!done && done.error().code() == Errc::already_exists) return Error(Errc::conflict, done.error().message());
  return done;
}

LAKEKIT_INLINE Result<SyncBacklog> hudi_sync_backlog(const Table& source, std::string_view target,
                                                     const SyncOptions& options) {
  LAKEKIT_TRY(const Location location, open_storage(target, options.storage));
  detail::publishing::Publisher publisher(source, location, {});
  return detail::syncing::measure_backlog(source, target, options, &publisher);
}

}  // namespace lakekit
