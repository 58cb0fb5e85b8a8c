// Partition values as text.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/delta/schema/partition.hpp"
#include "lakekit/detail/platform/environment.hpp"

namespace lakekit::detail::delta {

LAKEKIT_INLINE std::optional<std::string> partition_text(const Value& value) {
  if (value.is_null()) return std::nullopt;
  std::string text = to_text(value);
  if (value.type().id() == TypeId::timestamp_ntz) std::replace(text.begin(), text.end(), 'T', ' ');
  return text.empty() ? std::nullopt : std::optional(std::move(text));
}

LAKEKIT_INLINE Result<Value> parse_partition_value(std::string_view text, const Type& type) {
  if (text.empty() || type.id() == TypeId::null) return Value::null(type);
  Result<Value> value = parse_value(text, type);
  if (!value) return fail(Errc::corrupt, "a partition value in the log is wrong: ", value.error().message());
  return value;
}

LAKEKIT_INLINE Result<std::vector<Value>> partition_values_of(const Definition& table, const StringMap& texts) {
  std::vector<Value> values;
  for (const size_t index : table.partition_fields) {
    const Field& field = table.physical[index];
    std::string_view text;
    for (const auto& [name, stored] : texts) {
      if (stored && equals_ignoring_case(name, field.name)) text = *stored;
    }
    LAKEKIT_TRY(Value value, parse_partition_value(text, field.type));
    values.push_back(std::move(value));
  }
  return values;
}

/// Appends whole characters while `out` is shorter than `limit`.
inline void append_hive_escaped(std::string& out, std::string_view text, size_t limit) {
  constexpr std::string_view reserved = "\"#%'*/:=?\\{[]^<>|\x7f";
  while (!text.empty() && out.size() < limit) {
    char32_t letter = 0;
    const size_t length = decode_utf8(text, letter);
    const std::string_view piece = text.substr(0, std::max<size_t>(length, 1));
    const bool escaped = length == 0 || letter < ' ' || reserved.find(piece) != std::string_view::npos;
    out += escaped ? percent_encode(piece, "") : std::string(piece);
    text.remove_prefix(piece.size());
  }
}

LAKEKIT_INLINE std::string partition_folder(const StringMap& texts) {
  std::string folder;
  for (const auto& [name, text] : texts) {
    const size_t start = folder.size();
    append_hive_escaped(folder, name, start + 100);
    folder += '=';
    append_hive_escaped(folder, text ? std::string_view(*text) : "__HIVE_DEFAULT_PARTITION__", start + 240);
    // Most programs on Windows cannot open a folder whose name ends so.
    if (on_windows && (folder.back() == '.' || folder.back() == ' ')) {
      folder.replace(folder.size() - 1, 1, folder.back() == '.' ? "%2E" : "%20");
    }
    folder += '/';
  }
  return folder;
}

}  // namespace lakekit::detail::delta
