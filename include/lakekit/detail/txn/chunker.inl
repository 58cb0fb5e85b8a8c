// A source, cut into the rows of one commit after another.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/core/resources.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/txn/chunker.hpp"

namespace lakekit::detail::txn {

LAKEKIT_INLINE Chunker::Chunker(BatchSource& source, const CommitOptions& options, Storage& clock, bool keep,
                                const FindHalf& find_half)
    : source_(source),
      options_(options),
      clock_(clock),
      find_half_(find_half),
      keep_limit_(keep ? memory_share(size_t{2} << 20, 32) : 0) {}

LAKEKIT_INLINE void Chunker::forget_chunk() {
  given_ = 0;
  closed_ = false;
  ends_in_first_half_ = false;
  kept_.clear();
  kept_bytes_ = 0;
  replayed_ = 0;
}

/// Asks the source once, and passes over the rows before the chunk.
LAKEKIT_INLINE Status Chunker::fetch() {
  held_ = nullptr;
  stopped_ = options_.stop && options_.stop->load();
  if (stopped_) return {};
  auto batch = source_.next();
  if (!batch && batch.error().code() == Errc::widened) {
    fetched_ = 0;
    forget_chunk();
  }
  LAKEKIT_TRY(held_, std::move(batch));
  ended_ = held_ == nullptr;
  if (ended_) return {};
  waited_ |= held_->rows == 0;
  offset_ = static_cast<size_t>(std::min<uint64_t>(held_->rows, first_ - std::min(first_, fetched_)));
  fetched_ += held_->rows;
  return {};
}

LAKEKIT_INLINE Status Chunker::start(uint64_t first) {
  const uint64_t skipped = first - std::min(first, fetched_ - held_rows());
  offset_ += static_cast<size_t>(std::min<uint64_t>(skipped, held_rows()));
  first_ = first;
  waited_ = false;
  forget_chunk();
  while (held_rows() == 0 && !finished()) {
    const Status fetched = fetch();
    if (!fetched && fetched.error().code() != Errc::widened) return fetched.error();
  }
  if (ended_ && fetched_ < first) {
    return fail(Errc::invalid_data, "the input has ", fetched_, " rows, but ", first,
                " were committed under this transaction id; give the same input, or the next number");
  }
  started_ = clock_.now();
  return {};
}

LAKEKIT_INLINE bool Chunker::rewind() {
  replayed_ = 0;
  return kept_bytes_ <= keep_limit_;
}

LAKEKIT_INLINE bool Chunker::due() {
  if (options_.every_rows != 0 && given_ >= options_.every_rows) return true;
  if (options_.every_time == Duration::zero() || given_ == 0) return false;
  const Timestamp now = clock_.now();
  return now < started_ || now - started_ >= options_.every_time;
}

LAKEKIT_INLINE Result<const Batch*> Chunker::give(uint64_t most_rows) {
  const auto count = static_cast<size_t>(std::min<uint64_t>(held_rows(), most_rows));
  const Batch* batch = held_;
  if (count != held_->rows) {
    LAKEKIT_TRY(part_, slice(*held_, offset_, count));
    batch = &part_;
  }
  part_offset_ = offset_;
  offset_ += count;
  given_ += count;
  ends_in_first_half_ = find_half_ && find_half_(*held_, offset_ - 1) == Half::first;
  if (kept_bytes_ <= keep_limit_) {
    kept_bytes_ += byte_size(*batch) + sizeof(Batch) + batch->columns.size() * sizeof(Column);
    kept_.push_back(*batch);
    if (kept_bytes_ > keep_limit_) kept_.clear();
    replayed_ = kept_.size();
  }
  return batch;
}

LAKEKIT_INLINE Result<const Batch*> Chunker::next() {
  if (replayed_ < kept_.size()) {
    part_offset_.reset();
    return &kept_[replayed_++];
  }
  while (!closed_ && !finished() && !due()) {
    if (held_rows() != 0) return give(options_.every_rows != 0 ? options_.every_rows - given_ : UINT64_MAX);
    LAKEKIT_CHECK(fetch());
  }
  if (std::exchange(ends_in_first_half_, false) && !finished()) {
    if (held_rows() == 0) LAKEKIT_CHECK(fetch());
    if (held_rows() != 0 && find_half_(*held_, offset_) == Half::second) return give(1);
  }
  closed_ = true;
  return nullptr;
}

LAKEKIT_INLINE std::string Chunker::place_of(size_t row) const {
  return part_offset_ ? source_.place_of(*part_offset_ + row) : std::string();
}

}  // namespace lakekit::detail::txn
