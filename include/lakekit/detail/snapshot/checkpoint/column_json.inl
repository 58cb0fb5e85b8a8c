// Rows of columns to and from JSON.
#pragma once

#include <cmath>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/snapshot/checkpoint/column_json.hpp"

namespace lakekit::detail::snapshot {

inline void write_members(json::Writer& writer, const Column& column, size_t row) {
  const Column& items = column.children[0];
  const bool is_map = column.type.id() == TypeId::map;
  is_map ? writer.begin_object() : writer.begin_array();
  for (int32_t at = column.offsets.as<int32_t>()[row]; at < column.offsets.as<int32_t>()[row + 1]; ++at) {
    const auto item = static_cast<size_t>(at);
    if (is_map) writer.key(to_text(items.children[0].value_at(item)));
    write_row(writer, is_map ? items.children[1] : items, item);
  }
  is_map ? writer.end_object() : writer.end_array();
}

LAKEKIT_INLINE void write_row(json::Writer& writer, const Column& column, size_t row) {
  const Type& type = column.type;
  if (type.id() == TypeId::null || column.is_null(row)) {
    writer.null();
  } else if (type.id() == TypeId::structure) {
    writer.begin_object();
    for (size_t i = 0; i < column.children.size(); ++i) {
      const Column& field = column.children[i];
      if (field.null_count != field.length && !field.is_null(row))
        write_row(writer.key(type.fields()[i].name), field, row);
    }
    writer.end_object();
  } else if (type.layout() == Layout::list) {
    write_members(writer, column, row);
  } else if (type.id() == TypeId::string) {
    writer.string(column.bytes_at(row));
  } else if (type.is_float()) {
    const double number = column.value_at(row).real();
    std::isfinite(number) ? writer.real(number) : writer.null();
  } else if (has_short_text(type)) {
    char room[max_scalar_text];
    const std::string_view text(room, static_cast<size_t>(write_scalar(room, column, row) - room));
    type.is_numeric() || type.id() == TypeId::boolean ? writer.raw(text) : writer.string(text);
  } else {
    writer.null();
  }
}

LAKEKIT_INLINE void append_node(ColumnBuilder& builder, const json::Node& node) {
  const Type& type = builder.type();
  if (!node.has_value() || type.is_nested() != (node.kind >= json::Kind::array)) return builder.append_nulls();
  if (!type.is_nested()) {
    const Result<Value> value = parse_value(node.text, type);
    return value ? builder.append_value(*value) : builder.append_nulls();
  }
  if (type.layout() == Layout::structure) {
    for (size_t i = 0; i < type.fields().size(); ++i) append_node(builder.child(i), node[type.fields()[i].name]);
    return builder.close_nested();
  }
  ColumnBuilder& items = builder.child(0);
  for (const json::Node& item : node.children) {
    if (type.id() == TypeId::map) {
      items.child(0).append_bytes(item.key);
      append_node(items.child(1), item);
      items.close_nested();
    } else {
      append_node(items, item);
    }
  }
  builder.close_nested();
}

}  // namespace lakekit::detail::snapshot
