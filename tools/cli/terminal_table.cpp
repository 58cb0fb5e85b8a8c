#include "cli/terminal_table.hpp"

#include <algorithm>

#include "lakekit/api/text/output.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/output/output.hpp"

namespace lakekit::cli {
namespace {

constexpr size_t sizing_rows = 1000;
constexpr size_t sizing_bytes = 1 << 20;
// One long value must not push every other line's columns off the screen.
constexpr size_t widest_padding = 100;

size_t letter_width(char32_t letter) {
  const auto within = [letter](char32_t first, char32_t last) { return letter >= first && letter <= last; };
  if (within(0x300, 0x36f) || within(0x200b, 0x200f) || within(0xfe00, 0xfe0f)) return 0;
  const bool east_asian = within(0x1100, 0x115f) || within(0x2e80, 0xa4cf) || within(0xac00, 0xd7a3) ||
                          within(0xf900, 0xfaff) || within(0xff00, 0xff60) || within(0x20000, 0x3fffd);
  return east_asian || within(0x1f300, 0x1faff) ? 2 : 1;
}

/// It stops counting at `widest_padding`.
size_t display_width(std::string_view text) {
  size_t width = 0;
  while (!text.empty() && width < widest_padding) {
    char32_t letter = 0;
    text.remove_prefix(std::max<size_t>(detail::decode_utf8(text, letter), 1));
    width += letter_width(letter);
  }
  return width;
}

Result<std::string> cell_text(const Column& column, size_t row) {
  if (column.type.id() == TypeId::null || column.is_null(row)) return "null";
  std::string text;
  LAKEKIT_CHECK(detail::append_cell(text, column, row));
  return detail::printable(text);
}

}  // namespace

TerminalTable::TerminalTable(Schema schema) : schema_(std::move(schema)), widths_(schema_.size()) {
  Line header;
  for (const Field& field : schema_.fields()) header.push_back(detail::printable(field.name));
  hold(std::move(header));
}

void TerminalTable::hold(Line line) {
  for (size_t index = 0; index < line.size(); ++index) {
    widths_[index] = std::clamp(display_width(line[index]), widths_[index], widest_padding);
    held_bytes_ += sizeof(std::string) + line[index].size() + widths_[index];
  }
  held_.push_back(std::move(line));
}

void TerminalTable::append_line(std::string& out, const Line& line) const {
  for (size_t index = 0; index < line.size(); ++index) {
    const size_t gap = widths_[index] - std::min(widths_[index], display_width(line[index]));
    const bool to_the_right = schema_[index].type.is_numeric();
    out.append((index == 0 ? 0 : 2) + (to_the_right ? gap : 0), ' ');
    out += line[index];
    if (!to_the_right && index + 1 < line.size()) out.append(gap, ' ');
  }
  out += '\n';
}

std::string TerminalTable::release() {
  if (!std::exchange(header_printed_, true)) {
    Line rule;
    for (const size_t width : widths_) rule.emplace_back(width, '-');
    held_.insert(held_.begin() + 1, std::move(rule));
  }
  held_bytes_ = 0;
  std::string out;
  for (const Line& line : std::exchange(held_, {})) append_line(out, line);
  return out;
}

Status TerminalTable::add(const Batch& batch, const std::function<Status(Bytes)>& sink) {
  for (size_t row = 0; row < batch.rows; ++row) {
    Line line;
    for (const Column& column : batch.columns) {
      LAKEKIT_TRY(line.emplace_back(), cell_text(column, row));
    }
    hold(std::move(line));
    if (held_.size() >= sizing_rows || held_bytes_ >= sizing_bytes) LAKEKIT_CHECK(sink(detail::as_bytes(release())));
  }
  rows_ += batch.rows;
  return batch.rows == 0 ? sink(detail::as_bytes(release())) : Status();
}

std::string TerminalTable::finish() {
  return detail::concat(release(), '(', rows_, rows_ == 1 ? " row)\n" : " rows)\n");
}

Result<std::string> record_lines(const Batch& row) {
  size_t width = 0;
  for (const Field& field : row.schema.fields()) width = std::max(width, field.name.size());
  std::string out;
  for (size_t index = 0; index < row.columns.size(); ++index) {
    const std::string& name = row.schema[index].name;
    LAKEKIT_TRY(const std::string value, cell_text(row.columns[index], 0));
    out += detail::concat(name, std::string(width - name.size() + 2, ' '), value, '\n');
  }
  return out;
}

}  // namespace lakekit::cli
