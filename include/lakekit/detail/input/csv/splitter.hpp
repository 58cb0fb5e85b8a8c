// Splitting CSV text into rows and fields.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "lakekit/api/core/buffer.hpp"

namespace lakekit::detail::csv {

/// How fields are set apart.
struct Dialect {
  char delimiter = ',';
  char quote = '"';  ///< 0: none.
  bool backslash = false;
};

/// Where a field lies in the text, without its quotes.
struct Cell {
  static constexpr uint32_t quoted = 1u << 31;
  static constexpr uint32_t escaped = 1u << 30;  ///< It holds doubled quotes, or a backslash that escapes.

  uint32_t begin;
  uint32_t size_and_flags;

  uint32_t size() const { return size_and_flags & (escaped - 1); }
  bool is_quoted() const { return size_and_flags >= quoted; }
};

/// The content of a field. `scratch` may hold it.
std::string_view text_of(const char* text, Cell cell, const Dialect& dialect, std::string& scratch);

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
  Status start(std::string_view text, const Dialect& dialect, bool last);
  /// Reads a row, whose cells follow those of the rows before it.
  Row next_row();
  /// The cells of all rows that were kept.
  const Cell* cells() const { return cells_.as<Cell>(); }
  /// The cells of the latest row.
  std::span<Cell> row() { return {cells_.as<Cell>() + row_start_, cell_count_ - row_start_}; }
  void drop_row() { cell_count_ = row_start_; }
  /// Keeps the first `count` cells of the latest row.
  void shorten_row(size_t count) { cell_count_ = row_start_ + count; }
  /// After a fault, passes over the rest of the line that the row starts on. False if its end is yet to come.
  bool skip_line();
  /// Drops the cells of `rows`, which ascend. Every row has `width` cells.
  void drop_rows(std::span<const size_t> rows, size_t width);
  /// True if the latest row may have a line end inside quotes.
  bool row_spans_lines() const { return spans_lines_; }
  /// True if the latest row holds only white space and delimiters.
  bool row_is_blank();

  /// The length of the rows read so far.
  size_t position() const { return position_; }
  size_t fault() const { return fault_; }

 private:
  enum class Quoted : uint8_t { literal, closed, incomplete, unclosed, stray };

  Quoted read_quoted(uint32_t start, const uint32_t*& mark, Cell& cell);
  Row end_row(const uint32_t* mark, Cell* end);
  uint32_t* drop_escaped_marks(uint32_t* end);
  void flag_backslashes();

  std::string_view text_;
  Dialect dialect_;
  bool last_ = false;
  bool spans_lines_ = false;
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
