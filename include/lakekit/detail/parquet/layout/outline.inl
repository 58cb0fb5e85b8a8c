// The stored schema as a tree.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/parquet/format/converted_type.hpp"
#include "lakekit/detail/parquet/layout/outline.hpp"

namespace lakekit::detail::pq_layout {

/// Levels then fit a byte.
inline constexpr int max_outline_depth = 250;

inline pq::LogicalType declared_type(const Node& logical) {
  if (!logical) return {};
  const Node& choice = logical.at(0);
  if (!choice) return {.kind = pq::Logical::unknown};
  pq::LogicalType type = {.kind = static_cast<pq::Logical>(choice.member->id),
                          .precision = static_cast<int32_t>(choice["precision"].number),
                          .scale = static_cast<int32_t>(choice["scale"].number),
                          .bit_width = static_cast<int>(choice["bitWidth"].number)};
  if (type.kind == pq::Logical::integer) type.is_signed = choice["isSigned"].number != 0;
  if (type.kind != pq::Logical::time && type.kind != pq::Logical::timestamp) return type;
  const Node& unit = choice["unit"].at(0);
  if (!unit) return {.kind = pq::Logical::unknown};
  type.unit = static_cast<TimeUnit>(unit.member->id - 1);
  type.utc = choice["isAdjustedToUTC"].number != 0;
  return type;
}

inline pq::LogicalType converted_type(const Node& element) {
  const Node& converted = element["converted_type"];
  if (converted.enumerator().empty()) return {};
  pq::LogicalType type = pq::converted_types[static_cast<size_t>(converted.number)];
  if (type.kind != pq::Logical::decimal) return type;
  type.precision = static_cast<int32_t>(element["precision"].number);
  type.scale = static_cast<int32_t>(element["scale"].number);
  return type;
}

/// Adds the next element of the list, and all below it.
inline Status add_subtree(const Node& schema, size_t parent, Outline& outline) {
  const size_t index = outline.elements.size();
  const Node& stored = schema.at(index);
  if (!stored) return fail(Errc::corrupt, "its ", index, " elements end before its groups have all their children");
  const int64_t children = stored["num_children"].number;
  if (children < 0) return fail(Errc::corrupt, quote(stored["name"].bytes), " has ", children, " children");
  Element element = {.stored = &stored,
                     .parent = parent,
                     .first_leaf = outline.leaves.size(),
                     .is_leaf = index > 0 && children == 0 && stored["type"],
                     .declared = declared_type(stored["logicalType"]),
                     .converted = converted_type(stored)};
  if (index > 0) {
    Element& above = outline.elements[parent];
    above.children.push_back(index);
    element.depth = above.depth + 1;
    element.max_definition = above.max_definition + (element.repetition() != pq::Repetition::required);
    element.max_repetition = above.max_repetition + (element.repetition() == pq::Repetition::repeated);
  }
  if (element.depth > max_outline_depth) {
    return fail(Errc::unsupported, "the schema nests more than ", max_outline_depth, " deep");
  }
  if (element.is_leaf) outline.leaves.push_back(index);
  outline.elements.push_back(std::move(element));
  for (int64_t child = 0; child < children; ++child) LAKEKIT_CHECK(add_subtree(schema, index, outline));
  return {};
}

LAKEKIT_INLINE Result<Outline> outline_of(const Node& schema) {
  Outline outline;
  LAKEKIT_CHECK(outline.memory.grow(uint64_t{schema.items.size()} * (sizeof(Element) + 4 * sizeof(size_t))));
  outline.elements.reserve(schema.items.size());
  LAKEKIT_CHECK(add_subtree(schema, 0, outline));
  if (outline.elements.size() == schema.items.size()) return outline;
  return fail(Errc::corrupt, "the root takes in ", outline.elements.size(), " of its ", schema.items.size(),
              " elements");
}

LAKEKIT_INLINE std::string Outline::path_of(const Element& element) const {
  constexpr size_t max_size = 1000;
  std::string path(element.name().substr(0, max_size));
  for (const Element* above = &elements[element.parent]; above->depth > 0; above = &elements[above->parent]) {
    if (path.size() >= max_size) return "..." + path;
    path.insert(0, concat(above->name().substr(0, max_size), '.'));
  }
  return path;
}

LAKEKIT_INLINE const Element* Outline::child(const Element& parent, std::string_view name) const {
  for (const size_t index : parent.children) {
    if (elements[index].name() == name) return &elements[index];
  }
  return nullptr;
}

inline std::string parameter_text(const Node& parameter) {
  const Member& member = *parameter.member;
  if (member.wire == thrift::Wire::structure) return std::string(parameter.at(0).name());
  if (member.wire == thrift::Wire::binary) return printable(parameter.bytes);
  if (member.wire == thrift::Wire::yes) return parameter.number != 0 ? "true" : "false";
  return member.type ? std::string(parameter.enumerator()) : concat(parameter.number);
}

LAKEKIT_INLINE std::string logical_text(const Node& logical) {
  const Node& choice = logical.at(0);
  if (!choice) return logical ? "(unknown)" : "";
  std::vector<std::string> parameters;
  for (const Node& item : choice.items) parameters.push_back(concat(item.name(), '=', parameter_text(item)));
  return parameters.empty() ? std::string(choice.name()) : concat(choice.name(), '(', join(parameters, ", "), ')');
}

}  // namespace lakekit::detail::pq_layout
