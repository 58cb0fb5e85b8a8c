// The lookahead's bodies.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/input/text/lookahead.hpp"
#include "lakekit/detail/input/text/source.hpp"

namespace lakekit::detail::input {

inline size_t count_fields(const Type& type) {
  size_t count = 1;
  for (const Field& field : type.fields()) count += count_fields(field.type);
  return count;
}

LAKEKIT_INLINE Lookahead::Lookahead(TextSource& source, size_t piece_bytes)
    : source_(source), piece_bytes_(piece_bytes), tasks_(source.options_.resources) {
  // The worst case is text of empty fields. Twins get an eighth of the memory between them.
  const size_t twin_bytes = 16 * piece_bytes + 2048 * count_fields(source.schema().as_type());
  const size_t wanted = size_t{2} * std::min(source.options_.resources.threads, 16u);
  most_pieces_ = memory_share(wanted * twin_bytes, 8) / twin_bytes;
}

LAKEKIT_INLINE Lookahead::~Lookahead() = default;

LAKEKIT_INLINE bool Lookahead::start_piece() {
  Window& window = source_.window_;
  window.read_ahead(bytes_ahead_ + piece_bytes_);
  const std::string_view rest = window.text().substr(bytes_ahead_);
  if (rest.size() < piece_bytes_ + window.at_end()) return false;
  const std::string_view text = rest.substr(0, piece_bytes_);
  const size_t size = source_.foresee(text);
  if (size == 0) return false;
  if (idle_.empty()) idle_.push_back(source_.twin());
  TextSource& twin = *idle_.back();
  if (!twin.window_.hold(text)) return false;
  pieces_.push_back({std::move(idle_.back()), size});
  idle_.pop_back();
  bytes_ahead_ += size;
  tasks_.add([&twin, size]() -> Status {
    LAKEKIT_TRY(const size_t used, twin.convert(twin.window_.text(), false));
    if (used == size && !twin.has_spoken_ && twin.skipped_ == 0) return {};
    return fail(Errc::invalid_data, "the source must convert this text itself");
  });
  return true;
}

/// The twins go too, since they believe that what they had to say has been said.
LAKEKIT_INLINE void Lookahead::give_up() {
  constexpr size_t longest_pause = 64;
  static_cast<void>(tasks_.wait_all());
  pieces_.clear();
  idle_.clear();
  bytes_ahead_ = 0;
  pause_ = next_pause_;
  next_pause_ = std::min(2 * next_pause_ + 1, longest_pause);
}

LAKEKIT_INLINE bool Lookahead::take_batch() {
  if (given_) {
    source_.batch_.columns.clear();  // so that the twin can reuse their memory
    idle_.push_back(std::move(given_));
  }
  if (pause_ != 0) --pause_;
  while (pause_ == 0 && most_pieces_ > 1 && pieces_.size() < most_pieces_ && start_piece()) {
  }
  if (pieces_.empty()) return false;
  if (!tasks_.wait_oldest()) {
    give_up();
    return false;
  }
  const size_t size = pieces_.front().size;
  given_ = std::move(pieces_.front().twin);
  pieces_.pop_front();
  given_text_ = source_.window_.text().data();
  source_.window_.consume(size);
  bytes_ahead_ -= size;
  source_.batch_.columns = given_->batch_.columns;
  source_.batch_.rows = given_->batch_.rows;
  next_pause_ /= 2;
  return true;
}

LAKEKIT_INLINE const char* Lookahead::start_of(size_t row) const {
  const char* const start = given_->start_of(row);
  return start ? given_text_ + (start - given_->window_.text().data()) : nullptr;
}

}  // namespace lakekit::detail::input
