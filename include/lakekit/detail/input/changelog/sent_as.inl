// Learning and remembering how a column is sent.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/reader.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/input/changelog/sent_as.hpp"

namespace lakekit::detail::debezium {

LAKEKIT_INLINE void SentAs::declare(std::string way, Basis basis) {
  known_ = std::move(way);
  basis_ = basis;
}

LAKEKIT_INLINE Status SentAs::learn(std::string_view way, std::string_view value, std::string_view column) {
  if (known_.empty()) {
    known_ = way;
    witness_ = value;
  }
  if (known_ == way || basis_ != Basis::values) return {};
  return fail(Errc::invalid_argument, quote(value), " looks like ", way, ", and ", quote(witness_), " like ", known_,
              "; say which with --sent-as ", column, '=', way, " or --sent-as ", column, '=', known_);
}

LAKEKIT_INLINE std::string_view evident_unit(int64_t ticks) {
  // The years 1750 to 2190 but for those around 1970, where times in a finer unit fall; and the days that mean "never".
  const auto is_never = [](int64_t millis) {
    return (millis >= 253'402'214'400'000 && millis < 253'402'300'800'000) || millis == -62'135'596'800'000;
  };
  for (const std::string_view unit : {"ms", "us", "ns"}) {
    const int64_t distance = ticks < 0 ? -(ticks + 1) : ticks;
    if (is_never(ticks) || (distance >= 100'000'000'000 && distance < 7'000'000'000'000)) return unit;
    ticks /= 1000;
  }
  return {};
}

LAKEKIT_INLINE SentColumns remembered_in(const Schema& table) {
  SentColumns columns;
  for (const Field& field : table.fields()) {
    for (const auto& [key, text] : field.metadata) {
      if (!key.starts_with(sent_as_key)) continue;
      json::Reader reader(text);
      columns[field.name + key.substr(sent_as_key.size())].declare(std::string(reader.string()), SentAs::Basis::table);
    }
  }
  return columns;
}

LAKEKIT_INLINE Schema with_sent_as(const Schema& schema, const SentColumns& columns) {
  std::vector<Field> fields(schema.fields().begin(), schema.fields().end());
  for (Field& field : fields) {
    for (auto sent = columns.lower_bound(field.name); sent != columns.end() && sent->first.starts_with(field.name);
         ++sent) {
      const std::string inside = sent->first.substr(field.name.size());
      if (sent->second.known().empty() || !(inside.empty() || (inside[0] == '.' && field.type.is_nested()))) continue;
      field.metadata[concat(sent_as_key, inside)] = json::quoted(sent->second.known());
    }
  }
  return fields;
}

}  // namespace lakekit::detail::debezium
