// The changes of a Hudi table.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/hudi/format/access.hpp"
#include "lakekit/detail/ops/changes/change_feed.hpp"
#include "lakekit/detail/ops/dataset/open_dataset.hpp"

namespace lakekit::detail::changes {

class HudiFeed final : public ChangeFeed {
 public:
  using ChangeFeed::ChangeFeed;

  Status open() override {
    position_ = options_.since ? hudi::first_version_since(*options_.since) : options_.from.value_or(0);
    LAKEKIT_CHECK(refresh());
    LAKEKIT_TRY(const auto none, hudi::read_changes(*snapshot_, snapshot_->version() + 1));
    schema_ = none->schema();
    return {};
  }

 private:
  Result<HudiSnapshot> open_at(std::optional<Version> version) const {
    return HudiSnapshot::open(
        table_.path, {.as_of = {.version = version}, .storage = table_.storage, .resources = options_.resources});
  }

  Status refresh() override {
    LAKEKIT_TRY(snapshot_, open_at(std::nullopt));
    newest_ = snapshot_->version();
    // A write that is still running gets an earlier version than those that overtook it, so a follower waits for it.
    if (options_.follow_every > Duration::zero()) newest_ = hudi::settled_version(*snapshot_);
    newest_ = std::min(newest_, options_.to.value_or(newest_));
    if (newest_ == snapshot_->version()) return {};
    LAKEKIT_TRY(const auto instants, snapshot_->history());
    for (const HistoryEntry& instant : instants) {
      const bool wrote = instant.metrics.contains("numFiles") && instant.parameters.at("state") == "completed";
      if (!wrote || instant.version > newest_) continue;
      LAKEKIT_TRY(snapshot_, open_at(instant.version));
      return {};
    }
    newest_ = -1;
    return {};
  }

  Result<Version> read_next() override {
    LAKEKIT_TRY(auto rows, hudi::read_changes(*snapshot_, position_));
    if (rows->schema().as_type() != schema_.as_type()) return schema_changed(newest_);
    rows_ = std::move(rows);
    return newest_;
  }

  std::optional<HudiSnapshot> snapshot_;
};

LAKEKIT_INLINE std::unique_ptr<ChangeFeed> hudi_feed(dataset::FoundDataset table, const ChangeOptions& options) {
  return std::make_unique<HudiFeed>(std::move(table), options);
}

}  // namespace lakekit::detail::changes
