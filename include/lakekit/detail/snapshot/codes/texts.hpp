// Sequences of texts, stored exactly, as a few patterns and the integers and UUIDs that fill them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/snapshot/codes/dictionary.hpp"

namespace lakekit::detail::index {

/// `texts` is not empty.
Status append_texts(std::string& out, std::span<const std::string_view> texts, Compressor& compressor);

/// One text being put together. A failure to grow is kept, so that only `finish` need be checked.
class Speller {
 public:
  /// Room for `size` more bytes, or null; `advance` then says how much was used.
  char* room(size_t size) { return used_ + size <= bytes_.size() || grow(size) ? bytes_.as<char>() + used_ : nullptr; }
  void advance(const char* end) { used_ = static_cast<size_t>(end - bytes_.as<char>()); }
  void append(std::string_view text) {
    if (char* at = room(text.size() + 1)) advance(at + text.copy(at, text.size()));
  }
  /// The text, valid until the next one is begun.
  std::string_view finish() { return {bytes_.as<char>(), std::exchange(used_, 0)}; }

  Status status;

 private:
  bool grow(size_t size);
  Buffer bytes_;
  size_t used_ = 0;
};

class TextReader {
 public:
  Status open(Input in, Decompressor& decompressor);
  void next(Speller& out);
  void skip(size_t count);

 private:
  struct NumberSlot {
    size_t common_scale = 0;
    IntegerReader digits;
    IntegerReader scales;
    IntegerReader widths;
  };
  char* spell_next_number(char* out, NumberSlot& slot);

  DictionaryReader patterns_;
  bool verbatim_ = true;
  std::vector<NumberSlot> numbers_;
  std::vector<IntegerReader> times_;
  Input uuids_;
};

}  // namespace lakekit::detail::index
