// The CSV source's bodies.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/input/csv/source.hpp"

namespace lakekit::detail::csv {

LAKEKIT_INLINE Result<bool> Source::read_layout(std::string_view, bool) {
  LAKEKIT_TRY(std::optional<FileLayout> layout, detect_layout(window_, options_));
  if (!layout) return false;
  layout_ = *std::move(layout);
  std::vector<Field> named;
  for (const std::string& name : layout_.names) {
    const std::string own = name.empty() ? concat("column", columns_.size() + 1) : name;
    input::Target target = input::target_of(options_, own);
    const bool wanted = target.evidence.stated || (options_.schema && options_.schema->find(target.name));
    Slot slot{std::move(target.name), name.empty() && !wanted, std::move(target.evidence)};
    if (slot.unnamed) slot.evidence.declared.reset();  // for all text: only its values show if it is a column
    named.push_back({slot.name});
    columns_.push_back(std::move(slot));
  }
  const Status distinct = check_names(named);
  if (!distinct) {
    return Error(Errc::invalid_data, distinct.error().message())
        .at(window_.place(window_.text().data() + layout_.data_start - 1));
  }
  if (const size_t lines = layout_.title_lines) {
    remark("title", concat(window_.name(), ": skipped ", lines, lines == 1 ? " line" : " lines",
                           " above the header, as a ", "title; --skip-lines says how many there are"));
  }
  return true;
}

LAKEKIT_INLINE void Source::restart() {
  to_skip_ = layout_.data_start;
  splitter_ = {};
  after_return_ = false;
  rows_ = 0;
}

LAKEKIT_INLINE void Source::forget() {
  for (Slot& slot : columns_) slot = {slot.name, slot.unnamed, slot.evidence.unobserved(), slot.reading};
}

LAKEKIT_INLINE Fields Source::fields_of(size_t slot) const {
  const Cell* first = splitter_.cells() + (rows_ == 0 ? 0 : slot);
  return {text_, first, columns_.size(), rows_, options_.nulls, layout_.dialect, &altered_};
}

LAKEKIT_INLINE bool Source::has_typed_field(size_t row) const {
  input::Evidence evidence;
  for (size_t slot = 0; slot < columns_.size() && evidence.typed() == 0; ++slot) {
    const Cell cell = fields_of(slot)[row];
    evidence.observe({text_ + cell.begin, cell.size()});
  }
  return evidence.typed() != 0;
}

LAKEKIT_INLINE void Source::observe_column(Slot& slot, const Fields& fields) {
  for (size_t row = 0; row < fields.rows && slot.evidence.is_open(); ++row) {
    if (fields.is_null(fields[row])) continue;
    const std::string_view text(text_ + fields[row].begin, fields[row].size());
    slot.evidence.observe(text);
    if (slot.doubt_line == 0 && !slot.evidence.doubtful().empty()) slot.doubt_line = window_.line_of(text.data());
    if (slot.text_line == 0 && slot.evidence.texts() != 0) {
      slot.text_line = window_.line_of(text.data());
      const std::string word = to_lower(trim(text));
      slot.text_says_total = word.starts_with("total") || word == "sum" || word == "grand total";
      const auto same_row = [&](const Slot& other) { return &other != &slot && other.text_line == slot.text_line; };
      const auto known = std::find_if(columns_.begin(), columns_.end(), same_row);
      slot.text_fills_row = known != columns_.end() ? known->text_fills_row : !has_typed_field(row);
    }
  }
}

LAKEKIT_INLINE Result<size_t> Source::observe(std::string_view text, bool last) {
  converting_ = false;
  LAKEKIT_TRY(const size_t used, split_rows(text, last));
  for (size_t slot = 0; slot < columns_.size(); ++slot) observe_column(columns_[slot], fields_of(slot));
  return used;
}

/// A row of units or totals, or a second header, would silently turn columns of numbers into text.
LAKEKIT_INLINE Status Source::check_stray_rows() const {
  const auto is_typed = [](const Slot& slot) { return slot.evidence.texts() < 2 && slot.evidence.typed() > 2; };
  const bool several_typed = std::count_if(columns_.begin(), columns_.end(), is_typed) > 1;
  for (const Slot& slot : columns_) {
    if (!is_typed(slot) || slot.evidence.declared ||
        !(slot.text_says_total || (slot.text_fills_row && several_typed))) {
      continue;
    }
    return fail(Errc::invalid_data, window_.name(), ", line ", slot.text_line, ": this looks like a row of ",
                slot.text_says_total ? "totals" : "units or names", ", the only text in column ", quote(slot.name),
                "; remove it, or give ", input::type_flag(slot.name, "string"), " if it is data");
  }
  return {};
}

LAKEKIT_INLINE Result<bool> Source::plan() {
  LAKEKIT_CHECK(check_stray_rows());
  input::Conventions conventions = input::Conventions::of(options_);
  conventions.point_is_usual = layout_.dialect.delimiter != ';';
  for (const Slot& slot : columns_) slot.evidence.teach(conventions);
  bool changed = false;
  std::vector<Field> fields;
  shown_.clear();
  plan_remarks_.clear();
  for (Slot& slot : columns_) {
    if (slot.unnamed && options_.all_text && !slot.evidence.is_empty()) slot.evidence.declared = TypeId::string;
    Result<input::Reading> reading = slot.evidence.resolve(conventions);
    if (!reading) return reading.error().at(window_.name(), ", line ", slot.doubt_line, ", column ", quote(slot.name));
    const bool shown = !slot.unnamed || !reading->undecided;
    if (shown && !options_.widen) reading->undecided = false;
    changed |= slot.reading != *reading;
    slot.reading = *reading;
    if (!shown) continue;
    if (const std::string said = slot.evidence.remark(*reading, conventions, slot.name); !said.empty()) {
      plan_remarks_.push_back(concat(window_.name(), ", column ", quote(slot.name), ": ", said));
    }
    fields.push_back({slot.name, reading->type});
    shown_.push_back(static_cast<size_t>(&slot - columns_.data()));
  }
  batch_ = {.schema = std::move(fields)};
  return changed;
}

LAKEKIT_INLINE Error Source::misfit(size_t slot, size_t row) {
  const Cell cell = fields_of(slot)[row];
  std::string scratch;
  bool settled;
  const std::string cause = explain_misfit(text_of(text_, cell, layout_.dialect, scratch), columns_[slot].reading,
                                           columns_[slot].name, settled);
  may_widen_ = !settled;
  return fail(Errc::invalid_data, window_.place(text_ + cell.begin), ", column ", quote(columns_[slot].name), ": ",
              cause);
}

LAKEKIT_INLINE void Source::remark_on_altered(size_t slot, size_t row) {
  const Cell cell = fields_of(slot)[row];
  const std::string column = concat("column ", quote(columns_[slot].name));
  remark(column, concat(window_.place(text_ + cell.begin), ", ", column, ": ",
                        explain_altered({text_ + cell.begin, cell.size()}, columns_[slot].reading),
                        ", and so may others be; a string would keep the text"));
}

/// Moves the rows that have a value that does not fit to `rejects_`.
LAKEKIT_INLINE Status Source::drop_misfits() {
  std::vector<bool> is_bad(rows_);
  std::vector<size_t> bad;
  Column unused;
  for (size_t slot = 0; slot < columns_.size(); ++slot) {
    for (size_t row = 0; row < rows_;) {
      Fields part = fields_of(slot);
      part.first += row * part.stride;
      part.rows = std::min<size_t>(rows_ - row, 256);
      LAKEKIT_TRY(const size_t read, read_column(part, columns_[slot].reading, unused));
      row += read;
      if (read == part.rows) continue;
      if (!is_bad[row]) {
        rejects_.push_back({row_texts_[row], misfit(slot, row)});
        bad.push_back(row);
      }
      is_bad[row++] = true;
    }
  }
  std::sort(bad.begin(), bad.end());
  splitter_.drop_rows(bad, columns_.size());
  rows_ -= bad.size();
  may_widen_ = false;
  return {};
}

LAKEKIT_INLINE Status Source::hand_over_rejects() {
  const auto is_earlier = [](const Reject& a, const Reject& b) { return a.row.data() < b.row.data(); };
  std::sort(rejects_.begin(), rejects_.end(), is_earlier);
  for (const Reject& reject : rejects_) LAKEKIT_CHECK(options_.on_reject(reject.row, reject.reason));
  return {};
}

LAKEKIT_INLINE Result<size_t> Source::convert(std::string_view text, bool last) {
  converting_ = true;
  LAKEKIT_TRY(const size_t used, split_rows(text, last));
  if (rejects()) {
    LAKEKIT_CHECK(drop_misfits());
    LAKEKIT_CHECK(hand_over_rejects());
  }
  batch_.columns.resize(shown_.size());
  batch_.rows = rows_;
  size_t bad_row = rows_, bad_slot = 0;
  Column hidden;
  for (size_t slot = 0, index = 0; slot < columns_.size(); ++slot) {
    Column& column = index < shown_.size() && shown_[index] == slot ? batch_.columns[index++] : hidden;
    altered_ = rows_;
    LAKEKIT_TRY(const size_t read, read_column(fields_of(slot), columns_[slot].reading, column));
    if (altered_ != rows_) remark_on_altered(slot, altered_);
    if (read < bad_row) {
      bad_row = read;
      bad_slot = slot;
    }
  }
  if (bad_row != rows_) return misfit(bad_slot, bad_row);
  return used;
}

LAKEKIT_INLINE const char* Source::start_of(size_t row) const {
  return row < rows_ ? text_ + fields_of(0)[row].begin : nullptr;
}

/// Up to the last line feed that has an even number of quotes before it.
LAKEKIT_INLINE size_t Source::foresee(std::string_view text) const {
  if (to_skip_ != 0 || after_return_) return 0;
  const auto quotes_in = [quote = layout_.dialect.quote](std::string_view part) {
    return quote == 0 ? 0 : input::count_byte(part, quote);
  };
  size_t end = text.rfind('\n') + 1;
  for (size_t quotes = quotes_in(text.substr(0, end)); quotes % 2 != 0;) {
    const size_t start = text.substr(0, end - 1).rfind('\n') + 1;
    quotes -= quotes_in(text.substr(start, end - start));
    end = start;
  }
  return end;
}

LAKEKIT_INLINE std::unique_ptr<input::TextSource> Source::twin() const {
  return std::make_unique<Source>(*this);
}

}  // namespace lakekit::detail::csv
