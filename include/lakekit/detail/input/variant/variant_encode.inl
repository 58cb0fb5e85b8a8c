// Encoding JSON as a variant.
#pragma once

#include <bit>
#include <map>
#include <span>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/input/variant/variant.hpp"

namespace lakekit::detail::variant {

using NameIds = std::map<std::string_view, size_t>;

inline void collect_names(const json::Node& node, NameIds& names) {
  for (const json::Node& child : node.children) {
    if (node.kind == json::Kind::object) names[child.key];
    collect_names(child, names);
  }
}

inline size_t width_for(size_t greatest) {
  return bytes_for_bits(static_cast<size_t>(std::bit_width(greatest | 1)));
}

inline void put(std::string& out, uint64_t number, size_t width) {
  out.append(reinterpret_cast<const char*>(&number), width);
}

inline void put_header(std::string& out, Primitive kind, size_t variation = 0) {
  put(out, (static_cast<size_t>(kind) + variation) << 2, 1);
}

/// Integers and plain decimals stay exact; the rest are doubles.
inline void put_number(std::string& out, std::string_view text) {
  if (int64_t integer; parse_integer(text, integer)) {
    size_t step = 0;
    while (step < 3 && integer >> ((8 << step) - 1) != integer >> 63) ++step;
    put_header(out, Primitive::int8, step);
    return put(out, static_cast<uint64_t>(integer), size_t{1} << step);
  }
  const size_t point = text.find('.');
  const size_t scale = point == text.npos ? 0 : text.size() - point - 1;
  Int128 unscaled;
  if (text.find_first_of("eE") == text.npos && scale <= 38 &&
      parse_decimal(text, 38, static_cast<int>(scale), unscaled)) {
    const auto fits = [&](int digits) {
      return scale <= static_cast<size_t>(digits) && fits_precision(unscaled, digits);
    };
    const size_t step = fits(9) ? 0 : fits(18) ? 1 : 2;
    put_header(out, Primitive::decimal4, step);
    put(out, scale, 1);
    put(out, unscaled.low, step == 0 ? 4 : 8);
    if (step == 2) put(out, static_cast<uint64_t>(unscaled.high), 8);
    return;
  }
  double real;
  if (!parse_real(text, real)) parse_real(text.starts_with('-') ? "-inf" : "inf", real);
  put_header(out, Primitive::float64);
  put(out, std::bit_cast<uint64_t>(real), 8);
}

inline void put_value(std::string& out, const json::Node& node, const NameIds& names);

inline void put_members(std::string& out, const json::Node& node, const NameIds& names) {
  const bool object = node.kind == json::Kind::object;
  std::map<size_t, const json::Node*> members;
  for (const json::Node& child : node.children) {
    members[object ? names.find(child.key)->second : members.size()] = &child;
  }
  std::string values;
  std::vector<size_t> offsets = {0};
  for (const auto& member : members) {
    put_value(values, *member.second, names);
    offsets.push_back(values.size());
  }
  const size_t large = members.size() > 255, id_width = width_for(names.size()), width = width_for(values.size());
  put(out, (object ? 2 | large << 6 | (id_width - 1) << 4 : 3 | large << 4) | (width - 1) << 2, 1);
  put(out, members.size(), large ? 4 : 1);
  for (const auto& member : members) put(out, member.first, object ? id_width : 0);
  for (const size_t offset : offsets) put(out, offset, width);
  out += values;
}

inline void put_value(std::string& out, const json::Node& node, const NameIds& names) {
  if (node.kind >= json::Kind::array) return put_members(out, node, names);
  if (node.kind == json::Kind::number) return put_number(out, node.text);
  if (node.kind != json::Kind::string) {
    return put_header(out, !node.has_value() ? Primitive::null : node.is_true() ? Primitive::yes : Primitive::no);
  }
  if (node.text.size() < 64) {
    put(out, node.text.size() << 2 | 1, 1);
  } else {
    put_header(out, Primitive::string);
    put(out, node.text.size(), 4);
  }
  out += node.text;
}

LAKEKIT_INLINE Encoded encode(const json::Node& node) {
  NameIds names;
  collect_names(node, names);
  std::string letters;
  std::vector<size_t> offsets = {0};
  for (auto& name : names) {
    name.second = offsets.size() - 1;
    letters += name.first;
    offsets.push_back(letters.size());
  }
  constexpr size_t version = 1, sorted = 16;
  const size_t width = width_for(letters.size() + names.size());
  Encoded encoded;
  put(encoded.metadata, version | sorted | (width - 1) << 6, 1);
  put(encoded.metadata, names.size(), width);
  for (const size_t offset : offsets) put(encoded.metadata, offset, width);
  encoded.metadata += letters;
  put_value(encoded.value, node, names);
  return encoded;
}

}  // namespace lakekit::detail::variant
