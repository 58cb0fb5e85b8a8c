// Runs an operation with a fault at each storage call in turn, and checks what is left of the table.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "lakekit/api/storage/fault_storage.hpp"
#include "lakekit/api/table/table.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "support/columns.hpp"

namespace testing {

/// Each row as text, sorted.
inline lakekit::Result<std::vector<std::string>> row_texts(lakekit::BatchSource& source) {
  LAKEKIT_TRY(const lakekit::Batch all, lakekit::detail::read_all(source));
  std::vector<std::string> texts;
  for (const Row& row : rows_of(all)) {
    std::string text;
    for (size_t column = 0; column < row.size(); ++column) {
      text += (column == 0 ? "" : ",") + lakekit::detail::to_text(row[column]);
    }
    texts.push_back(std::move(text));
  }
  std::sort(texts.begin(), texts.end());
  return texts;
}

/// The sorted rows on one line: `1,a 2,NULL`.
inline lakekit::Result<std::string> content_of(const lakekit::Dataset& dataset) {
  LAKEKIT_TRY(lakekit::Scan scan, dataset.scan());
  LAKEKIT_TRY(const auto texts, row_texts(scan));
  return lakekit::detail::join(texts, " ");
}

/// Drops the value: `return status_of(table.write(rows));`.
template <class T>
lakekit::Status status_of(const lakekit::Result<T>& result) {
  if (!result) return result.error();
  return {};
}

struct CrashCase {
  /// Makes the old table, through a handle opened with `allow_missing`. Null: there is no table.
  std::function<void(lakekit::Table&)> prepare = nullptr;
  /// Makes any number of commits, with the same rows at the same versions each time.
  std::function<lakekit::Status(lakekit::Table&)> operation = nullptr;
  /// Anything more that must hold of the table after a fault. May be null.
  std::function<lakekit::Status(lakekit::Table&)> invariant = nullptr;
  /// Run again after some of its commits, it makes just the rest.
  bool resumes = false;
  lakekit::FaultOptions disk = {};
};

/// `CrashTest({.prepare = ..., .operation = ...}).check();`
class CrashTest {
 public:
  static constexpr const char* path = "/lake/table";

  explicit CrashTest(CrashCase crash) : case_(std::move(crash)), before_(case_.disk) {
    if (case_.prepare) {
      lakekit::Table table = must(open(before_));
      case_.prepare(table);
    }
    before_.power_cycle(0);
    lakekit::FaultStorage disk = before_.clone();
    const lakekit::FaultCounters start = disk.counters();
    must(run(disk));
    calls_ = disk.counters().calls - start.calls;
    syncs_ = disk.counters().syncs - start.syncs;

    states_.push_back(state_of(before_));
    const auto old = must(open(before_)).snapshot();
    const lakekit::Table table = must(open(disk));
    for (auto version = old ? old->version() + 1 : 0; version <= must(table.snapshot()).version(); ++version) {
      states_.push_back(must(describe(must(table.snapshot({.version = version})))));
    }
  }

  /// A power cut, a kill and an I/O error at each call leave the old version or a new one, the last if the operation
  /// was acknowledged, and the next write works and lasts.
  void check() const {
    for (uint64_t call = 0; call <= calls_; ++call) {
      INFO("at storage call ", call, " of ", calls_);
      CHECK(after_stop(call) == "");
      CHECK(after_error(call, false) == "");
      CHECK(after_error(call, true) == "");
    }
  }

  /// The syncs that the operation makes.
  uint64_t syncs() const { return syncs_; }

  /// How many of them can be left out, one at a time, without a power cut losing what was acknowledged. Those of the
  /// folder `synced_often` are not tried.
  uint64_t needless_syncs(std::string_view synced_often = "") const {
    std::vector<std::string> paths;
    lakekit::FaultStorage watched = before_.clone();
    watched.before_call([&](std::string_view call, std::string_view synced) {
      if (call == "sync") paths.emplace_back(synced);
    });
    must(run(watched));
    uint64_t needless = 0;
    for (uint64_t sync = 0; sync < syncs_; ++sync) {
      if (!synced_often.empty() && paths.at(sync) == synced_often) continue;
      lakekit::FaultStorage disk = before_.clone();
      disk.ignore_sync(sync);
      must(run(disk));
      needless += after_power_cuts(disk, {}, 8).empty();
    }
    return needless;
  }

 private:
  static lakekit::Result<lakekit::Table> open(const lakekit::FaultStorage& disk) {
    return lakekit::Table::open(path, {.storage = disk.storage(), .allow_missing = true});
  }

  lakekit::Status run(const lakekit::FaultStorage& disk) const {
    LAKEKIT_TRY(lakekit::Table table, open(disk));
    return case_.operation(table);
  }

  static lakekit::Result<std::string> describe(const lakekit::Snapshot& table) {
    using namespace lakekit::detail;
    LAKEKIT_TRY(const std::string rows, content_of(table));
    std::string text = concat("version ", table.version(), " (", table.schema().to_string(), ") ", rows);
    for (const auto& [name, value] : table.properties()) text += concat("; ", name, '=', value);
    for (const auto& [app, number] : table.transactions()) text += concat("; ", app, ':', number);
    for (const auto& savepoint : delta::anchors_of(table.state(), delta::savepoint_anchor)) {
      text += concat("; ", savepoint.name, '@', savepoint.version);
    }
    return text;
  }

  static std::string state_of(const lakekit::FaultStorage& disk) {
    const auto table = open(disk);
    if (!table) return table.error().message();
    const auto snapshot = table->snapshot();
    if (!snapshot) return "no table";
    const auto text = describe(*snapshot);
    return text ? *text : text.error().message();
  }

  /// Commits something that any table takes, and checks that a power cut keeps it.
  static std::string next_write(lakekit::FaultStorage& disk) {
    lakekit::Table table = must(open(disk));
    const auto version = table.transact([](lakekit::Transaction& next) { return status_of(next.claim({"next", 1})); });
    if (!version) return "the next write fails: " + version.error().message();
    const std::string acknowledged = state_of(disk);
    disk.power_cycle(0);
    return state_of(disk) == acknowledged ? "" : "the next write is lost: " + state_of(disk);
  }

  /// What is wrong with `disk` after the operation ended in `outcome`; empty if nothing is.
  std::string judge(lakekit::FaultStorage disk, const lakekit::Status& outcome) const {
    const std::string state = state_of(disk);
    if (std::find(states_.begin(), states_.end(), state) == states_.end()) return "neither old nor new: " + state;
    if (outcome && state != states_.back()) return "acknowledged and lost: " + state;
    const bool refused = !outcome && outcome.error().code() != lakekit::Errc::outcome_unknown;
    if (refused && states_.size() == 2 && state != states_.front()) {
      return "committed, though it said: " + outcome.error().message();
    }
    if (case_.invariant && state != "no table") {
      lakekit::Table table = must(open(disk));
      if (const lakekit::Status held = case_.invariant(table); !held) return held.error().message();
    }
    if (!outcome && (state == states_.front() || case_.resumes)) {
      if (const lakekit::Status again = run(disk); !again) return "running it again fails: " + again.error().message();
      disk.power_cycle(0);
      if (state_of(disk) != states_.back()) return "running it again gives: " + state_of(disk);
    }
    return next_write(disk);
  }

  std::string after_power_cuts(const lakekit::FaultStorage& disk, const lakekit::Status& outcome, uint64_t cuts) const {
    for (uint64_t cut = 0; cut < cuts; ++cut) {
      lakekit::FaultStorage restarted = disk.clone();
      restarted.power_cycle(cut < 2 ? cut : cut + disk.counters().calls * cuts);
      const std::string fault = judge(restarted, outcome);
      if (!fault.empty()) return lakekit::detail::concat("power cut ", cut, ": ", fault);
    }
    return "";
  }

  std::string after_stop(uint64_t call) const {
    lakekit::FaultStorage disk = before_.clone();
    disk.stop_at_call(call);
    lakekit::Status outcome = run(disk);
    if (!outcome) outcome = lakekit::Error(lakekit::Errc::outcome_unknown, "it did not live to say");
    const std::string killed = judge(disk.clone(), outcome);
    return killed.empty() ? after_power_cuts(disk, outcome, 3) : "kill: " + killed;
  }

  std::string after_error(uint64_t call, bool takes_effect) const {
    lakekit::FaultStorage disk = before_.clone();
    disk.fail_call(call, takes_effect);
    const lakekit::Status outcome = run(disk);
    if (outcome) return after_power_cuts(disk, outcome, 1);
    return judge(disk.clone(), outcome);
  }

  CrashCase case_;
  lakekit::FaultStorage before_;
  std::vector<std::string> states_;  // the old one, then each version that the operation makes
  uint64_t calls_ = 0;
  uint64_t syncs_ = 0;
};

}  // namespace testing
