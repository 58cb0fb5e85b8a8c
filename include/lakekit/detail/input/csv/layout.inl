// The rules that find the delimiter and the header.
#pragma once

#include <algorithm>
#include <map>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/input/csv/layout.hpp"
#include "lakekit/detail/input/csv/splitter.hpp"
#include "lakekit/detail/input/text/source.hpp"

namespace lakekit::detail::csv {

/// One of the first rows that are not blank.
struct SampleRow {
  size_t begin = 0;
  size_t end = 0;
  std::vector<std::string> fields = {};
  bool after_blank = false;
  bool spaced = false;
  bool ends_open = false;  ///< With a delimiter.

  size_t filled() const { return fields.size() - static_cast<size_t>(std::count(fields.begin(), fields.end(), "")); }
};

/// The first rows, as one delimiter splits them.
struct Sample {
  char delimiter = ',';
  std::vector<SampleRow> rows = {};
  size_t width = 1;  ///< The commonest number of fields above one, if there is one.
  size_t votes = 0;  ///< The rows of that width.
  bool broken = false;
  bool trailing = false;  ///< As in `FileLayout`. The empty fields that it makes are dropped.

  bool splits_first() const { return !rows.empty() && rows[0].fields.size() > 1; }
  bool is_plausible() const { return splits_first() || (votes > 1 && 3 * votes >= rows.size()); }
};

inline Dialect dialect_of(char delimiter, const InputOptions& options) {
  return {delimiter, options.quote.value_or('"'), options.backslash_escapes};
}

inline SampleRow copy_row(std::string_view text, std::span<const Cell> cells, const Dialect& dialect) {
  SampleRow row{.spaced = cells.size() > 1};
  std::string scratch;
  for (const Cell& cell : cells.first(std::min(cells.size(), input::max_columns + 1))) {
    row.fields.emplace_back(input::trim_spaces(text_of(text.data(), cell, dialect, scratch)));
    if (&cell == cells.data() || cell.size() == 0) continue;
    row.spaced &= text[cell.is_quoted() ? cell.begin - 2 : cell.begin] == ' ';
  }
  row.ends_open = cells.size() > 1 && !cells.back().is_quoted() && row.fields.back().empty();
  return row;
}

/// Rows that all have one field more than the header or the schema, and an empty one, end with the delimiter.
inline void drop_trailing_fields(Sample& sample, const InputOptions& options) {
  std::vector<SampleRow>& rows = sample.rows;
  const auto is_wide = [&](const SampleRow& row) { return row.fields.size() == sample.width; };
  const auto first = std::find_if(rows.begin(), rows.end(), is_wide);
  const auto is_closed = [&](const SampleRow& row) { return is_wide(row) && !row.ends_open; };
  if (first == rows.end() || std::any_of(first, rows.end(), is_closed)) return;
  const size_t named = !options.header                                ? (options.schema ? options.schema->size() : 0)
                       : first != rows.begin() && !first->after_blank ? first[-1].filled()
                                                                      : 0;
  if (named + 1 != sample.width || (options.header && first[-1].fields.size() != named)) return;
  for (auto row = first; row != rows.end(); ++row) {
    if (is_wide(*row)) row->fields.pop_back();
  }
  sample.trailing = true;
  sample.votes += options.header;
  sample.width = named;
}

inline Result<Sample> take_sample(std::string_view text, char delimiter, bool last, const InputOptions& options) {
  constexpr size_t most_rows = 60;
  Sample sample{.delimiter = delimiter};
  Splitter splitter;
  const Dialect dialect = dialect_of(delimiter, options);
  LAKEKIT_CHECK(splitter.start(text, dialect, last));
  std::map<size_t, size_t> widths;
  for (bool after_blank = false; sample.rows.size() < most_rows; splitter.drop_row()) {
    const size_t begin = splitter.position();
    const Splitter::Row found = splitter.next_row();
    sample.broken = found > Splitter::Row::none;
    if (found != Splitter::Row::whole) break;
    const bool blank = splitter.row_is_blank();
    if (!blank) {
      SampleRow& row = sample.rows.emplace_back(copy_row(text, splitter.row(), dialect));
      row.begin = begin;
      row.end = splitter.position();
      row.after_blank = after_blank;
      if (row.fields.size() > 1 && ++widths[row.fields.size()] >= sample.votes) {
        sample.width = row.fields.size();
        sample.votes = widths[sample.width];
      }
    }
    after_blank = blank;
  }
  drop_trailing_fields(sample, options);
  return sample;
}

/// A delimiter that splits most rows alike wins. On a tie the earlier does, since commas are also in numbers and prose.
inline Result<Sample> best_sample(std::string_view text, std::string_view delimiters, bool last,
                                  const InputOptions& options) {
  std::optional<Sample> best;
  size_t best_score = 0;
  for (const char delimiter : delimiters) {
    if (delimiter == options.quote) continue;
    LAKEKIT_TRY(Sample sample, take_sample(text, delimiter, last, options));
    const size_t score = sample.is_plausible() ? 4 * sample.votes + 2 * sample.splits_first() + !sample.broken : 0;
    if (score > best_score || (best_score == 0 && delimiter == ',') || !best) {
      best = std::move(sample);
      best_score = score;
    }
  }
  return *std::move(best);
}

inline bool is_typed(std::string_view field) {
  input::Evidence evidence;
  evidence.observe(field);
  return evidence.typed() != 0 && field.find_first_of("0123456789") != field.npos;
}

/// A year or a date, which may head a column, as in a pivot table.
inline bool is_period(std::string_view field) {
  int64_t year;
  DateTime day;
  return (parse_integer(field, year) && year >= 1900 && year <= 2100) ||
         (input::read_moment(field, DateOrder::day_first, false, day) && !day.has_time) ||
         (input::read_moment(field, DateOrder::month_first, false, day) && !day.has_time);
}

/// A number or date, unless it is a period to the right of a label.
inline bool looks_like_data(const SampleRow& row) {
  for (const std::string& field : row.fields) {
    if (is_typed(field) && (!is_period(field) || &field == row.fields.data())) return true;
  }
  return false;
}

/// True if a field of row `index` stands above a column of numbers or dates, and is no such value itself.
inline bool heads_typed_column(const Sample& sample, size_t index) {
  for (size_t column = 0; column < sample.width; ++column) {
    const std::string& name = sample.rows[index].fields[column];
    input::Evidence below;
    bool all_periods = true;
    for (const SampleRow& row : std::span(sample.rows).subspan(index + 1)) {
      if (row.fields.size() != sample.width) continue;
      below.observe(row.fields[column]);
      all_periods &= !is_typed(row.fields[column]) || is_period(row.fields[column]);
    }
    const bool differs =
        !input::is_null_word(name) && (is_typed(name) ? !all_periods : name != "true" && name != "false");
    if (differs && below.typed() != 0 && 4 * below.texts() < below.typed()) return true;
  }
  return false;
}

/// Longer than the name of a column tends to be.
inline bool reads_like_title(const SampleRow& row) {
  const std::string& text = row.fields[0];
  return text.starts_with('#') || std::count(text.begin(), text.end(), ' ') > 1;
}

inline size_t known_names(const SampleRow& row, const InputOptions& options) {
  if (!options.schema) return 0;
  const auto known = [&](const std::string& name) {
    return input::match_field(options.schema->as_type(), name).has_value();
  };
  return static_cast<size_t>(std::count_if(row.fields.begin(), row.fields.end(), known));
}

struct Header {
  size_t index = 0;
  bool in_doubt = false;  ///< The first row is as likely to be the header.
};

/// The first row that fills most columns, if those above it are clearly not part of the table; else the first row.
inline Header find_header(const Sample& sample, const InputOptions& options) {
  if (!options.header || options.skip_lines) return {};
  const std::vector<SampleRow>& rows = sample.rows;
  size_t most_filled = 0;
  for (const SampleRow& row : rows) {
    most_filled = std::max(most_filled, row.fields.size() == sample.width ? row.filled() : 0);
  }
  bool only_titles = true;
  for (size_t index = 0; index < rows.size(); ++index) {
    const SampleRow& row = rows[index];
    const bool comment = row.fields[0].starts_with('#') && row.fields.size() != sample.width;
    const bool full = row.fields.size() == sample.width && 2 * row.filled() > most_filled;
    if (!full) {
      only_titles &= comment || (row.filled() == 1 && !row.fields[0].empty());
      continue;
    }
    if (index == 0 || looks_like_data(row)) break;
    if (options.schema) return {known_names(row, options) > known_names(rows[0], options) ? index : 0};
    if (row.after_blank || (heads_typed_column(sample, index) && !rows[0].fields[0].empty())) return {index};
    // `name` above `Smith, J` is more likely one column that lacks its quotes than a title above a header.
    const bool may_be_value = index == 1 && row.spaced && !rows[0].fields[0].starts_with('#');
    if (!only_titles || may_be_value) break;
    return {index, !reads_like_title(rows[0])};
  }
  return {};
}

inline Error title_or_header(const input::Window& window, std::string_view text, const Sample& sample, size_t header) {
  const SampleRow& first = sample.rows[0];
  const std::string as_header = first.fields.size() > 1   ? "--skip-lines 0"
                                : sample.delimiter == ',' ? "--delimiter tab"
                                                          : "--delimiter ,";
  return fail(Errc::invalid_data, window.place(text.data() + first.begin), ": ", quote(first.fields[0]),
              " may be a title or the header; give --skip-lines ",
              window.line_of(text.data() + sample.rows[header].begin) - 1, " if it is a title, or ", as_header,
              " if it is the header");
}

/// Text that is said to be tab-separated, yet has no tabs to speak of, is one column or has another delimiter. In one
/// column commas are not quoted, so only the header can tell: `name` above `Smith, J` does not split, and `a,b` does.
inline Result<Sample> tabbed_sample(const input::Window& window, std::string_view text, const InputOptions& options) {
  LAKEKIT_TRY(Sample tabbed, take_sample(text, '\t', window.at_end(), options));
  if (tabbed.is_plausible()) return tabbed;
  LAKEKIT_TRY(Sample other, best_sample(text, ";,|", window.at_end(), options));
  if (!other.is_plausible()) return tabbed;
  if (!options.header && options.schema) return options.schema->size() == 1 ? tabbed : other;
  if (!tabbed.rows.empty() && known_names(tabbed.rows[0], options) != 0) return tabbed;
  const size_t header = find_header(other, options).index;
  const SampleRow& row = other.rows[header];
  if (row.fields.size() == 1) return tabbed;
  if (options.header && (header == 0 || row.after_blank || known_names(row, options) != 0)) return other;
  if (row.spaced) return tabbed;
  return fail(Errc::invalid_data, window.place(text.data() + row.begin),
              ": there are no tabs, so this is one column or is separated by '", other.delimiter,
              "'; say which with --delimiter tab or --delimiter '", other.delimiter, "'");
}

/// The length of `count` lines, or null if they are not all there.
inline std::optional<size_t> length_of_lines(std::string_view text, size_t count) {
  size_t at = 0;
  for (; count != 0; --count) {
    at = text.find_first_of("\r\n", at);
    if (at == text.npos) return std::nullopt;
    at += text.substr(at, 2) == "\r\n" ? 2 : 1;
  }
  return at;
}

inline Status check_header(const input::Window& window, const char* at, const SampleRow& row,
                           const InputOptions& options) {
  if (row.fields.size() > input::max_columns) {
    return fail(Errc::invalid_data, window.place(at), ": more than ", input::max_columns, " columns");
  }
  if (options.header && !options.skip_lines && looks_like_data(row) && known_names(row, options) == 0) {
    return fail(Errc::invalid_data, window.place(at), ": this looks like data, and not like column names; give ",
                "--no-header if it is data, or --skip-lines ", window.line_of(at) - 1, " if it is the header");
  }
  if (!options.header && options.schema && options.schema->size() != row.fields.size()) {
    return fail(Errc::invalid_data, window.place(at), ": ", row.fields.size(), " fields, but the schema has ",
                options.schema->size(), " columns; without a header they must be as many");
  }
  return {};
}

inline FileLayout layout_from(const Sample& sample, const SampleRow& row, size_t skipped, const InputOptions& options) {
  FileLayout layout{dialect_of(sample.delimiter, options), row.spaced, skipped + (options.header ? row.end : row.begin),
                    row.fields, sample.trailing};
  // Only the header ends with a delimiter.
  const auto is_shorter = [&](const SampleRow& other) {
    return other.begin <= row.begin || other.fields.size() + 1 == row.fields.size();
  };
  if (options.header && row.ends_open && &row != &sample.rows.back() &&
      std::all_of(sample.rows.begin(), sample.rows.end(), is_shorter)) {
    layout.names.pop_back();
  }
  for (size_t index = 0; !options.header && index < layout.names.size(); ++index) {
    layout.names[index] = options.schema ? (*options.schema)[index].name : concat("column", index + 1);
  }
  return layout;
}

inline bool can_delimit(char letter, const InputOptions& options) {
  const bool is_taken = letter == '"' || letter == options.quote || (letter == '\\' && options.backslash_escapes);
  return !is_taken && letter != '\0' && letter != '\r' && letter != '\n' && (letter & 0x80) == 0;
}

LAKEKIT_INLINE Result<std::optional<FileLayout>> detect_layout(const input::Window& window,
                                                               const InputOptions& options) {
  std::string_view text = window.text();
  const bool last = window.at_end();
  // Excel takes the delimiter from a first line such as `sep=;`.
  const bool hinted = text.starts_with("sep=") && text.find_first_of("\r\n", 5) == 5 && can_delimit(text[4], options);
  const char given = options.delimiter ? options.delimiter : hinted ? text[4] : '\0';
  const std::optional<size_t> skipped = length_of_lines(text, options.skip_lines.value_or(hinted));
  text.remove_prefix(skipped.value_or(text.size()));
  LAKEKIT_TRY(const Sample sample, given                                ? take_sample(text, given, last, options)
                                   : options.format == InputFormat::tsv ? tabbed_sample(window, text, options)
                                                                        : best_sample(text, "\t;,|", last, options));
  if (sample.rows.empty() && sample.broken) {
    return fail(Errc::invalid_data, window.place(text.data()),
                ": a quote in the first row is not closed, or text follows it; --quote none reads quotes as text");
  }
  if (sample.rows.empty() && last) return fail(Errc::invalid_data, window.name(), " is empty");
  const auto [header, in_doubt] = find_header(sample, options);
  if (!last && !sample.broken && sample.rows.size() <= header + options.header) return std::nullopt;
  const SampleRow& row = sample.rows[header];
  if (in_doubt) return title_or_header(window, text, sample, header);
  LAKEKIT_CHECK(check_header(window, text.data() + row.begin, row, options));
  FileLayout layout = layout_from(sample, row, *skipped, options);
  if (header != 0) layout.title_lines = static_cast<size_t>(window.line_of(text.data() + row.begin) - 1);
  return layout;
}

}  // namespace lakekit::detail::csv
