// Splitting CSV text into rows and fields.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "lakekit/api/core/buffer.hpp"

namespace lakekit::detail::csv {

/// Where a field lies in the text, without its quotes.
struct Cell {
  static constexpr uint32_t quoted = 1u << 31;
  static constexpr uint32_t escaped = 1u << 30;  ///< It holds doubled quotes.

  uint32_t begin;
  uint32_t size_and_flags;

  uint32_t size() const { return size_and_flags & (escaped - 1); }
  bool is_quoted() const { return size_and_flags >= quoted; }
};

/// The content of a field. `scratch` may hold it.
std::string_view text_of(const char* text, Cell cell, std::string& scratch);

/// Finds the special bytes of some text with one vector pass, and then hands out rows.
/// A quote counts only at the start of a field, after any spaces. Lines end in LF, CRLF or CR.
class Splitter {
 public:
  enum class Row : uint8_t {
    whole,
    none,            ///< No more, or only the start of one.
    unclosed_quote,  ///< At `fault`.
    stray_quote,     ///< Text follows the closing quote at `fault`.
  };

  /// `text` is under 1 GiB, and the end of the input if `last`.
  Status start(std::string_view text, char delimiter, bool last);
  /// Reads a row, whose cells follow those of the rows before it.
  Row next_row();
  /// The cells of all rows that were kept.
  const Cell* cells() const { return cells_.as<Cell>(); }
  /// The cells of the latest row.
  std::span<Cell> row() { return {cells_.as<Cell>() + row_start_, cell_count_ - row_start_}; }
  void drop_row() { cell_count_ = row_start_; }
  /// True if the latest row holds only white space and delimiters.
  bool row_is_blank();

  /// The length of the rows read so far.
  size_t position() const { return position_; }
  size_t fault() const { return fault_; }

 private:
  enum class Quoted : uint8_t { literal, closed, incomplete, unclosed, stray };

  Quoted read_quoted(uint32_t start, const uint32_t*& mark, Cell& cell);
  Row end_row(const uint32_t* mark, Cell* end);

  std::string_view text_;
  char delimiter_ = ',';
  bool last_ = false;
  Buffer bits_;
  Buffer marks_;  // the offsets of delimiters, line ends and quotes, then the text's length
  Buffer cells_;
  const uint32_t* mark_ = nullptr;
  uint32_t position_ = 0;
  uint32_t fault_ = 0;
  size_t row_start_ = 0;
  size_t cell_count_ = 0;
};

}  // namespace lakekit::detail::csv
