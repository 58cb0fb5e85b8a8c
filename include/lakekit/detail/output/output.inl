// Rows as CSV and JSON Lines.
#pragma once

#include <vector>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/text/output.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/output/output.hpp"
#include "lakekit/detail/output/printer.hpp"

namespace lakekit {
namespace detail {
namespace output {

/// A line for each row, which `print_cell(page, at, column, row)` fills.
template <class PrintCell>
Status append_lines(std::string& out, const Batch& batch, bool braces, const Drain& drain, PrintCell print_cell) {
  constexpr ptrdiff_t part_bytes = 64 << 10;
  for (size_t row = 0; row < batch.rows;) {
    Page page(out);
    char* at = page.begin();
    for (; row < batch.rows && !(drain && at - page.begin() >= part_bytes); ++row) {
      if (braces) at = page.put(at, '{');
      for (size_t column = 0; column < batch.columns.size(); ++column) {
        at = print_cell(page, at, column, row);
        if (page.failure) continue;
        page.finish(at);
        return page.failure.error().at("column ", quote(batch.schema[column].name));
      }
      if (braces) at = page.put(at, '}');
      at = page.put(at, '\n');
    }
    page.finish(at);
    if (drain) LAKEKIT_CHECK(drain());
  }
  return {};
}

}  // namespace output

LAKEKIT_INLINE Status append_json_value(std::string& out, const Column& column, size_t row) {
  output::Page page(out);
  page.finish(output::Printer(column).json(page, page.begin(), row));
  return page.failure;
}

LAKEKIT_INLINE Status append_cell(std::string& out, const Column& column, size_t row) {
  output::Page page(out);
  page.finish(output::Printer(column).cell(page, page.begin(), row));
  return page.failure;
}

LAKEKIT_INLINE void append_delimited_header(std::string& out, const Schema& schema, char delimiter) {
  output::Page page(out);
  char* at = page.begin();
  for (size_t i = 0; i < schema.size(); ++i) {
    at = output::put_csv_field(page, i == 0 ? at : page.put(at, delimiter), schema[i].name, delimiter);
  }
  page.finish(page.put(at, '\n'));
}

LAKEKIT_INLINE Status append_delimited(std::string& out, const Batch& batch, char delimiter, const Drain& drain) {
  const std::vector<output::Printer> printers(batch.columns.begin(), batch.columns.end());
  return output::append_lines(out, batch, false, drain, [&](output::Page& page, char* at, size_t column, size_t row) {
    return printers[column].csv(page, column == 0 ? at : page.put(at, delimiter), row, delimiter);
  });
}

LAKEKIT_INLINE Status append_objects(std::string& out, const Batch& batch, const Drain& drain) {
  std::vector<output::Printer> printers(batch.columns.begin(), batch.columns.end());
  for (size_t i = 0; i < printers.size(); ++i) printers[i].set_key(batch.schema[i].name, i == 0);
  return output::append_lines(out, batch, true, drain, [&](output::Page& page, char* at, size_t column, size_t row) {
    return printers[column].member(page, at, row);
  });
}

}  // namespace detail

LAKEKIT_INLINE void append_csv_header(std::string& out, const Schema& schema) {
  detail::append_delimited_header(out, schema, ',');
}

LAKEKIT_INLINE Status append_csv(std::string& out, const Batch& batch) {
  return detail::append_delimited(out, batch, ',');
}

LAKEKIT_INLINE Status append_jsonl(std::string& out, const Batch& batch) {
  return detail::append_objects(out, batch);
}

}  // namespace lakekit
