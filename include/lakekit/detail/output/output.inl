// Rows as CSV and JSON Lines.
#pragma once

#include <vector>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/text/output.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/input/variant/variant.hpp"
#include "lakekit/detail/output/output.hpp"

namespace lakekit {
namespace detail {
namespace output {

inline void append_json_scalar(std::string& out, const Column& column, size_t row) {
  char text[max_scalar_text + 2];
  char* end = write_scalar(text + 1, column, row);
  const Type& type = column.type;
  const bool bare = type.is_float() ? is_digit(end[-1]) : type.is_integer() || type.id() == TypeId::boolean;
  text[0] = *end = '"';
  out.append(text + bare, static_cast<size_t>(end - text + 1 - 2 * bare));
}

inline Status append_object(std::string& out, const Column& column, size_t row) {
  out += '{';
  for (size_t i = 0; i < column.children.size(); ++i) {
    if (i != 0) out += ',';
    json::append_string(out, column.type.fields()[i].name);
    out += ':';
    LAKEKIT_CHECK(append_json_value(out, column.children[i], row));
  }
  out += '}';
  return {};
}

inline Status append_entries(std::string& out, const Column& column, size_t row) {
  const Column& entries = column.children[0];
  const bool object = column.type.id() == TypeId::map && entries.children[0].type.id() == TypeId::string;
  const int32_t* bounds = column.offsets.as<int32_t>() + row;
  out += object ? '{' : '[';
  for (int32_t i = bounds[0]; i < bounds[1]; ++i) {
    const auto entry = static_cast<size_t>(i);
    if (i != bounds[0]) out += ',';
    if (object) {
      json::append_string(out, entries.children[0].is_null(entry) ? "null" : entries.children[0].bytes_at(entry));
      out += ':';
    }
    LAKEKIT_CHECK(append_json_value(out, object ? entries.children[1] : entries, entry));
  }
  out += object ? '}' : ']';
  return {};
}

/// Quotes what would not read back the same otherwise.
inline void append_csv_field(std::string& out, std::string_view text, char delimiter) {
  bool special = text.empty() || text.front() == ' ' || text.back() == ' ';
  for (const char letter : text)
    special |= letter == delimiter || letter == '"' || static_cast<unsigned char>(letter) < ' ';
  if (!special) {
    out += text;
    return;
  }
  out += '"';
  for (size_t quote; (quote = text.find('"')) != text.npos; text.remove_prefix(quote + 1)) {
    out += text.substr(0, quote + 1);
    out += '"';
  }
  out += text;
  out += '"';
}

inline Status append_csv_value(std::string& out, const Column& column, size_t row, char delimiter,
                               std::string& scratch) {
  if (column.is_null(row)) return {};
  if (has_short_text(column.type)) return append_cell(out, column, row);
  if (column.type.id() == TypeId::string) {
    append_csv_field(out, column.bytes_at(row), delimiter);
    return {};
  }
  scratch.clear();
  LAKEKIT_CHECK(append_cell(scratch, column, row));
  append_csv_field(out, scratch, delimiter);
  return {};
}

}  // namespace output

LAKEKIT_INLINE Status append_json_value(std::string& out, const Column& column, size_t row) {
  const TypeId id = column.type.id();
  if (id == TypeId::null || column.is_null(row)) {
    out += "null";
  } else if (id == TypeId::string) {
    json::append_string(out, column.bytes_at(row));
  } else if (has_short_text(column.type)) {
    output::append_json_scalar(out, column, row);
  } else if (id == TypeId::variant) {
    return variant::append_json(out, column.children[0].bytes_at(row), column.children[1].bytes_at(row));
  } else if (column.type.is_nested()) {
    return id == TypeId::structure ? output::append_object(out, column, row) : output::append_entries(out, column, row);
  } else {
    out += '"';
    append_base64(out, as_bytes(column.bytes_at(row)));
    out += '"';
  }
  return {};
}

LAKEKIT_INLINE Status append_cell(std::string& out, const Column& column, size_t row) {
  if (column.type.id() == TypeId::null || column.is_null(row)) return {};
  if (column.type.is_nested()) return append_json_value(out, column, row);
  if (has_short_text(column.type)) {
    char text[max_scalar_text];
    out.append(text, static_cast<size_t>(write_scalar(text, column, row) - text));
  } else if (column.type.id() == TypeId::string) {
    out += column.bytes_at(row);
  } else {
    append_base64(out, as_bytes(column.bytes_at(row)));
  }
  return {};
}

LAKEKIT_INLINE void append_delimited_header(std::string& out, const Schema& schema, char delimiter) {
  for (size_t i = 0; i < schema.size(); ++i) {
    if (i != 0) out += delimiter;
    output::append_csv_field(out, schema[i].name, delimiter);
  }
  out += '\n';
}

LAKEKIT_INLINE Status append_delimited(std::string& out, const Batch& batch, char delimiter) {
  std::string scratch;
  for (size_t row = 0; row < batch.rows; ++row) {
    for (size_t i = 0; i < batch.columns.size(); ++i) {
      if (i != 0) out += delimiter;
      if (batch.columns[i].type.id() == TypeId::null) continue;
      const Status status = output::append_csv_value(out, batch.columns[i], row, delimiter, scratch);
      if (!status) return status.error().at("column ", quote(batch.schema[i].name));
    }
    out += '\n';
  }
  return {};
}

}  // namespace detail

LAKEKIT_INLINE void append_csv_header(std::string& out, const Schema& schema) {
  detail::append_delimited_header(out, schema, ',');
}

LAKEKIT_INLINE Status append_csv(std::string& out, const Batch& batch) {
  return detail::append_delimited(out, batch, ',');
}

LAKEKIT_INLINE Status append_jsonl(std::string& out, const Batch& batch) {
  std::vector<std::string> keys;
  for (const Field& field : batch.schema.fields()) {
    keys.push_back(detail::concat(keys.empty() ? "" : ",", detail::json::quoted(field.name), ':'));
  }
  for (size_t row = 0; row < batch.rows; ++row) {
    out += '{';
    for (size_t i = 0; i < keys.size(); ++i) {
      out += keys[i];
      const Status status = detail::append_json_value(out, batch.columns[i], row);
      if (!status) return status.error().at("column ", detail::quote(batch.schema[i].name));
    }
    out += "}\n";
  }
  return {};
}

}  // namespace lakekit
