// Converting the next few batches of a text input on other threads.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "lakekit/detail/core/parallel.hpp"

namespace lakekit::detail::input {

class TextSource;

/// Guesses where each coming batch ends, and has a twin of the source convert a copy of its text. The twin's batch
/// counts only if it ended where it was expected to and there was nothing to tell the caller. Otherwise the source
/// converts that text itself, so rows, remarks and errors are those of one thread.
class Lookahead {
 public:
  /// `source` looks at `piece_bytes` of text for a batch.
  Lookahead(TextSource& source, size_t piece_bytes);
  ~Lookahead();

  /// Gives the source its next batch, and consumes the text. False if the source must convert that itself.
  bool take_batch();
  /// True if the latest `take_batch` did give one.
  bool gave_batch() const { return given_ != nullptr; }
  /// Where a row of that batch starts in the source's window, or null.
  const char* start_of(size_t row) const;

 private:
  struct Piece {
    std::unique_ptr<TextSource> twin;
    size_t size;
  };

  bool start_piece();
  void give_up();

  TextSource& source_;
  size_t piece_bytes_;
  size_t most_pieces_;
  size_t bytes_ahead_ = 0;  // of `pieces_`
  size_t pause_ = 0;        // batches to leave to the source, after wrong guesses
  size_t next_pause_ = 0;
  std::deque<Piece> pieces_;
  std::vector<std::unique_ptr<TextSource>> idle_;
  std::unique_ptr<TextSource> given_;
  const char* given_text_ = nullptr;
  TaskQueue tasks_;  // last, so that it stops first
};

}  // namespace lakekit::detail::input
