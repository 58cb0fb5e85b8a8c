// The CSV splitter's bodies.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/input/csv/splitter.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"
#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit::detail::csv {

/// The character that a backslash before `letter` stands for, as PostgreSQL and MySQL write them.
inline char unescaped(char letter) {
  const size_t control = std::string_view("tnrbfvZ0").find(letter);
  return control == std::string_view::npos ? letter : "\t\n\r\b\f\v\x1a"[control];
}

LAKEKIT_INLINE std::string_view text_of(const char* text, Cell cell, const Dialect& dialect, std::string& scratch) {
  const std::string_view raw(text + cell.begin, cell.size());
  if ((cell.size_and_flags & Cell::escaped) == 0) return raw;
  scratch.clear();
  for (size_t i = 0; i < raw.size(); ++i) {
    if (dialect.backslash && raw[i] == '\\' && i + 1 < raw.size()) {
      scratch += unescaped(raw[++i]);
    } else {
      scratch += raw[i];
      i += cell.is_quoted() && raw[i] == dialect.quote;
    }
  }
  return scratch;
}

/// Writes the index of each set bit. It writes eight at a time, wanted or not, which spares a mispredicted branch.
inline uint32_t* list_bits(uint64_t word, uint32_t base, uint32_t* out) {
  do {
    LAKEKIT_DETAIL_UNROLL(8)
    for (int i = 0; i < 8; ++i) {
      *out = base + static_cast<uint32_t>(lowest_set_bit(word | uint64_t{1} << 63));
      out += word != 0;
      word &= word - 1;
    }
  } while (word != 0);
  return out;
}

/// A special byte after an odd number of backslashes is a plain one.
LAKEKIT_INLINE uint32_t* Splitter::drop_escaped_marks(uint32_t* end) {
  return std::remove_if(marks_.as<uint32_t>(), end, [this](uint32_t mark) {
    uint32_t start = mark;
    while (start != 0 && text_[start - 1] == '\\') --start;
    return (mark - start) % 2 != 0;
  });
}

LAKEKIT_INLINE void Splitter::flag_backslashes() {
  for (Cell& cell : row()) {
    if (text_.substr(cell.begin, cell.size()).find('\\') != text_.npos) cell.size_and_flags |= Cell::escaped;
  }
}

LAKEKIT_INLINE Status Splitter::start(std::string_view text, const Dialect& dialect, bool last) {
  text_ = text;
  dialect_ = dialect;
  last_ = last;
  LAKEKIT_CHECK(bits_.reset(bytes_for_bits(text.size())));
  const auto quote = static_cast<uint8_t>(dialect.quote ? dialect.quote : '\n');
  const simd::ByteClass special = {{static_cast<uint8_t>(dialect.delimiter), '\n', '\r', quote}};
  simd::kernels().classify(as_bytes(text).data(), text.size(), special, bits_.data());
  const uint64_t count = count_bits(bits_.data(), text.size()) + 1;
  LAKEKIT_CHECK(marks_.reserve(count * sizeof(uint32_t)));
  LAKEKIT_CHECK(cells_.reserve(count * sizeof(Cell)));
  uint32_t* out = marks_.as<uint32_t>();
  for (uint32_t base = 0; base < text.size(); base += 64) {
    out = list_bits(bitmap_word(bits_.data(), text.size(), base / 64), base, out);
  }
  if (dialect.backslash) out = drop_escaped_marks(out);
  *out = static_cast<uint32_t>(text.size());
  mark_ = marks_.as<uint32_t>();
  position_ = 0;
  row_start_ = cell_count_ = 0;
  return {};
}

/// `mark` is a quote in the field that begins at `start`. If it closes, `mark` moves to the end of the field.
LAKEKIT_INLINE Splitter::Quoted Splitter::read_quoted(uint32_t start, const uint32_t*& mark, Cell& cell) {
  const char* text = text_.data();
  const uint32_t open = *mark;
  while (text[start] == ' ') ++start;
  if (start != open) return Quoted::literal;
  // Tab-separated files often quote nothing, so there a quote that makes no sense is only a character.
  const bool lenient = dialect_.delimiter == '\t';
  const char quote = dialect_.quote;
  uint32_t flags = Cell::quoted;
  const uint32_t* close = mark + 1;
  for (;; ++close) {
    if (*close == text_.size()) {
      fault_ = open;
      return !last_ ? Quoted::incomplete : lenient ? Quoted::literal : Quoted::unclosed;
    }
    if (text[*close] != quote) {
      spans_lines_ |= text[*close] != dialect_.delimiter;
      continue;
    }
    if (*close + 1 == text_.size() || text[*close + 1] != quote) break;
    flags |= Cell::escaped;
    ++close;
  }
  uint32_t after = *close + 1;
  while (after != close[1] && text[after] == ' ') ++after;
  if (after != close[1] || (after != text_.size() && text[after] == quote)) {
    fault_ = *close;
    return lenient ? Quoted::literal : Quoted::stray;
  }
  cell = {open + 1, (*close - open - 1) | flags};
  mark = close + 1;
  return Quoted::closed;
}

LAKEKIT_INLINE Splitter::Row Splitter::end_row(const uint32_t* mark, Cell* end) {
  if (*mark == text_.size()) {
    if (!last_) return Row::none;
    position_ = *mark;
  } else {
    // A CRLF that is cut in two reads as a row and a blank one.
    mark += text_[*mark] == '\r' && *mark + 1 != text_.size() && text_[*mark + 1] == '\n';
    position_ = *mark++ + 1;
  }
  mark_ = mark;
  cell_count_ = static_cast<size_t>(end - cells_.as<Cell>());
  if (dialect_.backslash) flag_backslashes();
  return Row::whole;
}

LAKEKIT_INLINE bool Splitter::skip_line() {
  const uint32_t* mark = mark_;
  while (*mark != text_.size() && text_[*mark] != '\n' && text_[*mark] != '\r') ++mark;
  return end_row(mark, cells_.as<Cell>() + row_start_) == Row::whole;
}

LAKEKIT_INLINE void Splitter::drop_rows(std::span<const size_t> rows, size_t width) {
  Cell* const cells = cells_.as<Cell>();
  size_t kept = 0;
  for (size_t first = 0; first < cell_count_; first += width) {
    if (!rows.empty() && rows[0] * width == first) {
      rows = rows.subspan(1);
    } else {
      std::memmove(cells + kept, cells + first, width * sizeof(Cell));
      kept += width;
    }
  }
  row_start_ = cell_count_ = kept;
}

LAKEKIT_INLINE Splitter::Row Splitter::next_row() {
  row_start_ = cell_count_;
  spans_lines_ = false;
  const auto size = static_cast<uint32_t>(text_.size());
  if (position_ == size) return Row::none;
  const char* text = text_.data();
  const char delimiter = dialect_.delimiter, quote = dialect_.quote;
  Cell* cell = cells_.as<Cell>() + cell_count_;
  uint32_t start = position_;
  for (const uint32_t* mark = mark_;; ++mark) {
    *cell = {start, *mark - start};
    char letter = *mark == size ? '\n' : text[*mark];
    if (letter == quote) {
      const uint32_t* moved = mark;
      const Quoted quoted = read_quoted(start, moved, *cell);
      if (quoted == Quoted::literal) continue;
      if (quoted == Quoted::incomplete) return Row::none;
      if (quoted != Quoted::closed) return quoted == Quoted::unclosed ? Row::unclosed_quote : Row::stray_quote;
      mark = moved;
      letter = *mark == size ? '\n' : text[*mark];
    }
    ++cell;
    if (letter != delimiter) return end_row(mark, cell);
    start = *mark + 1;
  }
}

LAKEKIT_INLINE bool Splitter::row_is_blank() {
  for (const Cell cell : row()) {
    if (cell.is_quoted()) return false;
    for (const char letter : text_.substr(cell.begin, cell.size())) {
      if (letter != ' ' && letter != '\t' && letter != '\x1a') return false;  // DOS ends a file with Ctrl-Z
    }
  }
  return true;
}

}  // namespace lakekit::detail::csv
