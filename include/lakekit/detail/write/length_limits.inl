// Finding and checking declared lengths.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/write/length_limits.hpp"

namespace lakekit::detail::writing {

/// The length of each text type in a declaration such as `map<string,struct<a:char(2)>>`, in order; -1 for `string`.
inline std::vector<int64_t> declared_lengths(std::string_view declared) {
  std::vector<int64_t> lengths;
  while (!declared.empty()) {
    const size_t end = std::min(declared.find_first_of("<>,:"), declared.size());
    const bool is_field_name = declared.substr(end).starts_with(':');
    const std::string_view word = is_field_name ? "" : trim(declared.substr(0, end));
    if (word.starts_with("string")) lengths.push_back(-1);
    if (delta::has_length(word)) {
      const std::string_view number = word.substr(word.find('(') + 1);
      lengths.push_back(parse_int(number.substr(0, number.find(')'))).value_or(-1));
    }
    declared.remove_prefix(std::min(end + 1, declared.size()));
  }
  return lengths;
}

/// Appends the path of each string in `field`, which is at `path`, with the length that its nearest declaration gives.
inline void find_strings(const Field& field, std::vector<size_t>& path, std::vector<LengthLimit>& strings) {
  const size_t first = strings.size();
  if (field.type.id() == TypeId::string) strings.push_back({path, -1});
  for (size_t child = 0; child < field.type.fields().size(); ++child) {
    path.push_back(child);
    find_strings(field.type.fields()[child], path, strings);
    path.pop_back();
  }
  const std::vector<int64_t> lengths =
      declared_lengths(delta::metadata_text(field, delta::declared_type_key).value_or(""));
  if (lengths.size() != strings.size() - first) return;  // there is none, or the column has changed since
  for (size_t i = 0; i < lengths.size(); ++i) {
    if (strings[first + i].characters < 0) strings[first + i].characters = lengths[i];
  }
}

LAKEKIT_INLINE std::vector<LengthLimit> length_limits(const Schema& schema) {
  std::vector<LengthLimit> strings;
  for (std::vector<size_t> path = {0}; path[0] < schema.size(); ++path[0]) find_strings(schema[path[0]], path, strings);
  std::erase_if(strings, [](const LengthLimit& limit) { return limit.characters < 0; });
  return strings;
}

inline bool exceeds(const Column& column, size_t row, std::span<const size_t> path, int64_t characters) {
  if (column.is_null(row)) return false;
  if (path.empty()) {
    for (const char byte : column.bytes_at(row)) characters -= (byte & 0xc0) != 0x80;
    return characters < 0;
  }
  const auto [begin, end] = child_rows(column, row);
  for (size_t inner = begin; inner < end; ++inner) {
    if (exceeds(column.children[path[0]], inner, path.subspan(1), characters)) return true;
  }
  return false;
}

LAKEKIT_INLINE bool is_too_long(const Batch& rows, size_t row, const LengthLimit& limit) {
  return exceeds(rows.columns[limit.path[0]], row, std::span(limit.path).subspan(1), limit.characters);
}

}  // namespace lakekit::detail::writing
