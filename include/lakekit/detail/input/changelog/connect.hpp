// How Kafka Connect and Debezium encode dates, times and decimals in JSON.
#pragma once

#include <string>
#include <vector>

#include "lakekit/api/data/type.hpp"
#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/codec/json/writer.hpp"

namespace lakekit::detail::debezium {

/// How the values of one field are spelled.
struct Coding {
  enum class Kind : uint8_t {
    plain,
    ticks,          ///< Days, or `unit`s, as a number.
    guessed_ticks,  ///< The same with an unknown unit.
    decimal,        ///< Big-endian bytes in base64.
    guessed_decimal,
    decimal_text,
    nested,
  };

  Kind kind = Kind::plain;
  std::string name = {};
  Type type = {};  ///< What to store it as.
  TimeUnit unit = TimeUnit::millis;
  int scale = 0;
  std::vector<Coding> children = {};
};

/// From a field of a Connect schema.
Result<Coding> coding_of(const json::Node& field, int depth = 0);
/// For an event without a schema, from the type of the table's column.
Coding guess_coding(const Type& type);

/// Writes the JSON text `value` with its dates, times and decimals spelled out. A guess learns from each value.
Status write_plain(json::Writer& writer, std::string_view value, Coding& coding);

}  // namespace lakekit::detail::debezium
