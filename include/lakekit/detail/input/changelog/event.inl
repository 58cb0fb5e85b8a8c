// Finding the parts of a Debezium event.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/core/pattern.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/input/changelog/event.hpp"

namespace lakekit::detail::debezium {

inline void read_members(json::Reader& reader, std::string_view record, Event& event, bool outermost) {
  reader.peek();
  const size_t start = reader.position();
  event.is_tombstone = reader.take_null();
  if (event.is_tombstone) return;
  reader.enter_object();
  for (std::string_view key; reader.next_key(key);) {
    if (key == "payload" && outermost) {
      read_members(reader, record, event, false);
    } else if (reader.take_null()) {
      continue;
    } else if (key == "op") {
      event.op = reader.string();
    } else {
      std::string_view* member = key == "before"                ? &event.before
                                 : key == "after"               ? &event.after
                                 : key == "source"              ? &event.source
                                 : key == "schema" && outermost ? &event.schema
                                                                : nullptr;
      const std::string_view text = reader.skip();
      if (member) *member = text;
    }
  }
  if (event.body.empty()) event.body = record.substr(start, reader.position() - start);
}

LAKEKIT_INLINE Result<Event> read_event(std::string_view record, json::Reader& reader) {
  Event event;
  reader.reset(record);
  read_members(reader, record, event, true);
  if (!reader.finish()) return fail(Errc::invalid_data, "not a Debezium event: ", reader.fault());
  return event;
}

LAKEKIT_INLINE std::string_view member_at(std::string_view object, std::string_view path) {
  json::Reader reader(object);
  for (const std::string_view name : split(path, '.')) {
    reader.enter_object();
    for (std::string_view key;; reader.skip()) {
      if (!reader.next_key(key)) return {};
      if (key == name) break;
    }
  }
  return reader.take_null() ? std::string_view() : reader.skip();
}

LAKEKIT_INLINE std::string_view member_named(std::string_view object, std::string_view name) {
  json::Reader reader(object);
  reader.enter_object();
  for (std::string_view key; reader.next_key(key); reader.skip()) {
    if (equals_ignoring_case(key, name)) return reader.take_null() ? std::string_view() : reader.skip();
  }
  return {};
}

LAKEKIT_INLINE std::string source_table_of(const Event& event) {
  std::string database, schema, table;
  json::Reader reader(event.source);
  reader.enter_object();
  for (std::string_view key; reader.next_key(key);) {
    std::string* part = key == "db" || key == "keyspace" ? &database
                        : key == "schema"                ? &schema
                        : key == "table"                 ? &table
                                                         : nullptr;
    if (part && reader.peek() == json::Kind::string) {
      *part = reader.string();
    } else {
      reader.skip();
    }
  }
  return table.empty() ? table
                       : concat(database, database.empty() ? "" : ".", schema, schema.empty() ? "" : ".", table);
}

LAKEKIT_INLINE bool is_chosen(std::string_view table, std::span<const std::string> patterns) {
  return std::any_of(patterns.begin(), patterns.end(), [table](const std::string& pattern) {
    return matches_pattern(pattern, table) || matches_pattern("*." + pattern, table);
  });
}

inline constexpr std::string_view placeholder = "__debezium_unavailable_value";

/// As it is, or as a binary column sends it: in base64 or hex.
inline bool is_placeholder_text(std::string_view text) {
  return text == placeholder || text == "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==" ||
         text == "5f5f646562657a69756d5f756e617661696c61626c655f76616c7565";
}

inline bool is_placeholder_array(const std::vector<json::Node>& elements) {
  const auto is_byte = [](char letter, const json::Node& element) { return element.integer() == letter; };
  if (std::equal(placeholder.begin(), placeholder.end(), elements.begin(), elements.end(), is_byte)) return true;
  // An array of UUIDs holds the one that is made from the placeholder's MD5.
  return elements.size() == 1 &&
         (is_placeholder_text(elements[0].text) || elements[0].text == "b68a35a7-17ad-35b3-af2a-ae46edb4545a");
}

/// An hstore, or a point that is nowhere.
inline bool is_placeholder_object(const json::Node& object) {
  if (object.children.size() == 1) return object[placeholder].text == placeholder;
  const auto is_nowhere = [](const json::Node& number) {
    return number.text == "-9.9999999E7" || number.text == "-99999999.0";
  };
  const std::string shape = to_hex(as_bytes(decode_base64(object["wkb"].text).value_or("")));
  return shape == "0101000020e6100000000000fc83d797c1000000fc83d797c1" ||
         shape == "0101000020e61000000c21e7fdff7f66401842cefbff7f5640" ||
         (is_nowhere(object["x"]) && is_nowhere(object["y"]));
}

LAKEKIT_INLINE bool is_placeholder(std::string_view value) {
  if (value.size() < placeholder.size() || value.size() > 1024) return false;
  const bool is_string = value[0] == '"';
  if (is_string && value[1] != '{') return is_placeholder_text(value.substr(1, value.size() - 2));
  const auto has = [value](std::string_view part) { return value.find(part) != value.npos; };
  if (!has(placeholder) && !has("\"wkb\"") && value[0] != '[') return false;
  Result<json::Node> node = json::parse(value);
  if (node && is_string) node = json::parse(std::string(node->text));  // an hstore as JSON text
  return node &&
         (node->kind == json::Kind::array ? is_placeholder_array(node->children) : is_placeholder_object(*node));
}

}  // namespace lakekit::detail::debezium
