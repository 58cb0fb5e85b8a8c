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
    Slot slot{.name = name.empty() ? concat("column", columns_.size() + 1) : name, .unnamed = name.empty()};
    if (const auto index = options_.schema ? input::match_field(options_.schema->fields(), slot.name) : std::nullopt) {
      const Field& field = (*options_.schema)[*index];
      slot = {.name = field.name};
      slot.evidence.declared = field.type;
    }
    named.push_back({slot.name});
    columns_.push_back(std::move(slot));
  }
  const Status distinct = check_names(named);
  if (!distinct) {
    return Error(Errc::invalid_data, distinct.error().message())
        .at(window_.place(window_.text().data() + layout_.data_start - 1));
  }
  return true;
}

LAKEKIT_INLINE void Source::restart() {
  to_skip_ = layout_.data_start;
  splitter_ = {};
  rows_ = 0;
}

LAKEKIT_INLINE void Source::forget() {
  for (Slot& slot : columns_) {
    input::Evidence fresh;
    fresh.declared = slot.evidence.declared;
    slot = {slot.name, slot.unnamed, fresh, slot.reading};
  }
}

LAKEKIT_INLINE Error Source::wrong_width(const char* row, size_t width) const {
  const std::string_view line(row, static_cast<size_t>(text_ + splitter_.position() - row));
  const char* remedy = width > columns_.size() ? "; quote a value that holds the delimiter" : "";
  return fail(Errc::invalid_data, window_.place(row), ": ", width, width == 1 ? " field" : " fields", " in ",
              quote(trim(line)), ", but ", options_.header ? "the header" : "the first row", " has ", columns_.size(),
              remedy);
}

/// Splits the whole rows of `text`, sets `rows_`, and returns their length.
LAKEKIT_INLINE Result<size_t> Source::split_rows(std::string_view text, bool last) {
  const size_t skipped = std::min(to_skip_, text.size());
  to_skip_ -= skipped;
  text.remove_prefix(skipped);
  text_ = text.data();
  LAKEKIT_CHECK(splitter_.start(text, layout_.delimiter, last));
  for (rows_ = 0;;) {
    const char* begin = text_ + splitter_.position();
    const Splitter::Row found = splitter_.next_row();
    if (found == Splitter::Row::none) return skipped + splitter_.position();
    if (found != Splitter::Row::whole) {
      return fail(
          Errc::invalid_data, window_.place(text_ + splitter_.fault()),
          found == Splitter::Row::unclosed_quote ? ": a quote is never closed" : ": text follows a closing quote",
          "; write a quote inside a quoted field as \"\"");
    }
    if (splitter_.row_is_blank()) {
      splitter_.drop_row();
      continue;
    }
    const std::span<Cell> row = splitter_.row();
    if (row.size() != columns_.size()) return wrong_width(begin, row.size());
    ++rows_;
    if (!layout_.spaced) continue;
    for (Cell& cell : row) {
      while (!cell.is_quoted() && cell.size() != 0 && text_[cell.begin] == ' ') {
        cell = {cell.begin + 1, cell.size() - 1};
      }
    }
  }
}

LAKEKIT_INLINE Fields Source::fields_of(size_t slot) const {
  return {text_, splitter_.cells() + (rows_ == 0 ? 0 : slot), columns_.size(), rows_, options_.nulls};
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
                "; remove it, or give the types with --schema");
  }
  return {};
}

LAKEKIT_INLINE Result<bool> Source::plan() {
  LAKEKIT_CHECK(check_stray_rows());
  input::Conventions conventions = input::Conventions::of(options_);
  conventions.point_is_usual = layout_.delimiter != ';';
  for (const Slot& slot : columns_) slot.evidence.teach(conventions);
  bool changed = false;
  std::vector<Field> fields;
  shown_.clear();
  for (Slot& slot : columns_) {
    Result<input::Reading> reading = slot.evidence.resolve(conventions);
    if (!reading) return reading.error().at(window_.name(), ", line ", slot.doubt_line, ", column ", quote(slot.name));
    const bool shown = !slot.unnamed || !reading->undecided;
    if (shown && !options_.widen) reading->undecided = false;
    changed |= slot.reading != *reading;
    slot.reading = *reading;
    if (!shown) continue;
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
  const std::string cause = explain_misfit(text_of(text_, cell, scratch), columns_[slot].reading, settled);
  may_widen_ = !settled;
  return fail(Errc::invalid_data, window_.place(text_ + cell.begin), ", column ", quote(columns_[slot].name), ": ",
              cause);
}

LAKEKIT_INLINE Result<size_t> Source::convert(std::string_view text, bool last) {
  LAKEKIT_TRY(const size_t used, split_rows(text, last));
  batch_.columns.resize(shown_.size());
  batch_.rows = rows_;
  size_t bad_row = rows_, bad_slot = 0;
  Column hidden;
  for (size_t slot = 0, index = 0; slot < columns_.size(); ++slot) {
    Column& column = index < shown_.size() && shown_[index] == slot ? batch_.columns[index++] : hidden;
    LAKEKIT_TRY(const size_t read, read_column(fields_of(slot), columns_[slot].reading, column));
    if (read < bad_row) {
      bad_row = read;
      bad_slot = slot;
    }
  }
  if (bad_row != rows_) return misfit(bad_slot, bad_row);
  return used;
}

LAKEKIT_INLINE std::string Source::place_of(size_t row) const {
  return row < rows_ ? window_.place(text_ + fields_of(0)[row].begin) : window_.name();
}

}  // namespace lakekit::detail::csv
