// Driving a text format over its input.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/input/text/source.hpp"

namespace lakekit::detail::input {

/// Text for one batch: with its columns, it stays in the L2 cache.
inline constexpr size_t batch_bytes = size_t{192} << 10;
inline constexpr size_t sample_bytes = size_t{1} << 20;

inline Error too_long(const Window& window) {
  return fail(Errc::invalid_data, window.place(window.text().data()), ": a record is longer than ",
              format_size(max_record_bytes), "; is a closing quote missing?");
}

/// The next size to look at, for a record that is longer than `size`; 0 if it is past the limit.
inline size_t larger_window(size_t size) {
  constexpr size_t largest = max_record_bytes + 2;  // with its line end
  return size >= largest ? 0 : 2 * size < max_record_bytes ? 2 * size : largest;
}

LAKEKIT_INLINE TextSource::TextSource(const TextSource& original)
    : options_(original.options_), batch_{.schema = original.schema()}, topics_(original.topics_) {
  if (options_.on_remark) options_.on_remark = [this](std::string_view) { has_spoken_ = true; };
  if (!rejects()) return;
  options_.on_reject = [this](std::string_view, const Error& reason) -> Status {
    has_spoken_ = true;
    return reason;
  };
}

LAKEKIT_INLINE Status TextSource::read_sample() {
  size_t wanted = memory_share(sample_bytes, 32);
  // A live stream may never fill the sample, so what it gives in its first moments has to do.
  for (int rounds = 0;; ++rounds) {
    LAKEKIT_CHECK(window_.fill(wanted));
    const bool full = window_.text().size() >= wanted;
    if (!full && !window_.at_end() && (options_.widen || rounds < 3)) continue;
    LAKEKIT_TRY(const bool known, read_layout(window_.text(), window_.at_end()));
    if (known) return {};
    if (full) wanted = larger_window(wanted);
    if (wanted == 0) return too_long(window_);
  }
}

LAKEKIT_INLINE Status TextSource::start() {
  LAKEKIT_CHECK(read_sample());
  restart();
  LAKEKIT_CHECK(observe(window_.text(), window_.at_end()));
  surveyed_ = window_.at_end();
  restart();
  // A row is rejected once, so there can be no second start.
  if (rejects() && options_.widen && !surveyed_) LAKEKIT_CHECK(survey());
  const Result<bool> planned = plan();
  if (planned) return {};
  if (surveyed_ || !options_.widen) return planned.error();
  LAKEKIT_CHECK(survey());  // later values may settle the doubt
  LAKEKIT_CHECK(plan());
  return {};
}

LAKEKIT_INLINE Result<TextSource::Progress> TextSource::advance(Step step) {
  for (size_t wanted = memory_share(batch_bytes, 64); wanted != 0; wanted = larger_window(wanted)) {
    const Status filled = window_.fill(wanted);
    if (!filled && filled.error().code() == Errc::out_of_memory) {
      return filled.error().at(window_.place(window_.text().data()));
    }
    if (!filled) return filled.error();
    const std::string_view text = window_.text().substr(0, wanted);
    const bool last = window_.at_end() && text.size() == window_.text().size();
    LAKEKIT_TRY(const size_t used, (this->*step)(text, last));
    window_.consume(used);
    if (used != 0) return Progress::advanced;
    if (last) return Progress::ended;
    if (text.size() < wanted) return Progress::idle;
  }
  return too_long(window_);
}

LAKEKIT_INLINE Result<TextSource::Progress> TextSource::convert_next() {
  if (!lookahead_ && options_.resources.threads > 1 && !window_.is_pipe() && !window_.at_end()) {
    lookahead_ = std::make_unique<Lookahead>(*this, memory_share(batch_bytes, 64));
  }
  if (lookahead_ && lookahead_->take_batch()) return Progress::advanced;
  Result<Progress> progress = advance(&TextSource::convert);
  if (!progress || *progress == Progress::ended) lookahead_.reset();
  return progress;
}

LAKEKIT_INLINE std::string TextSource::place_of(size_t row) const {
  const char* const start = lookahead_ && lookahead_->gave_batch() ? lookahead_->start_of(row) : start_of(row);
  return start ? window_.place(start) : window_.name();
}

LAKEKIT_INLINE Status TextSource::rewind() {
  lookahead_.reset();
  restart();
  skipped_ = 0;
  batch_.columns.clear();
  return window_.rewind();
}

LAKEKIT_INLINE Status TextSource::survey() {
  LAKEKIT_CHECK(rewind());
  forget();
  for (Progress progress = Progress::idle; progress != Progress::ended;) {
    LAKEKIT_TRY(progress, advance(&TextSource::observe));
  }
  surveyed_ = true;
  return rewind();
}

/// Looks at the whole input, so that it never has to start again twice.
LAKEKIT_INLINE Error TextSource::widen(Error cause) {
  if (!std::exchange(may_widen_, false) || surveyed_ || !options_.widen) return cause;
  LAKEKIT_CHECK(survey());
  LAKEKIT_TRY(const bool changed, plan());
  if (!changed) return cause;
  return fail(Errc::widened, window_.name(), ": a late value changed the inferred types; read it again");
}

LAKEKIT_INLINE void TextSource::remark(std::string_view topic, std::string_view line) {
  if (options_.on_remark && topics_.emplace(topic).second) options_.on_remark(line);
}

LAKEKIT_INLINE void TextSource::count_skipped(const char* row, const char* why) {
  if (skipped_++ == 0) first_skipped_line_ = window_.line_of(row);
  why_skipped_ = why;
}

LAKEKIT_INLINE void TextSource::report_skipped() {
  const uint64_t count = std::exchange(skipped_, 0);
  if (count == 0 || !options_.on_remark) return;
  const std::string line = concat(window_.name(), ": skipped ", count, count == 1 ? " row " : " rows ", why_skipped_,
                                  count == 1 ? ", at line " : ", the first at line ", first_skipped_line_);
  options_.widen ? remark("skipped", line) : options_.on_remark(line);
}

LAKEKIT_INLINE Result<const Batch*> TextSource::next() {
  const BudgetScope scope(options_.resources.memory);
  while (failure_) {
    const Result<Progress> progress = convert_next();
    if (!progress) {
      Error error = widen(progress.error());
      if (error.code() == Errc::widened) return error;
      failure_ = std::move(error);
      break;
    }
    for (const std::string& line : std::exchange(plan_remarks_, {})) remark(line, line);
    if (window_.fell_back()) {
      remark("encoding",
             concat(window_.name(), " is not UTF-8, and is read as Windows-1252; --encoding names another"));
    }
    // An endless stream has no end to wait for.
    if (*progress == Progress::ended || (*progress == Progress::idle && !options_.widen)) report_skipped();
    if (*progress == Progress::ended) return nullptr;
    if (*progress == Progress::idle || batch_.rows != 0) return &batch_;
  }
  return failure_.error();
}

LAKEKIT_INLINE Status TextSource::adopt(const Schema& wanted) {
  lookahead_.reset();
  for (size_t column = 0; column < schema().size(); ++column) {
    const std::optional<size_t> index = wanted.find(schema()[column].name);
    if (index && wanted[*index].type != schema()[column].type) declare(column, wanted[*index].type);
  }
  LAKEKIT_CHECK(plan());
  return {};
}

}  // namespace lakekit::detail::input
