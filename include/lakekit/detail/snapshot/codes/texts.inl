// Sequences of texts.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/snapshot/codes/texts.hpp"
#include "lakekit/detail/snapshot/codes/tokens.hpp"

namespace lakekit::detail::index {

/// Bytes that stand for tokens in a pattern. A time's is followed by its length.
struct Marker {
  enum : char { number = 1, uuid = 2, time = 3, spaced_time = 4 };
};

/// A pattern has at most this many markers.
inline constexpr size_t most_tokens = 16;
inline constexpr size_t greatest_common_scale = 18;

constexpr bool is_marker(char letter) {
  return letter >= Marker::number && letter <= Marker::spaced_time;
}

constexpr int64_t power_of_ten(size_t exponent) {
  int64_t power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

class PatternWriter {
 public:
  /// False if the text holds a marker's byte.
  bool add(std::string_view text) {
    pattern_.clear();
    numbers_seen_ = times_seen_ = 0;
    for (size_t at = 0, tokens = 0; at < text.size();) {
      if (is_marker(text[at])) return false;
      const size_t length = tokens < most_tokens ? take_token(text.substr(at), at == 0) : 0;
      if (length == 0) pattern_ += text[at];
      tokens += length != 0;
      at += std::max<size_t>(length, 1);
    }
    patterns_.add(pattern_);
    return true;
  }

  size_t patterns() const { return patterns_.entries(); }

  Status append_to(std::string& out, Compressor& compressor) {
    LAKEKIT_CHECK(patterns_.append_to(out, compressor));
    append_varint(out, number_slots_);
    for (NumberSlot& slot : std::span(numbers_, number_slots_)) LAKEKIT_CHECK(append_numbers(out, slot));
    append_varint(out, time_slots_);
    for (const auto& ticks : std::span(times_, time_slots_)) LAKEKIT_CHECK(append_integers(out, ticks));
    out += uuids_;
    return {};
  }

 private:
  struct NumberSlot {
    std::vector<int64_t> digits;
    std::vector<int64_t> scales;
    std::vector<int64_t> widths;
  };

  /// A minus sign belongs to a number only at the start; elsewhere it is more often a dash.
  size_t take_token(std::string_view text, bool at_start) {
    uint8_t uuid[16];
    if (match_uuid(text, uuid)) {
      uuids_ += as_text(uuid);
      pattern_.push_back(Marker::uuid);
      return uuid_length;
    }
    if ((text[0] < '0' || text[0] > '9') && !(at_start && text[0] == '-')) return 0;
    int64_t ticks = 0;
    if (const size_t length = match_time(text, ticks)) {
      times_[times_seen_++].push_back(ticks);
      time_slots_ = std::max(time_slots_, times_seen_);
      pattern_.push_back(length > 10 && text[10] == ' ' ? Marker::spaced_time : Marker::time);
      pattern_ += static_cast<char>(length);
      return length;
    }
    NumberSlot& slot = numbers_[numbers_seen_];
    Number number{.width = slot.widths.empty() ? 0 : static_cast<unsigned>(slot.widths.back())};
    const size_t length = match_number(text, number);
    if (length == 0) return 0;
    slot.digits.push_back(number.digits);
    slot.scales.push_back(number.scale);
    slot.widths.push_back(number.width);
    number_slots_ = std::max(number_slots_, ++numbers_seen_);
    pattern_.push_back(Marker::number);
    return length;
  }

  /// Brings the digits to one scale where that is smaller, as it is when 20.5 follows 20.49.
  static Status append_numbers(std::string& out, NumberSlot& slot) {
    std::string as_spelled(1, '\0');
    LAKEKIT_CHECK(append_integers(as_spelled, slot.digits));
    const auto scale = static_cast<size_t>(*std::max_element(slot.scales.begin(), slot.scales.end()));
    bool fits = scale != 0 && scale <= greatest_common_scale;
    for (size_t i = 0; fits && i < slot.digits.size(); ++i) {
      const int64_t factor = power_of_ten(scale - static_cast<size_t>(slot.scales[i]));
      fits = std::max(slot.digits[i], -slot.digits[i]) <= INT64_MAX / factor;
      if (fits) slot.digits[i] *= factor;
    }
    std::string scaled(1, static_cast<char>(scale));
    if (fits) LAKEKIT_CHECK(append_integers(scaled, slot.digits));
    out += fits && scaled.size() < as_spelled.size() ? scaled : as_spelled;
    LAKEKIT_CHECK(append_integers(out, slot.scales));
    return append_integers(out, slot.widths);
  }

  DictionaryWriter patterns_;
  NumberSlot numbers_[most_tokens];
  std::vector<int64_t> times_[most_tokens];
  std::string uuids_;
  size_t number_slots_ = 0;
  size_t time_slots_ = 0;
  std::string pattern_;
  size_t numbers_seen_ = 0;
  size_t times_seen_ = 0;
};

LAKEKIT_INLINE Status append_texts(std::string& out, std::span<const std::string_view> texts, Compressor& compressor) {
  constexpr size_t few_texts = 64;
  PatternWriter writer;
  std::string patterned(1, '\1');
  bool can_pattern = true;
  for (size_t i = 0; can_pattern && i < texts.size(); ++i) can_pattern = writer.add(texts[i]);
  if (can_pattern) LAKEKIT_CHECK(writer.append_to(patterned, compressor));

  // Whole texts can win only if they repeat, or if the patterns do not.
  const size_t most_entries = can_pattern && writer.patterns() <= 1 + texts.size() / 16 ? few_texts : SIZE_MAX;
  DictionaryWriter whole;
  std::string verbatim(1, '\0');
  for (size_t i = 0; i < texts.size() && whole.entries() <= most_entries; ++i) whole.add(texts[i]);
  const bool tried_verbatim = whole.entries() <= most_entries;
  if (tried_verbatim) LAKEKIT_CHECK(whole.append_to(verbatim, compressor));
  append_field(out, !can_pattern || (tried_verbatim && verbatim.size() <= patterned.size()) ? verbatim : patterned);
  return {};
}

LAKEKIT_INLINE bool Speller::grow(size_t size) {
  if (status) status = used_ + size > 2 * longest_text ? Status(damage()) : bytes_.resize(used_ + size + 256);
  return static_cast<bool>(status);
}

struct TokenCounts {
  size_t numbers = 0;
  size_t times = 0;
  size_t uuids = 0;
};

inline TokenCounts count_tokens(std::string_view pattern) {
  TokenCounts counts;
  for (const char letter : pattern) {
    counts.numbers += letter == Marker::number;
    counts.uuids += letter == Marker::uuid;
    counts.times += letter == Marker::time || letter == Marker::spaced_time;
  }
  return counts;
}

LAKEKIT_INLINE Status TextReader::open(Input in, Decompressor& decompressor) {
  verbatim_ = in.number_up_to(1) == 0;
  LAKEKIT_CHECK(patterns_.open(in, decompressor));
  if (verbatim_) return {};
  numbers_ = std::vector<NumberSlot>(in.number_up_to(most_tokens));
  for (NumberSlot& slot : numbers_) {
    slot.common_scale = in.number_up_to(greatest_common_scale);
    for (IntegerReader* reader : {&slot.digits, &slot.scales, &slot.widths}) *reader = IntegerReader(in);
  }
  times_ = std::vector<IntegerReader>(in.number_up_to(most_tokens));
  for (IntegerReader& ticks : times_) ticks = IntegerReader(in);
  uuids_ = in;
  for (const std::string_view pattern : patterns_.entries()) {
    const auto [numbers, times, uuids] = count_tokens(pattern);
    if (numbers > numbers_.size() || times > times_.size() || numbers + times + uuids > most_tokens) return damage();
    for (size_t i = 0; i < pattern.size(); ++i) {
      if (pattern[i] != Marker::time && pattern[i] != Marker::spaced_time) continue;
      if (i + 1 == pattern.size() || !is_time_length(static_cast<uint8_t>(pattern[i + 1]))) return damage();
    }
  }
  return in.status();
}

LAKEKIT_INLINE char* TextReader::spell_next_number(char* out, NumberSlot& slot) {
  int64_t digits = slot.digits.next();
  const auto scale = static_cast<uint64_t>(slot.scales.next());
  const auto width = static_cast<uint64_t>(slot.widths.next());
  if (scale > most_digits || width > most_digits) {
    uuids_.mark_damaged();
    return out;
  }
  for (uint64_t places = scale; places < slot.common_scale; ++places) digits /= 10;
  return spell_number(out, {digits, static_cast<unsigned>(scale), static_cast<unsigned>(width)});
}

LAKEKIT_INLINE void TextReader::next(Speller& out) {
  const std::string_view pattern = patterns_.entries()[patterns_.next()];
  if (verbatim_) return out.append(pattern);
  char* at = out.room(pattern.size() + most_tokens * longest_token);
  if (!at) return;
  NumberSlot* number = numbers_.data();
  IntegerReader* time = times_.data();
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char letter = pattern[i];
    if (!is_marker(letter)) {
      *at++ = letter;
    } else if (letter == Marker::number) {
      at = spell_next_number(at, *number++);
    } else if (letter != Marker::uuid) {
      at = spell_time(at, time++->next(), static_cast<size_t>(pattern[++i]), letter == Marker::time ? 'T' : ' ');
    } else if (const Bytes uuid = uuids_.take(16); !uuid.empty()) {
      at = spell_uuid(at, uuid.data());
    }
  }
  out.advance(at);
}

LAKEKIT_INLINE void TextReader::skip(size_t count) {
  patterns_.skip(count, [&](size_t pattern, size_t times) {
    if (verbatim_) return;
    const TokenCounts tokens = count_tokens(patterns_.entries()[pattern]);
    for (NumberSlot& slot : std::span(numbers_).first(tokens.numbers)) {
      for (IntegerReader* reader : {&slot.digits, &slot.scales, &slot.widths}) reader->skip(times);
    }
    for (IntegerReader& ticks : std::span(times_).first(tokens.times)) ticks.skip(times);
    uuids_.take(uint64_t{times} * tokens.uuids * 16);
  });
}

}  // namespace lakekit::detail::index
