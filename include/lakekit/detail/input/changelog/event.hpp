// The parts of one Debezium event.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "lakekit/detail/codec/json/reader.hpp"

namespace lakekit::detail::debezium {

/// The members of an event, as JSON text; empty where one is missing or null.
struct Event {
  std::string_view schema = {};
  std::string_view body = {};
  std::string_view before = {};
  std::string_view after = {};
  std::string_view source = {};
  std::string op = {};
  bool is_tombstone = false;
};

/// `reader` is working memory.
Result<Event> read_event(std::string_view record, json::Reader& reader);

/// The JSON text at a dotted path in an object, or empty.
std::string_view member_at(std::string_view object, std::string_view path);
/// The JSON text of the member that is `name` in any letter case, or empty.
std::string_view member_named(std::string_view object, std::string_view name);

/// `db.schema.table`, of as many parts as the event gives; empty if it names no table.
std::string source_table_of(const Event& event);
/// True if a pattern matches `table`, or its last parts.
bool is_chosen(std::string_view table, std::span<const std::string> patterns);

/// True for the JSON text that stands for a large value which did not change, whatever the column's type.
bool is_placeholder(std::string_view value);

}  // namespace lakekit::detail::debezium
