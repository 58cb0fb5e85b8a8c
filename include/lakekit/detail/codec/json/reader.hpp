// A pull parser for JSON.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "lakekit/api/core/result.hpp"
#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit::detail::json {

/// Arrays and objects nest at most this deep.
inline constexpr int max_depth = 512;

enum class Kind : uint8_t { invalid, null, boolean, number, string, array, object };

/// Reads borrowed text, which needs no padding, value by value. It allocates only for strings with escapes.
///
///     reader.enter_object();
///     for (std::string_view key; reader.next_key(key);) {
///       if (reader.take_null()) continue;
///       if (key == "size") size = reader.integer(); else reader.skip();
///     }
///     LAKEKIT_CHECK(reader.finish());
///
/// The first fault, such as a value of another kind than was asked for, is kept for `status`; from then on every loop
/// ends and every value is empty. The bare words NaN and Infinity count as numbers. UTF-8 is not checked.
class Reader {
 public:
  /// Faults are reported with `code`.
  explicit Reader(std::string_view text = {}, Errc code = Errc::corrupt) : code_(code) { reset(text); }

  /// Starts on other text, keeping the scratch memory. `slack` more bytes after it may be read.
  void reset(std::string_view text, size_t slack = 0);

  /// The kind of the next value, which stays unread.
  Kind peek();
  /// Reads the next value if it is `null`.
  bool take_null() { return next_letter() == 'n' && take_word("null"); }
  bool boolean();
  /// A number as it is spelled.
  std::string_view number();
  /// A whole number that fits.
  int64_t integer();
  /// A string with its escapes decoded, valid until the next `string` or `skip`.
  std::string_view string() { return read_string(value_scratch_); }
  /// Passes over any value, checking it, and returns its text.
  std::string_view skip();

  /// Reads `{`.
  void enter_object() { enter('{', "an object"); }
  /// Reads a key, valid until the next `next_key` or `skip`, or else `}`. Its value must then be read or skipped.
  bool next_key(std::string_view& key);
  /// Reads the next key only if it is spelled exactly `"key":`, for callers that can guess it. `key` needs no escapes.
  bool take_key(std::string_view key);
  /// Reads `[`.
  void enter_array() { enter('[', "an array"); }
  /// True if another element follows; else reads `]`.
  bool next_element() {
    if (first_member_ || at_ == end_ || *at_ != ',') return next_member(']');
    ++at_;
    return true;
  }

  /// The text from the next value on, for a caller that reads it itself. Empty unless `reach` bytes may be read there.
  std::string_view unread(size_t reach) {
    next_letter();
    const auto size = static_cast<size_t>(end_ - at_);
    return {at_, size + slack_ >= reach ? size : 0};
  }
  /// Goes on from the end of a value that the caller took from `unread`.
  void resume_at(const char* at) { at_ = at; }

  /// True if only white space is left, or after a fault. Values may follow one another, as in JSON Lines.
  bool at_end() { return next_letter() == 0 && at_ == end_; }
  /// Bytes read so far; after a fault, where it is.
  size_t position() const { return static_cast<size_t>((expected_ ? fault_at_ : at_) - begin_); }
  /// Records a fault here, unless there is one: "expected `what`". `what` is a literal.
  LAKEKIT_DETAIL_COLD void expect(const char* what);
  bool failed() const { return expected_ != nullptr; }
  /// The first fault: "bad JSON at byte 12: expected a string, found 'x'".
  Status status() const;
  /// The fault without its place: "expected a string, found 'x'".
  std::string fault() const;
  /// As `status`, and nothing may be left.
  Status finish();

 private:
  /// Passes white space; 0 at the end.
  char next_letter() { return at_ != end_ && static_cast<unsigned char>(*at_) > ' ' ? *at_ : pass_space(); }
  char pass_space();
  bool take_word(Label word);
  void enter(char bracket, const char* what);
  bool next_member(char closer);
  std::string_view read_string(std::string& scratch);
  std::string_view read_escaped(const char* start, std::string& scratch);
  char* read_unicode_escape(char* out);

  const char* begin_;
  const char* at_;
  const char* end_;
  const char* expected_;
  const char* fault_at_;
  size_t slack_;
  int depth_;
  bool first_member_;
  Errc code_;
  std::string key_scratch_;
  std::string value_scratch_;
};

/// The first quote, backslash or control character in `[from, end)`, or `end`.
const char* find_special(const char* from, const char* end);

}  // namespace lakekit::detail::json
