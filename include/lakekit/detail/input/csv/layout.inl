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

  size_t filled() const { return fields.size() - static_cast<size_t>(std::count(fields.begin(), fields.end(), "")); }
};

/// The first rows, as one delimiter splits them.
struct Sample {
  char delimiter = ',';
  std::vector<SampleRow> rows = {};
  size_t width = 1;  ///< The commonest number of fields above one, if there is one.
  size_t votes = 0;  ///< The rows of that width.
  bool broken = false;

  bool splits_first() const { return !rows.empty() && rows[0].fields.size() > 1; }
  bool is_plausible() const { return splits_first() || (votes > 1 && 3 * votes >= rows.size()); }
};

inline SampleRow copy_row(std::string_view text, std::span<const Cell> cells) {
  SampleRow row{.spaced = cells.size() > 1};
  std::string scratch;
  for (const Cell& cell : cells.first(std::min(cells.size(), input::max_columns + 1))) {
    row.fields.emplace_back(input::trim_spaces(text_of(text.data(), cell, scratch)));
    if (&cell == cells.data() || cell.size() == 0) continue;
    row.spaced &= text[cell.is_quoted() ? cell.begin - 2 : cell.begin] == ' ';
  }
  return row;
}

inline Result<Sample> take_sample(std::string_view text, char delimiter, bool last) {
  constexpr size_t most_rows = 60;
  Sample sample{.delimiter = delimiter};
  Splitter splitter;
  LAKEKIT_CHECK(splitter.start(text, delimiter, last));
  std::map<size_t, size_t> widths;
  for (bool after_blank = false; sample.rows.size() < most_rows; splitter.drop_row()) {
    const size_t begin = splitter.position();
    const Splitter::Row found = splitter.next_row();
    sample.broken = found > Splitter::Row::none;
    if (found != Splitter::Row::whole) break;
    const bool blank = splitter.row_is_blank();
    if (!blank) {
      SampleRow& row = sample.rows.emplace_back(copy_row(text, splitter.row()));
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
  return sample;
}

/// A delimiter that splits most rows alike wins. On a tie the earlier does, since commas are also in numbers and prose.
inline Result<Sample> best_sample(std::string_view text, std::string_view delimiters, bool last) {
  std::optional<Sample> best;
  size_t best_score = 0;
  for (const char delimiter : delimiters) {
    LAKEKIT_TRY(Sample sample, take_sample(text, delimiter, last));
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

inline bool has_typed(const SampleRow& row) {
  return std::any_of(row.fields.begin(), row.fields.end(), is_typed);
}

/// A number or date, unless it is a year or date to the right of a label, as in a pivot table.
inline bool looks_like_data(const SampleRow& row) {
  for (const std::string& field : row.fields) {
    int64_t year;
    DateTime day;
    const bool period = (parse_integer(field, year) && year >= 1900 && year <= 2100) ||
                        (input::read_moment(field, DateOrder::day_first, false, day) && !day.has_time) ||
                        (input::read_moment(field, DateOrder::month_first, false, day) && !day.has_time);
    if (is_typed(field) && (!period || &field == row.fields.data())) return true;
  }
  return false;
}

inline size_t known_names(const SampleRow& row, const InputOptions& options) {
  if (!options.schema) return 0;
  const auto known = [&](const std::string& name) {
    return input::match_field(options.schema->fields(), name).has_value();
  };
  return static_cast<size_t>(std::count_if(row.fields.begin(), row.fields.end(), known));
}

/// The first row that fills most columns, if those above it are clearly not part of the table; else the first row.
inline size_t find_header(const Sample& sample, const InputOptions& options) {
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
    if (options.schema) return known_names(row, options) > known_names(rows[0], options) ? index : 0;
    const bool heads_data = index + 1 < rows.size() && has_typed(rows[index + 1]);
    // `name` above `Smith, J` is more likely one column that lacks its quotes than a title above a header.
    const bool may_be_value = index == 1 && row.spaced && !heads_data && !rows[0].fields[0].starts_with('#');
    return (only_titles && !may_be_value) || row.after_blank || (heads_data && !rows[0].fields[0].empty()) ? index : 0;
  }
  return 0;
}

/// Text that is said to be tab-separated, yet has no tabs to speak of, is one column or has another delimiter. In one
/// column commas are not quoted, so only the header can tell: `name` above `Smith, J` does not split, and `a,b` does.
inline Result<Sample> tabbed_sample(const input::Window& window, std::string_view text, const InputOptions& options) {
  LAKEKIT_TRY(Sample tabbed, take_sample(text, '\t', window.at_end()));
  if (tabbed.is_plausible()) return tabbed;
  LAKEKIT_TRY(Sample other, best_sample(text, ";,|", window.at_end()));
  if (!other.is_plausible()) return tabbed;
  if (!options.header && options.schema) return options.schema->size() == 1 ? tabbed : other;
  if (!tabbed.rows.empty() && known_names(tabbed.rows[0], options) != 0) return tabbed;
  const size_t header = options.header && !options.skip_lines ? find_header(other, options) : 0;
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
  FileLayout layout{sample.delimiter, row.spaced, skipped + (options.header ? row.end : row.begin), row.fields};
  for (size_t index = 0; !options.header && index < layout.names.size(); ++index) {
    layout.names[index] = options.schema ? (*options.schema)[index].name : concat("column", index + 1);
  }
  return layout;
}

LAKEKIT_INLINE Result<std::optional<FileLayout>> detect_layout(const input::Window& window,
                                                               const InputOptions& options) {
  std::string_view text = window.text();
  const bool last = window.at_end();
  // Excel takes the delimiter from a first line such as `sep=;`.
  const bool hinted = text.starts_with("sep=") && text.find_first_of("\r\n", 5) == 5 && text[4] != '"';
  const char given = options.delimiter ? options.delimiter : hinted ? text[4] : '\0';
  const std::optional<size_t> skipped = length_of_lines(text, options.skip_lines.value_or(hinted));
  text.remove_prefix(skipped.value_or(text.size()));
  LAKEKIT_TRY(const Sample sample, given                                ? take_sample(text, given, last)
                                   : options.format == InputFormat::tsv ? tabbed_sample(window, text, options)
                                                                        : best_sample(text, "\t;,|", last));
  if (sample.rows.empty() && sample.broken) {
    return fail(Errc::invalid_data, window.place(text.data()),
                ": a quote in the first row is not closed, or text follows it");
  }
  if (sample.rows.empty() && last) return fail(Errc::invalid_data, window.name(), " is empty");
  const size_t header = options.header && !options.skip_lines ? find_header(sample, options) : 0;
  if (!last && !sample.broken && sample.rows.size() <= header + options.header) return std::nullopt;
  const SampleRow& row = sample.rows[header];
  LAKEKIT_CHECK(check_header(window, text.data() + row.begin, row, options));
  return layout_from(sample, row, *skipped, options);
}

}  // namespace lakekit::detail::csv
