// The change cursor.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/ops/changes/change_feed.hpp"
#include "lakekit/detail/ops/dataset/open_dataset.hpp"

namespace lakekit {
namespace detail::changes {

LAKEKIT_INLINE Error ChangeFeed::schema_changed(Version version) const {
  return fail(Errc::invalid_data, table_.path, ": version ", version,
              " has other columns; read the changes again from version ", position_);
}

/// Null when no known commit is left.
LAKEKIT_INLINE Result<const Batch*> ChangeFeed::next_rows() {
  while (true) {
    if (rows_) {
      auto batch = rows_->next();
      if (batch && *batch) return batch;
      rows_.reset();
      if (!batch) return batch;
      position_ = last_in_rows_ + 1;
    }
    if (position_ > std::min(newest_, options_.to.value_or(newest_))) return nullptr;
    if (options_.stop && options_.stop->load()) return nullptr;
    LAKEKIT_TRY(last_in_rows_, read_next());
  }
}

LAKEKIT_INLINE Result<const Batch*> ChangeFeed::wait() {
  LAKEKIT_TRY(nothing_yet_, BatchBuilder(schema_).finish());
  return &nothing_yet_;
}

LAKEKIT_INLINE Result<const Batch*> ChangeFeed::next() {
  const BudgetScope budget(options_.resources.memory);
  const bool follows = options_.follow_every > Duration::zero();
  if (caught_up_) {
    if (follows) table_.storage->sleep(options_.follow_every);
    LAKEKIT_CHECK(refresh());
    caught_up_ = false;
  }
  LAKEKIT_TRY(const Batch* batch, next_rows());
  if (batch) return batch;
  if ((options_.stop && options_.stop->load()) || (options_.to && position_ > *options_.to)) return nullptr;
  caught_up_ = true;
  if (follows) return wait();
  return nullptr;
}

inline Status check_range(const ChangeOptions& options) {
  if (options.from && options.since) return fail(Errc::invalid_argument, "give a first version or a time, not both");
  if (options.from.value_or(0) < 0 || options.to.value_or(0) < 0) {
    return fail(Errc::invalid_argument, "a version is not negative");
  }
  if (options.to && options.from.value_or(0) > *options.to) {
    return fail(Errc::invalid_argument, "the first version, ", *options.from, ", is after the last, ", *options.to);
  }
  return {};
}

}  // namespace detail::changes

LAKEKIT_INLINE Result<ChangeCursor> ChangeCursor::open(std::string_view path, const ChangeOptions& options) {
  using namespace detail::changes;
  using namespace detail::dataset;
  const detail::BudgetScope budget(options.resources.memory);
  LAKEKIT_CHECK(check_range(options));
  LAKEKIT_TRY(const FoundDataset found, find_dataset(path, options.storage));
  if (found.kind == DatasetKind::parquet) {
    return detail::fail(Errc::invalid_argument, found.path, ": a file has no changes; name a table");
  }
  auto feed = found.kind == DatasetKind::hudi ? hudi_feed(found, options) : delta_feed(found, options);
  LAKEKIT_CHECK(feed->open());
  return ChangeCursor(std::move(feed));
}

LAKEKIT_INLINE ChangeCursor::ChangeCursor(std::unique_ptr<detail::changes::ChangeFeed> feed) : feed_(std::move(feed)) {}
LAKEKIT_INLINE ChangeCursor::ChangeCursor(ChangeCursor&& other) noexcept = default;
LAKEKIT_INLINE ChangeCursor& ChangeCursor::operator=(ChangeCursor&& other) noexcept = default;
LAKEKIT_INLINE ChangeCursor::~ChangeCursor() = default;

LAKEKIT_INLINE const Schema& ChangeCursor::schema() const {
  return feed_->schema();
}

LAKEKIT_INLINE Result<const Batch*> ChangeCursor::next() {
  return feed_->next();
}

LAKEKIT_INLINE Version ChangeCursor::position() const {
  return feed_->position();
}

}  // namespace lakekit
