// Time units and decimal encodings, which events without schemas do not name.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "lakekit/api/data/type.hpp"

namespace lakekit::detail::debezium {

/// The column metadata that holds `SentAs::known`. For a field inside the column, its path follows after a dot.
inline constexpr std::string_view sent_as_key = "lakekit.sentAs";

/// How the values of one column are sent: `s`, `ms`, `us`, `ns`, `text`, or `base64:SCALE`.
class SentAs {
 public:
  enum class Basis : uint8_t { values, table, caller };

  /// Empty until something tells.
  const std::string& known() const { return known_; }
  Basis basis() const { return basis_; }
  /// The value that `known` was taken from.
  const std::string& witness() const { return witness_; }
  void declare(std::string way, Basis basis);

  /// Learns from `value`, which can only have been sent `way`. Refuses it if an earlier value showed another way.
  Status learn(std::string_view way, std::string_view value, std::string_view column);

 private:
  std::string known_;
  std::string witness_;
  Basis basis_ = Basis::values;
};

/// By the path of the column or field.
using SentColumns = std::map<std::string, SentAs, std::less<>>;

/// The one unit that makes a likely time of `ticks`, or else empty.
std::string_view evident_unit(int64_t ticks);

/// What the metadata of a table's columns remembers.
SentColumns remembered_in(const Schema& table);
/// `schema` with what is known in the metadata of its columns.
Schema with_sent_as(const Schema& schema, const SentColumns& columns);

}  // namespace lakekit::detail::debezium
