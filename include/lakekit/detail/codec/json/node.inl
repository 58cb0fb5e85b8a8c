// Building and printing JSON trees.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/node.hpp"
#include "lakekit/detail/codec/json/number.hpp"
#include "lakekit/detail/codec/json/writer.hpp"

namespace lakekit::detail::json {

LAKEKIT_INLINE const Node& Node::operator[](Label name) const {
  for (size_t i = kind == Kind::object ? children.size() : 0; i-- > 0;) {
    if (children[i].key == name) return children[i];
  }
  static const Node missing;
  return missing;
}

LAKEKIT_INLINE std::optional<int64_t> Node::integer() const {
  int64_t value;
  if (kind != Kind::number || !parse_integer(text, value)) return std::nullopt;
  return value;
}

inline void write_node(Writer& writer, const Node& node) {
  if (node.kind == Kind::object) {
    writer.begin_object();
    for (const Node& child : node.children) write_node(writer.key(child.key), child);
    writer.end_object();
  } else if (node.kind == Kind::array) {
    writer.begin_array();
    for (const Node& child : node.children) write_node(writer, child);
    writer.end_array();
  } else if (node.kind == Kind::string) {
    writer.string(node.text);
  } else {
    writer.raw(node.has_value() ? std::string_view(node.text) : "null");
  }
}

LAKEKIT_INLINE std::string Node::to_json() const {
  std::string out;
  Writer writer(out);
  write_node(writer, *this);
  return out;
}

LAKEKIT_INLINE Node read_node(Reader& reader) {
  Node node{.kind = reader.peek()};
  if (node.kind == Kind::object) {
    reader.enter_object();
    for (std::string_view key; reader.next_key(key);) {
      std::string name(key);
      node.children.push_back(read_node(reader));
      node.children.back().key = std::move(name);
    }
  } else if (node.kind == Kind::array) {
    for (reader.enter_array(); reader.next_element();) node.children.push_back(read_node(reader));
  } else if (!reader.take_null()) {
    node.text = node.kind == Kind::string ? reader.string() : reader.skip();
  }
  return node;
}

LAKEKIT_INLINE Result<Node> parse(std::string_view text, Errc code) {
  Reader reader(text, code);
  Node node = read_node(reader);
  LAKEKIT_CHECK(reader.finish());
  return node;
}

}  // namespace lakekit::detail::json
