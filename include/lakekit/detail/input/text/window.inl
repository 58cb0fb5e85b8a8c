// Reading, decoding and counting lines.
#pragma once

#include <algorithm>
#include <cstring>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/input/text/window.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"

namespace lakekit::detail::input {

LAKEKIT_INLINE size_t count_byte(std::string_view text, char byte) {
  constexpr size_t step = 4096;
  const auto wanted = static_cast<uint8_t>(byte);
  uint8_t bits[step / 8];
  size_t count = 0;
  for (size_t at = 0; at < text.size(); at += step) {
    const Bytes piece = as_bytes(text.substr(at, step));
    simd::kernels().classify(piece.data(), piece.size(), {{wanted, wanted, wanted, wanted}}, bits);
    count += count_bits(bits, piece.size());
  }
  return count;
}

LAKEKIT_INLINE uint64_t Window::line_of(const char* at) const {
  const auto offset = static_cast<size_t>(at - buffer_.as<char>());
  const size_t from = std::min(offset, counted_), to = std::max(offset, counted_);
  const size_t lines = count_byte(buffer_.text().substr(from, to - from), line_end_ ? line_end_ : '\n');
  line_ = offset < counted_ ? line_ - lines : line_ + lines;
  counted_ = offset;
  return line_;
}

LAKEKIT_INLINE void Window::slide() {
  if (start_ == 0) return;
  line_of(buffer_.as<char>() + start_);
  decoded_ -= start_;
  std::memmove(buffer_.data(), buffer_.data() + start_, decoded_);
  buffer_.truncate(decoded_);
  start_ = counted_ = 0;
  has_slid_ = true;
}

LAKEKIT_INLINE Status Window::fill(size_t wanted) {
  if (at_end_ || text().size() >= wanted) return {};
  if (!failure_ahead_) return failure_ahead_;
  slide();
  return read_until(wanted);
}

LAKEKIT_INLINE void Window::read_ahead(size_t wanted) {
  if (at_end_ || text().size() >= wanted || !failure_ahead_) return;
  if (start_ >= text().size()) slide();  // no sooner, so that a byte is moved once at most
  // Want of memory is no failure yet.
  constexpr size_t spare = 8 << 10;
  if (!buffer_.reserve(std::max<uint64_t>(start_, wanted) + wanted + spare)) return;
  const size_t before = decoded_;
  failure_ahead_ = read_until(start_ + wanted);
  if (failure_ahead_) return;
  decoded_ = before;
  at_end_ = false;
}

LAKEKIT_INLINE Status Window::hold(std::string_view piece) {
  LAKEKIT_CHECK(buffer_.reset(piece.size()));
  *std::copy(piece.begin(), piece.end(), buffer_.as<char>()) = 0;
  start_ = counted_ = 0;
  decoded_ = piece.size();
  return {};
}

/// Reads until the buffer has text up to `wanted`.
LAKEKIT_INLINE Status Window::read_until(size_t wanted) {
  for (Duration patience = std::chrono::milliseconds(100); !at_end_ && decoded_ < wanted; patience = {}) {
    LAKEKIT_TRY(const bool ready, file_.wait(patience));
    if (!ready) break;
    const size_t room = std::max<size_t>(wanted - decoded_, 4096);
    LAKEKIT_CHECK(buffer_.append(as_bytes(std::exchange(unfinished_, {}))));
    const size_t held = buffer_.size();
    LAKEKIT_CHECK(buffer_.resize(held + room));
    LAKEKIT_TRY(const size_t count, file_.read({buffer_.data() + held, room}));
    buffer_.truncate(held + count);
    at_end_ = count == 0;
    LAKEKIT_CHECK(decode());
    buffer_.data()[decoded_] = 0;
  }
  if (line_end_ == 0) {
    const size_t at = text().find('\r');
    line_end_ = text().find('\n') != text().npos ? '\n' : at != text().npos && at + 1 < decoded_ ? '\r' : '\0';
  }
  return {};
}

LAKEKIT_INLINE Status Window::rewind() {
  start_ = 0;
  if (file_.is_pipe() && !has_slid_) return {};
  LAKEKIT_CHECK(file_.rewind());
  *this = Window(std::move(file_), std::move(make_decoder_));
  return {};
}

LAKEKIT_INLINE Status Window::detect_encoding() {
  if (make_decoder_) {
    LAKEKIT_TRY(decoder_, make_decoder_());
    encoding_ = Encoding::given;
    return {};
  }
  const std::string_view head = file_.head();
  const auto starts = [&](std::string_view mark) { return head.starts_with(mark); };
  if (starts({"\xff\xfe\0\0", 4}) || starts({"\0\0\xfe\xff", 4})) {
    return fail(Errc::unsupported, name(), " is UTF-32; read it with --encoding UTF-32");
  }
  const bool marked_wide = starts("\xff\xfe") || starts("\xfe\xff");
  const bool wide = head.size() >= 4 && (head[0] == 0) != (head[1] == 0) && (head[0] == 0) == (head[2] == 0);
  const size_t mark = marked_wide ? 2 : starts("\xef\xbb\xbf") ? 3 : 0;
  encoding_ = mark == 3 ? Encoding::utf8 : Encoding::ascii;
  if (marked_wide || wide) encoding_ = head[0] == 0 || starts("\xfe") ? Encoding::utf16_big : Encoding::utf16_little;
  std::memmove(buffer_.data(), buffer_.data() + mark, buffer_.size() - mark);
  buffer_.truncate(buffer_.size() - mark);
  return {};
}

/// Moves `decoded_` over what is UTF-8. If text that was all ASCII goes on as something else, it is Windows-1252.
LAKEKIT_INLINE Status Window::check_utf8() {
  const size_t size = buffer_.size();
  while (true) {
    decoded_ += simd::kernels().ascii_prefix(buffer_.data() + decoded_, size - decoded_);
    if (decoded_ == size) return {};
    const std::string_view rest = buffer_.text().substr(decoded_);
    char32_t code_point;
    if (const size_t length = decode_utf8(rest, code_point)) {
      decoded_ += length;
      encoding_ = Encoding::utf8;
      continue;
    }
    const auto continues = [](char byte) { return (byte & 0xc0) == 0x80; };
    if (!at_end_ && rest.size() < 4 && std::all_of(rest.begin() + 1, rest.end(), continues)) return {};
    if (encoding_ == Encoding::ascii) break;
    return fail(Errc::invalid_data, place(rest.data()), ": byte 0x", to_hex(as_bytes(rest.substr(0, 1))),
                " is not UTF-8, though the text before it is; save the whole file in one encoding");
  }
  encoding_ = Encoding::windows_1252;
  return {};
}

LAKEKIT_INLINE Status Window::decode_windows_1252(std::string_view raw, std::string& out) {
  // Bytes 0x80 to 0x9f; the others are their own code points.
  constexpr char16_t extras[] = {0x20ac, 0,      0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021, 0x2c6,  0x2030, 0x160,
                                 0x2039, 0x152,  0,      0x17d,  0,      0,      0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
                                 0x2013, 0x2014, 0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0,      0x17e,  0x178};
  size_t run = 0;
  for (const uint8_t& byte : as_bytes(raw)) {
    const char32_t code_point = byte >= 0x80 && byte < 0xa0 ? extras[byte - 0x80] : byte;
    // Western words never have so many accented letters in a row; Cyrillic and East Asian ones always do.
    run = byte < 0x80 || byte == 0xa0 ? 0 : run + 1;
    if (run > 4 || (code_point == 0 && byte != 0)) {
      return fail(Errc::invalid_data, place(reinterpret_cast<const char*>(&byte)),
                  ": the text is not UTF-8, UTF-16 or Windows-1252; name its encoding with --encoding");
    }
    append_utf8(out, code_point);
  }
  return {};
}

/// The place that the text reaches with `converted` after it.
LAKEKIT_INLINE std::string Window::place_after(std::string_view converted) const {
  return concat(name(), ", line ", line_of(buffer_.as<char>() + decoded_) + count_byte(converted, '\n'));
}

/// Returns how many bytes it took.
LAKEKIT_INLINE Result<size_t> Window::decode_given(std::string_view raw, std::string& out) {
  Result<size_t> taken = decoder_(raw, out);
  if (!taken) return taken.error().at(place_after(out));
  if (decoded_ == 0 && !has_slid_ && out.starts_with("\xef\xbb\xbf")) out.erase(0, 3);
  return taken;
}

/// Returns how many bytes it took.
LAKEKIT_INLINE Result<size_t> Window::decode_utf16(std::string_view raw, std::string& out) const {
  const auto unit = [&](size_t at) -> char32_t {
    const auto bits = load<uint16_t>(raw.data() + at);
    return encoding_ == Encoding::utf16_big ? byte_swap16(bits) : bits;
  };
  size_t at = 0;
  for (; at + 2 <= raw.size(); at += 2) {
    char32_t code_point = unit(at);
    if (code_point >> 10 == 0xd800 >> 10) {
      if (at + 4 > raw.size()) break;
      if (unit(at + 2) >> 10 == 0xdc00 >> 10) {
        code_point = 0x10000 + ((code_point & 1023) << 10 | (unit(at += 2) & 1023));
      }
    }
    if (code_point >> 11 == 0xd800 >> 11) {
      return fail(Errc::invalid_data, place_after(out), ": half of a UTF-16 character is missing");
    }
    append_utf8(out, code_point);
  }
  return at;
}

LAKEKIT_INLINE Status Window::decode() {
  if (encoding_ == Encoding::unknown) LAKEKIT_CHECK(detect_encoding());
  if (encoding_ <= Encoding::utf8) LAKEKIT_CHECK(check_utf8());
  std::string_view raw = buffer_.text().substr(decoded_);
  std::string converted;
  if (encoding_ == Encoding::windows_1252) {
    LAKEKIT_CHECK(decode_windows_1252(std::exchange(raw, {}), converted));
  } else if (encoding_ > Encoding::windows_1252) {
    LAKEKIT_TRY(const size_t taken, decoder_ ? decode_given(raw, converted) : decode_utf16(raw, converted));
    raw.remove_prefix(taken);
  }
  if (at_end_ && !raw.empty()) return fail(Errc::invalid_data, place(raw.data()), ": it ends inside a character");
  unfinished_ = raw;
  buffer_.truncate(decoded_);
  LAKEKIT_CHECK(buffer_.append(as_bytes(converted)));
  decoded_ = buffer_.size();
  return {};
}

}  // namespace lakekit::detail::input
