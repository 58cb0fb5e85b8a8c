// Cutting CSV text into the rows that count.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/input/csv/source.hpp"

namespace lakekit::detail::csv {

/// The text from `begin` to the end of the latest row, without its line end.
LAKEKIT_INLINE std::string_view Source::row_from(const char* begin) const {
  std::string_view row(begin, static_cast<size_t>(text_ + splitter_.position() - begin));
  if (row.ends_with('\n')) row.remove_suffix(1);
  if (row.ends_with('\r')) row.remove_suffix(1);
  return row;
}

LAKEKIT_INLINE Error Source::bad_quote(Splitter::Row fault) const {
  const char* at = text_ + splitter_.fault();
  const bool after_backslash = at != text_ && at[-1] == '\\' && !layout_.dialect.backslash;
  return fail(Errc::invalid_data, window_.place(at),
              fault == Splitter::Row::unclosed_quote ? ": a quote is never closed" : ": text follows a closing quote",
              after_backslash ? "; give --escape backslash if a backslash escapes it"
                              : "; double a quote inside a quoted field, or give --quote none if quotes are text");
}

LAKEKIT_INLINE Error Source::wrong_width(std::string_view row, size_t width) const {
  const Dialect& dialect = layout_.dialect;
  const auto has = [row](char first, char second) { return row.find(std::string{first, second}) != row.npos; };
  const char* remedy = "; --rejects FILE sets such rows aside";
  if (!dialect.backslash && (has('\\', dialect.delimiter) || has('\\', '"') || row.ends_with('\\'))) {
    remedy = "; give --escape backslash if a backslash escapes";
  } else if (width > columns_.size()) {
    const bool single_quotes = dialect.quote != '\'' && (has(dialect.delimiter, '\'') || row.starts_with('\''));
    remedy = single_quotes ? "; give --quote \"'\" if that is the quote"
                           : "; quote a value that holds the delimiter, or set such rows aside with --rejects FILE";
  } else if (dialect.quote != 0 && row.find(dialect.quote) != row.npos) {
    remedy = "; give --quote none if quotes are text";
  }
  return fail(Errc::invalid_data, window_.place(row.data()), ": ", width, width == 1 ? " field" : " fields", " in ",
              quote(trim(row)), ", but ", options_.header ? "the header" : "the first row", " has ", columns_.size(),
              layout_.trailing ? ", and rows end with a delimiter" : "", remedy);
}

/// Drops the field that a delimiter at the end of the latest row makes. False unless a field for each column is left.
LAKEKIT_INLINE bool Source::fit_width() {
  const std::span<Cell> row = splitter_.row();
  if (!layout_.trailing) return row.size() == columns_.size();
  const bool ends_open = !row.back().is_quoted() && trim({text_ + row.back().begin, row.back().size()}).empty();
  if (row.size() != columns_.size() + ends_open) return false;
  splitter_.shorten_row(columns_.size());
  return true;
}

/// Two stray quotes make one row of all the lines between them. The sign is that each line is a whole row by itself.
LAKEKIT_INLINE Status Source::check_line_ends(std::string_view row) {
  const char delimiter = layout_.dialect.delimiter;
  size_t lines = 0;
  for (std::string_view rest = row; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    const auto fields = static_cast<size_t>(std::count(line.begin(), line.end(), delimiter)) + 1;
    if (!line.empty() && fields != columns_.size() + layout_.trailing) return {};
    lines += !line.empty();
  }
  if (lines < 2) return {};
  const std::string doubt =
      concat(window_.place(row.data()), ": these ", lines, " lines are one row if quotes enclose ", "a value, and ",
             lines, " rows if they are text");
  // With commas and semicolons, quoting is the rule.
  if (delimiter != ',' && delimiter != ';') {
    return fail(Errc::invalid_data, doubt, "; say which with --quote '\"' or --quote none");
  }
  remark("quotes", doubt + "; they are read as one, unless you give --quote none");
  return {};
}

/// Splits the whole rows of `text`, sets `rows_` and `rejects_`, and returns their length.
LAKEKIT_INLINE Result<size_t> Source::split_rows(std::string_view text, bool last) {
  if (to_skip_ == 0 && after_return_ && text.starts_with('\n')) to_skip_ = 1;
  const size_t skipped = std::min(to_skip_, text.size());
  to_skip_ -= skipped;
  text_ = text.data() + skipped;
  LAKEKIT_CHECK(splitter_.start(text.substr(skipped), layout_.dialect, last));
  row_texts_.clear();
  rejects_.clear();
  const bool rejecting = rejects();
  for (rows_ = 0;;) {
    const char* begin = text_ + splitter_.position();
    const Splitter::Row found = splitter_.next_row();
    if (found == Splitter::Row::none) break;
    if (found != Splitter::Row::whole) {
      if (!rejecting) return bad_quote(found);
      if (!splitter_.skip_line()) break;
      rejects_.push_back({row_from(begin), bad_quote(found)});
      continue;
    }
    if (splitter_.row_is_blank()) {
      // An empty line is a row only where there is one column.
      if (converting_ && (columns_.size() == 1 || splitter_.row().size() > 1)) count_skipped(begin, "without a value");
      splitter_.drop_row();
      continue;
    }
    if (!fit_width()) {
      Error reason = wrong_width(row_from(begin), splitter_.row().size());
      if (!rejecting) return reason;
      rejects_.push_back({row_from(begin), std::move(reason)});
      splitter_.drop_row();
      continue;
    }
    if (splitter_.row_spans_lines() && !options_.quote) LAKEKIT_CHECK(check_line_ends(row_from(begin)));
    if (rejecting) row_texts_.push_back(row_from(begin));
    ++rows_;
    if (!layout_.spaced) continue;
    for (Cell& cell : splitter_.row()) {
      while (!cell.is_quoted() && cell.size() != 0 && text_[cell.begin] == ' ') {
        cell = {cell.begin + 1, cell.size_and_flags - 1};
      }
    }
  }
  const size_t used = skipped + splitter_.position();
  if (used != 0) after_return_ = text[used - 1] == '\r';
  return used;
}

}  // namespace lakekit::detail::csv
