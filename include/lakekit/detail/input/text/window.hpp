// A sliding window of UTF-8 over an input in any of the encodings that spreadsheets save.
#pragma once

#include <string>
#include <string_view>

#include "lakekit/detail/input/text/input_file.hpp"

namespace lakekit::detail::input {

size_t count_byte(std::string_view text, char byte);

class Window {
 public:
  using MakeDecoder = std::function<Result<TextDecoder>()>;

  /// `make_decoder` may be null.
  Window(InputFile file, MakeDecoder make_decoder) : file_(std::move(file)), make_decoder_(std::move(make_decoder)) {}

  /// One over nothing, for `hold`.
  Window() = default;

  const std::string& name() const { return file_.name(); }
  /// What has been read and not consumed. It is followed by a zero byte and by `Buffer::padding - 1` more.
  std::string_view text() const { return buffer_.text().substr(start_, decoded_ - start_); }
  /// True if `text` reaches the end of the input.
  bool at_end() const { return at_end_; }

  bool is_pipe() const { return file_.is_pipe(); }

  /// True once the text has turned out not to be UTF-8, and is taken for Windows-1252.
  bool fell_back() const { return encoding_ == Encoding::windows_1252; }

  /// Reads until `text` has `wanted` bytes or the input ends. A silent pipe is given up on after a tenth of a second.
  Status fill(size_t wanted);
  /// `fill`, for text that is not needed yet. A failure waits for the `fill` that does need it.
  void read_ahead(size_t wanted);
  /// Makes `text` a copy of `piece`.
  Status hold(std::string_view piece);
  /// Drops the front of `text`. Pointers stay valid until the next `fill`.
  void consume(size_t bytes) { start_ += bytes; }
  /// Goes back to the start of the input, and frees what can be read again.
  Status rewind();

  /// `orders.csv, line 17`, for a byte that is in the window or was consumed since the last `fill`.
  std::string place(const char* at) const { return concat(name(), ", line ", line_of(at)); }
  uint64_t line_of(const char* at) const;

 private:
  enum class Encoding : uint8_t { unknown, ascii, utf8, windows_1252, utf16_little, utf16_big, given };

  void slide();
  Status read_until(size_t wanted);
  Status detect_encoding();
  Status decode();
  Status check_utf8();
  Status decode_windows_1252(std::string_view raw, std::string& out);
  Result<size_t> decode_utf16(std::string_view raw, std::string& out) const;
  Result<size_t> decode_given(std::string_view raw, std::string& out);
  std::string place_after(std::string_view converted) const;

  InputFile file_;
  MakeDecoder make_decoder_;
  TextDecoder decoder_;
  Buffer buffer_;           // consumed text, then `text`, then from `decoded_` the bytes just read
  std::string unfinished_;  // the first bytes of a character that a read cut in two
  Status failure_ahead_;
  size_t start_ = 0;
  size_t decoded_ = 0;
  bool at_end_ = false;
  bool has_slid_ = false;
  Encoding encoding_ = Encoding::unknown;
  char line_end_ = 0;
  mutable size_t counted_ = 0;  // `line_` is the line of this byte
  mutable uint64_t line_ = 1;
};

}  // namespace lakekit::detail::input
