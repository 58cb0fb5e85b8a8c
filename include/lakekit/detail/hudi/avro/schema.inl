// Parsing Avro schemas.
#pragma once

#include <algorithm>
#include <map>
#include <optional>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/hudi/avro/avro.hpp"

namespace lakekit::detail::avro {

class SchemaParser {
 public:
  Result<NodePtr> parse(const json::Node& spec, std::string_view space) {
    if (spec.kind == json::Kind::string) return lookup(spec.text, space);
    Node node{.kind = Kind::choice};
    if (spec.kind == json::Kind::array) {
      for (const json::Node& branch : spec.children) LAKEKIT_CHECK(add_child(node, branch, space));
      return std::make_shared<const Node>(std::move(node));
    }
    const json::Node& type = spec["type"];
    if (!type.has_value()) return fail(Errc::corrupt, "an Avro schema has no type");
    const std::optional<Kind> kind = kind_named(type.text);
    if (!kind) return parse(type, space);
    node = {.kind = *kind,
            .logical = spec["logicalType"].text,
            .size = spec["size"].integer().value_or(-1),
            .precision = spec["precision"].integer().value_or(0),
            .scale = spec["scale"].integer().value_or(0)};
    if (*kind == Kind::fixed || *kind == Kind::enumeration || *kind == Kind::record) {
      return parse_named(node, spec, space);
    }
    if (*kind == Kind::array || *kind == Kind::map) {
      LAKEKIT_CHECK(add_child(node, spec[*kind == Kind::array ? "items" : "values"], space));
    }
    return std::make_shared<const Node>(std::move(node));
  }

 private:
  static std::optional<Kind> kind_named(std::string_view name) {
    constexpr std::string_view names[] = {"null",   "boolean", "int",  "long",  "float", "double", "bytes",
                                          "string", "fixed",   "enum", "array", "map",   "record"};
    const auto* found = std::find(std::begin(names), std::end(names), name);
    if (found == std::end(names)) return std::nullopt;
    return static_cast<Kind>(found - names);
  }

  static std::string qualified(std::string_view name, std::string_view space) {
    return name.find('.') != name.npos || space.empty() ? std::string(name) : concat(space, '.', name);
  }

  Result<NodePtr> lookup(const std::string& name, std::string_view space) const {
    if (const auto kind = kind_named(name); kind && *kind <= Kind::string) {
      return std::make_shared<const Node>(Node{.kind = *kind});
    }
    auto found = named_.find(qualified(name, space));
    if (found == named_.end()) found = named_.find(name);
    if (found == named_.end()) return fail(Errc::corrupt, "an Avro schema names the unknown type ", quote(name));
    if (!found->second) return fail(Errc::unsupported, "the Avro type ", quote(name), " is recursive");
    return found->second;
  }

  Status add_child(Node& node, const json::Node& spec, std::string_view space) {
    constexpr uint64_t most_nodes = 200'000;
    LAKEKIT_TRY(NodePtr child, parse(spec, space));
    node.depth = std::max(node.depth, child->depth + 1);
    node.weight += child->weight;
    node.children.push_back(std::move(child));
    if (node.depth <= max_depth && node.weight <= most_nodes) return {};
    return fail(Errc::unsupported, "an Avro schema nests deeper than ", max_depth, " levels or has over ", most_nodes,
                " types");
  }

  Result<NodePtr> parse_named(Node& node, const json::Node& spec, std::string_view space) {
    const std::string name =
        qualified(spec["name"].text, spec["namespace"].has_value() ? spec["namespace"].text : space);
    const size_t dot = name.rfind('.');
    const std::string_view inner = std::string_view(name).substr(0, dot == name.npos ? 0 : dot);
    if (node.kind == Kind::fixed && (node.size < 0 || node.size > INT32_MAX)) {
      return fail(Errc::corrupt, "the Avro type ", quote(name), " has no valid size");
    }
    named_[name] = nullptr;
    if (node.kind == Kind::enumeration) {
      for (const json::Node& symbol : spec["symbols"].children) node.names.push_back(symbol.text);
    } else if (node.kind == Kind::record) {
      for (const json::Node& field : spec["fields"].children) {
        node.names.push_back(field["name"].text);
        LAKEKIT_CHECK(add_child(node, field["type"], inner));
      }
    }
    return named_[name] = std::make_shared<const Node>(std::move(node));
  }

  std::map<std::string, NodePtr> named_;  // null while it is being parsed
};

LAKEKIT_INLINE Result<NodePtr> parse_schema(std::string_view text) {
  LAKEKIT_TRY(const json::Node spec, json::parse(text));
  return SchemaParser().parse(spec, "");
}

}  // namespace lakekit::detail::avro
