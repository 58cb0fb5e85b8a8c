// Finding JSON records, and making batches of them.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/expr/column_default.hpp"
#include "lakekit/detail/input/jsonl/source.hpp"

namespace lakekit::detail::jsonl {

LAKEKIT_INLINE Source::Source(input::Window window, const InputOptions& options)
    : TextSource(std::move(window), options), root_(Shape::declared("", options.schema.value_or(Schema()).as_type())) {
  survey_.options = &options_;
  for (size_t index = 0; index < root_.children().size(); ++index) {
    root_.redefine(index, input::target_of(options_, root_.children()[index].name()));
  }
}

LAKEKIT_INLINE Source::Source(const Source& original)
    : TextSource(original), root_(original.root_), survey_(original.survey_), shown_(original.shown_) {
  survey_.options = &options_;
}

/// What may stand between records.
inline bool is_filler(char letter) {
  return letter == '\n' || letter == '\r' || letter == ' ' || letter == '\t' || letter == ',';
}

/// A value of any number of lines, or nothing if the text ends inside it.
LAKEKIT_INLINE Result<std::string_view> Source::take_value(std::string_view& text, bool last) {
  reader_.reset(text);
  const std::string_view value = reader_.skip();
  constexpr size_t longest_word = 12;  // a word or escape that is cut off looks like a fault at its start
  if (!reader_.failed()) {
    text.remove_prefix(value.size());
  } else if (last || text.size() - reader_.position() > longest_word) {
    return fail(Errc::invalid_data, window_.place(text.data() + reader_.position()), ": bad JSON: ", reader_.fault());
  }
  return value;
}

/// The next record, or nothing if there is no whole one.
LAKEKIT_INLINE Result<std::string_view> Source::take_record(std::string_view& text, bool last) {
  for (; !text.empty(); text.remove_prefix(1)) {
    const char letter = text[0];
    if (letter == '[' && array_ == Array::none && !one_per_line_) {
      array_ = Array::open;
    } else if (letter == ']' && array_ == Array::open) {
      array_ = Array::closed;
    } else if (!is_filler(letter)) {
      break;
    }
  }
  if (text.empty() && last && array_ == Array::open) {
    return fail(Errc::invalid_data, window_.place(text.data()), ": the array is never closed; is the file cut short?");
  }
  if (text.empty()) return std::string_view();
  if (!one_per_line_) return take_value(text, last);
  const size_t end = text.find('\n');
  if (end == text.npos && !last) return std::string_view();
  std::string_view line = trim(text.substr(0, end));
  text.remove_prefix(std::min(end, text.size()));
  if (line.ends_with(',')) line.remove_suffix(1);
  return line;
}

LAKEKIT_INLINE Result<bool> Source::read_layout(std::string_view text, bool last) {
  one_per_line_ = false;
  array_ = Array::none;
  const Result<std::string_view> taken = take_record(text, last);
  one_per_line_ = !taken && rejects() && array_ == Array::none;
  if (one_per_line_) return true;
  if (!taken) return taken.error();
  const std::string_view first = *taken;
  if (first.empty()) return last;
  const size_t next = text.find_first_not_of(" \t\r,");
  one_per_line_ = array_ == Array::none && first.find('\n') == first.npos && next != text.npos && text[next] == '\n';
  return true;
}

LAKEKIT_INLINE void Source::restart() {
  array_ = Array::none;
  builder_.reset();
  row_starts_ = {};
}

/// Puts `reader_` on a row of the record.
LAKEKIT_INLINE Status Source::start_row(std::string_view record, std::string_view row) {
  rewritten_ = row.data() != record.data();
  reader_.reset(row, rewritten_ ? 0 : Buffer::padding);
  if (reader_.peek() == json::Kind::object) return {};
  return fail(Errc::invalid_data, window_.place(record.data()), ": expected a JSON object, found ", quote(record));
}

LAKEKIT_INLINE Status Source::finish_row(std::string_view record) {
  if (!reader_.at_end()) reader_.expect("the end of the line");
  if (!reader_.failed()) return {};
  const size_t offset = rewritten_ ? 0 : reader_.position();
  const std::string place = window_.place(record.data() + offset);
  return fail(Errc::invalid_data, one_per_line_ ? concat(place, ", byte ", offset + 1) : place,
              ": bad JSON: ", reader_.fault());
}

LAKEKIT_INLINE Status Source::observe_record(std::string_view record) {
  const Result<std::string_view> first = row_of(record);
  if (!first) return first.error().at(window_.place(record.data()));
  for (std::string_view row = *first; !row.empty(); row = next_row()) {
    if (rejects()) {  // a malformed row must teach nothing
      LAKEKIT_CHECK(start_row(record, row));
      reader_.skip();
      LAKEKIT_CHECK(finish_row(record));
    }
    LAKEKIT_CHECK(start_row(record, row));
    root_.observe(reader_, survey_);
    LAKEKIT_CHECK(finish_row(record));
  }
  return {};
}

/// True for a fault of one record, and not of how the input is being read.
inline bool can_reject(const Status& outcome) {
  return !outcome && outcome.error().code() == Errc::invalid_data;
}

LAKEKIT_INLINE Result<size_t> Source::observe(std::string_view text, bool last) {
  for (std::string_view rest = text;;) {
    LAKEKIT_TRY(const std::string_view record, take_record(rest, last));
    if (record.empty()) return text.size() - rest.size();
    const Status observed = observe_record(record);
    if (!observed && !(rejects() && can_reject(observed))) return observed.error();
    if (survey_.found_doubt && doubt_line_ == 0) doubt_line_ = window_.line_of(record.data());
    if (survey_.too_wide) {
      return fail(Errc::invalid_data, window_.place(record.data()), ": more than ", input::max_columns,
                  " different keys; give a map or variant type with --type");
    }
  }
}

/// All that the rows have, and all that later rows may have without a new start. A generated column is left for the
/// table to compute, unless the rows have it.
LAKEKIT_INLINE void Source::choose_columns() {
  const std::vector<Shape>& children = root_.children();
  const std::span<const std::string_view> trailing = trailing_columns();
  shown_.clear();
  for (size_t index = 0; index < children.size(); ++index) {
    const bool generated = options_.schema && index < options_.schema->size() &&
                           (*options_.schema)[index].metadata.contains("delta.generationExpression");
    const bool trails = std::find(trailing.begin(), trailing.end(), children[index].name()) != trailing.end();
    if (!trails && (children[index].was_seen() || !generated)) shown_.push_back(index);
  }
  for (const std::string_view name : trailing) {
    shown_.push_back(static_cast<size_t>(root_.find(name) - children.data()));
  }
}

LAKEKIT_INLINE Result<bool> Source::plan() {
  for (const Field& field : options_.types.fields()) {
    if (root_.find(field.name)) continue;
    // An endless stream cannot start again for a key that comes late; any other input is searched for it.
    if (!options_.widen) root_.add(Shape::of(input::target_of(options_, field.name)));
    if (options_.widen && !surveyed_) return fail(Errc::invalid_data, "the first rows lack ", quote(field.name));
  }
  const bool resettled = settle();
  if (root_.children().empty()) return fail(Errc::invalid_data, window_.name(), " is empty");
  input::Conventions conventions = input::Conventions::of(options_);
  root_.teach(conventions);
  const Result<bool> changed = root_.plan(conventions, options_.widen);
  if (!changed) return changed.error().at(window_.name(), ", from line ", doubt_line_);
  plan_remarks_.clear();
  root_.list_remarks(conventions, plan_remarks_);
  for (std::string& said : plan_remarks_) said = concat(window_.name(), ", ", said);
  choose_columns();
  std::vector<Field> fields;
  for (const size_t index : shown_) fields.push_back(root_.type().fields()[index]);
  if (options_.partial) fields.push_back(input::unchanged_field());
  const bool gained = fields.size() != schema().size();
  batch_ = {.schema = std::move(fields)};
  builder_.reset();
  return *changed || gained || resettled;
}

LAKEKIT_INLINE bool Source::is_undecided(size_t column) const {
  return column < shown_.size() && root_.children()[shown_[column]].is_undecided();
}

LAKEKIT_INLINE bool Source::fits_double(size_t column) const {
  return column >= shown_.size() || root_.children()[shown_[column]].fits_double();
}

LAKEKIT_INLINE void Source::declare(size_t column, const Type& type) {
  root_.children()[shown_[column]].redeclare(type);
}

LAKEKIT_INLINE void Source::list_absent(ColumnBuilder& absent) const {
  const size_t before = absent.child(0).size();
  for (const size_t index : shown_) {
    if (!root_.had(root_.children()[index])) absent.child(0).append_bytes(root_.children()[index].name());
  }
  absent.child(0).size() == before ? absent.append_nulls() : absent.close_nested();
}

LAKEKIT_INLINE Status Source::finish_batch(ColumnBuilder& absent) {
  LAKEKIT_TRY(Column rows, builder_->finish());
  batch_.rows = rows.length;
  std::vector<bool> is_shown(rows.children.size());
  for (const size_t index : shown_) is_shown[index] = true;
  for (size_t index = 0; index < rows.children.size(); ++index) {
    const Column& column = rows.children[index];
    if (column.null_count == column.length || is_shown[index]) continue;
    may_widen_ = true;
    return fail(Errc::invalid_data, place_of(0), " or soon after: the first rows left out the generated column ",
                quote(root_.children()[index].name()), "; give it in all rows or in none");
  }
  for (const size_t index : shown_) batch_.columns.push_back(std::move(rows.children[index]));
  if (!options_.partial) return {};
  LAKEKIT_TRY(batch_.columns.emplace_back(), absent.finish());
  return {};
}

LAKEKIT_INLINE Status Source::append_row(std::string_view record, std::string_view row, ColumnBuilder& builder) {
  LAKEKIT_CHECK(start_row(record, row));
  Misfit misfit;
  if (!root_.append(reader_, builder, misfit) && !reader_.failed()) {
    may_widen_ = !misfit.settled;
    return fail(Errc::invalid_data, window_.place(record.data()), ", column ", quote(misfit.column), ": ",
                misfit.cause);
  }
  if (!misfit.remark.empty()) {
    remark(misfit.remark, concat(window_.place(record.data()), ", ", misfit.remark,
                                 ", and so may others be; a string would keep the text"));
  }
  return finish_row(record);
}

LAKEKIT_INLINE Status Source::convert_record(std::string_view record, ColumnBuilder& absent) {
  const Result<std::string_view> first = row_of(record);
  if (!first) return first.error().at(window_.place(record.data()));
  for (std::string_view row = *first; !row.empty(); row = next_row()) {
    if (trial_) LAKEKIT_CHECK(append_row(record, row, *trial_));
    LAKEKIT_CHECK(append_row(record, row, *builder_));
    row_starts_.push_back(record.data());
    if (options_.partial) list_absent(absent);
  }
  return {};
}

/// Short records with many columns between them are mostly nulls, which take room too.
LAKEKIT_INLINE size_t Source::most_rows() const {
  return std::min(default_batch_rows, (size_t{1} << 18) / (survey_.shapes + shown_.size()) + 1);
}

LAKEKIT_INLINE Result<size_t> Source::convert(std::string_view text, bool last) {
  if (rejects()) trial_.emplace(root_.type());
  if (!builder_) builder_.emplace(root_.type());
  for (size_t index = 0; options_.schema && index < options_.schema->size(); ++index) {
    const Field& field = (*options_.schema)[index];
    if (field.metadata.contains(column_default_key)) root_.children()[index].set_default(default_of(field));
  }
  ColumnBuilder absent(input::unchanged_field().type);
  batch_.columns.clear();
  row_starts_.clear();
  std::string_view rest = text;
  for (const size_t most = most_rows(); row_starts_.size() < most;) {
    LAKEKIT_TRY(const std::string_view record, take_record(rest, last));
    if (record.empty()) break;
    const Status converted = convert_record(record, absent);
    if (converted) continue;
    if (!rejects() || !can_reject(converted)) return converted.error();
    may_widen_ = false;
    trial_.emplace(root_.type());
    LAKEKIT_CHECK(options_.on_reject(record, converted.error()));
  }
  LAKEKIT_CHECK(finish_batch(absent));
  return text.size() - rest.size();
}

LAKEKIT_INLINE const char* Source::start_of(size_t row) const {
  return row < row_starts_.size() ? row_starts_[row] : nullptr;
}

LAKEKIT_INLINE size_t Source::foresee(std::string_view text) const {
  if (!one_per_line_) return 0;
  const auto pass_filler = [text](size_t at) {
    while (at < text.size() && is_filler(text[at])) ++at;
    return at;
  };
  if (input::count_byte(text, '\n') >= most_rows()) {
    size_t end = 0;
    for (size_t rows = most_rows(); rows != 0 && end != text.npos; --rows) end = text.find('\n', pass_filler(end));
    if (end != text.npos) return end;
  }
  return pass_filler(text.rfind('\n') + 1);
}

LAKEKIT_INLINE std::unique_ptr<input::TextSource> Source::twin() const {
  return std::make_unique<Source>(*this);
}

}  // namespace lakekit::detail::jsonl
