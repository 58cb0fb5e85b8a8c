// How Kafka Connect and Debezium encode dates, times and decimals in JSON.
#pragma once

#include <string>
#include <vector>

#include "lakekit/api/data/type.hpp"
#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/input/changelog/sent_as.hpp"

namespace lakekit::detail::debezium {

/// How the values of one field are spelled.
struct Coding {
  enum class Kind : uint8_t {
    plain,
    ticks,    ///< Days, or `unit`s, as a number.
    decimal,  ///< Big-endian bytes in base64.
    nested,
  };

  Kind kind = Kind::plain;
  std::string name = {};
  Type type = {};  ///< What to store it as.
  TimeUnit unit = TimeUnit::millis;
  int scale = 0;
  std::vector<Coding> children = {};
  /// Without a schema, this stands in for `unit` and `scale`. It is the column's entry in `SentColumns`.
  SentColumns::value_type* sent = nullptr;
};

/// From a field of a Connect schema.
Result<Coding> coding_of(const json::Node& field, int depth = 0);
/// Notes what a schema's `coding` says of the column at `path`, for later events that come without one.
void remember(const Coding& coding, const std::string& path, SentColumns& columns);
/// For an event without a schema, from the type of the table's column at `path`.
Coding coding_for_type(const Type& type, const std::string& path, SentColumns& columns);

/// Writes JSON values with their dates, times and decimals spelled out.
struct PlainWriter {
  json::Writer& out;
  bool only_learning = false;  ///< A value whose unit or encoding is not known yet is written as null.
  bool in_doubt = false;       ///< Set with the error for such a value.
  std::string remark = {};     ///< On a value that looks unlike what the table remembers.

  Status write(std::string_view value, const Coding& coding);

 private:
  Status write_node(const json::Node& value, const Coding& coding);
  Status write_members(const json::Node& value, const Coding& coding);
  Status write_ticks(int64_t ticks, const Coding& coding);
  Result<std::string_view> unit_of(int64_t ticks, const Coding& coding);
  Status write_decimal_text(const std::string& text, const Coding& coding);
  Status write_unscaled(std::string_view base64, int64_t scale);
  Status refuse_in_doubt(Error error);
};

}  // namespace lakekit::detail::debezium
