// A file's schema as a tree of our types.
#pragma once

#include <optional>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/parquet/read/file/tree.hpp"

namespace lakekit::detail::pq_read {

inline Type unannotated_type(const pq::SchemaElement& element) {
  // INT96 is read in microseconds: 64 bits of nanoseconds end in the year 2262.
  static constexpr TypeId ids[] = {TypeId::boolean, TypeId::int32,   TypeId::int64, TypeId::timestamp,
                                   TypeId::float32, TypeId::float64, TypeId::binary};
  if (element.physical == pq::Physical::fixed) return Type::fixed_binary(element.type_length);
  return ids[static_cast<size_t>(*element.physical)];
}

inline std::optional<Type> integer_type(const pq::LogicalType& logical, pq::Physical physical) {
  if (physical == pq::Physical::int64 && logical.bit_width == 64) {
    return logical.is_signed ? TypeId::int64 : TypeId::uint64;
  }
  if (physical != pq::Physical::int32) return std::nullopt;
  if (logical.bit_width == 8) return logical.is_signed ? TypeId::int8 : TypeId::uint8;
  if (logical.bit_width == 16) return logical.is_signed ? TypeId::int16 : TypeId::uint16;
  return logical.is_signed ? TypeId::int32 : TypeId::uint32;
}

inline std::optional<Type> byte_array_type(pq::Logical kind) {
  switch (kind) {
    case pq::Logical::string:
      return TypeId::string;
    case pq::Logical::enumeration:
      return Type(TypeId::string).annotated(Annotation::enumeration);
    case pq::Logical::json:
      return Type(TypeId::string).annotated(Annotation::json);
    case pq::Logical::bson:
      return Type(TypeId::binary).annotated(Annotation::bson);
    case pq::Logical::geometry:
      return Type(TypeId::binary).annotated(Annotation::geometry);
    case pq::Logical::geography:
      return Type(TypeId::binary).annotated(Annotation::geography);
    default:
      return std::nullopt;
  }
}

inline bool is_readable_decimal(const pq::LogicalType& logical) {
  return logical.precision >= 1 && logical.precision <= 38 && logical.scale >= 0 && logical.scale <= logical.precision;
}

// None if the annotation does not suit the physical type, in which case it is ignored.
inline std::optional<Type> annotated_type(const pq::SchemaElement& element) {
  using pq::Logical, pq::Physical;
  const pq::LogicalType& logical = element.logical;
  const Physical physical = *element.physical;
  const bool integer = physical == Physical::int32 || physical == Physical::int64;
  const int32_t length = physical == Physical::fixed ? element.type_length : 0;
  if (logical.kind == Logical::null) return TypeId::null;
  if (logical.kind == Logical::integer) return integer_type(logical, physical);
  if (logical.kind == Logical::decimal && is_readable_decimal(logical) &&
      (integer || physical == Physical::fixed || physical == Physical::byte_array)) {
    return Type::decimal(logical.precision, logical.scale);
  }
  if (logical.kind == Logical::date && physical == Physical::int32) return TypeId::date;
  if (logical.kind == Logical::time && integer) return Type::temporal(TypeId::time, logical.unit);
  if (logical.kind == Logical::timestamp && physical == Physical::int64) {
    return Type::temporal(logical.utc ? TypeId::timestamp : TypeId::timestamp_ntz, logical.unit);
  }
  if (logical.kind == Logical::uuid && length == 16) return TypeId::uuid;
  if (logical.kind == Logical::float16 && length == 2) return Type(TypeId::float32).annotated(Annotation::float16);
  if (logical.kind == Logical::interval && length == 12) return Type::fixed_binary(12).annotated(Annotation::interval);
  return physical == Physical::byte_array ? byte_array_type(logical.kind) : std::nullopt;
}

inline std::string refusal_of(const pq::SchemaElement& element) {
  const pq::LogicalType& logical = element.logical;
  if (logical.kind == pq::Logical::decimal && !is_readable_decimal(logical)) {
    return concat("decimal(", logical.precision, ",", logical.scale, ") is not supported: 38 digits are the most");
  }
  if (logical.kind == pq::Logical::timestamp && element.physical == pq::Physical::fixed) {
    return "timestamps of more than 64 bits are not supported";
  }
  return {};
}

class TreeBuilder {
 public:
  TreeBuilder(std::span<const pq::SchemaElement> elements, Reservation& memory)
      : elements_(elements), memory_(memory) {}

  Result<Tree> build() {
    const pq::SchemaElement& root = elements_[next_++];
    LAKEKIT_CHECK(add_fields(root, Place{}, tree_.root));
    if (next_ != elements_.size()) return fail(Errc::corrupt, "the schema has elements outside its root");
    const std::span<const Field> fields = tree_.root.stored.fields();
    tree_.schema = Schema(std::vector<Field>(fields.begin(), fields.end()));
    return std::move(tree_);
  }

 private:
  // What a node inherits.
  struct Place {
    Levels levels = {};
    int depth = 0;
    std::string path = {};

    Place inside_repetition() const {
      const auto exists = static_cast<uint8_t>(levels.present + 1);
      return {{exists, exists, static_cast<uint8_t>(levels.repetition + 1)}, depth + 1, path};
    }
    void enter(const std::string& name) { path.append(path.empty() ? "" : ".").append(name); }
  };

  static bool is_group(const pq::SchemaElement& element) { return !element.physical || element.num_children > 0; }
  static bool is_empty(const Node& node) { return node.stored.is_nested() && node.children.empty(); }

  const pq::SchemaElement* peek(size_t ahead = 0) const {
    return next_ + ahead < elements_.size() ? &elements_[next_ + ahead] : nullptr;
  }

  Result<Node> read_field(Place place) {
    if (!peek()) return fail(Errc::corrupt, "the schema ends inside ", quote(place.path));
    const pq::SchemaElement& element = elements_[next_++];
    place.enter(element.name);
    if (element.repetition > pq::Repetition::repeated) {
      return fail(Errc::corrupt, "column ", quote(place.path), " has an unknown repetition");
    }
    if (element.repetition != pq::Repetition::repeated) return read_value(element, place);
    LAKEKIT_TRY(Node item, read_value(element, place.inside_repetition()));
    item.field.id = std::nullopt;
    Node list = start_node(element, place);
    set_list(list, std::move(item));
    return list;
  }

  Node start_node(const pq::SchemaElement& element, const Place& place) {
    tree_.has_field_ids = tree_.has_field_ids || element.field_id;
    const bool nullable = element.repetition == pq::Repetition::optional;
    return {.field = {.name = element.name, .nullable = nullable, .id = element.field_id}, .levels = place.levels};
  }

  // An element as one value, whether or not it is repeated.
  Result<Node> read_value(const pq::SchemaElement& element, Place place) {
    if (place.depth > max_type_depth) {
      return fail(Errc::unsupported, "the schema nests more than ", max_type_depth, " levels deep");
    }
    LAKEKIT_CHECK(memory_.grow(2 * (sizeof(Node) + sizeof(Field) + sizeof(Leaf)) + 3 * place.path.size()));
    if (element.repetition == pq::Repetition::optional) ++place.levels.present;
    Node node = start_node(element, place);
    const pq::Logical kind = element.logical.kind;
    const bool wraps_repeated = element.num_children == 1 && peek() && peek()->repetition == pq::Repetition::repeated;
    if (!is_group(element)) {
      LAKEKIT_CHECK(add_leaf(element, place, node));
    } else if (wraps_repeated && kind == pq::Logical::list) {
      LAKEKIT_CHECK(add_list(element, place, node));
    } else if (wraps_repeated && (kind == pq::Logical::map || kind == pq::Logical::map_key_value)) {
      LAKEKIT_CHECK(add_map(place, node));
    } else {
      LAKEKIT_CHECK(add_fields(element, place, node));
      if (kind == pq::Logical::variant) node.field.type = TypeId::variant;
    }
    return node;
  }

  Status add_leaf(const pq::SchemaElement& element, const Place& place, Node& node) {
    static constexpr size_t widths[] = {0, 4, 8, 12, 4, 8, 0};
    const pq::Physical physical = *element.physical;
    if (physical > pq::Physical::fixed || (physical == pq::Physical::fixed && element.type_length <= 0)) {
      return fail(Errc::corrupt, "column ", quote(place.path), " has an invalid physical type");
    }
    const std::optional<Type> annotated = annotated_type(element);
    node.stored = node.field.type = annotated ? *annotated : unannotated_type(element);
    node.field.nullable = node.field.nullable || node.stored.id() == TypeId::null;
    node.leaf = tree_.leaves.size();
    tree_.leaves.push_back({
        .path = place.path,
        .physical = physical,
        .stored_width = physical == pq::Physical::fixed ? static_cast<size_t>(element.type_length)
                                                        : widths[static_cast<size_t>(physical)],
        .type = node.stored,
        .levels = place.levels,
        .nested = place.depth > 1 || place.levels.repetition > 0,
        .unknown_annotation = !annotated && element.logical.kind != pq::Logical::none,
        .refusal = refusal_of(element),
    });
    return {};
  }

  Status add_fields(const pq::SchemaElement& group, Place place, Node& node) {
    ++place.depth;
    std::vector<Field> fields;
    for (int32_t i = 0; i < group.num_children; ++i) {
      LAKEKIT_TRY(Node child, read_field(place));
      if (is_empty(child)) continue;
      fields.push_back(child.field);
      node.children.push_back(std::move(child));
    }
    node.stored = node.field.type = Type::structure(std::move(fields));
    return {};
  }

  static void set_list(Node& list, Node item) {
    list.stored = list.field.type = Type::list(item.field);
    if (!is_empty(item)) list.children.push_back(std::move(item));
  }

  Status add_list(const pq::SchemaElement& list, const Place& place, Node& node) {
    const pq::SchemaElement& repeated = elements_[next_++];
    const bool is_element = !is_group(repeated) || repeated.num_children != 1 || repeated.name == "array" ||
                            repeated.name == list.name + "_tuple" ||
                            (peek() && peek()->repetition == pq::Repetition::repeated);
    Place inner = place.inside_repetition();
    inner.enter(repeated.name);
    LAKEKIT_TRY(Node item, is_element ? read_value(repeated, inner) : read_field(inner));
    set_list(node, std::move(item));
    return {};
  }

  // A map without values is read as a list of its keys.
  Status add_map(const Place& place, Node& node) {
    const pq::SchemaElement& repeated = elements_[next_++];
    Place inner = place.inside_repetition();
    inner.enter(repeated.name);
    Node entry = start_node(repeated, inner);
    LAKEKIT_CHECK(add_fields(repeated, inner, entry));
    if (entry.children.size() == 1) {
      set_list(node, std::move(entry.children[0]));
      return {};
    }
    if (entry.children.size() != 2) return fail(Errc::corrupt, "map ", quote(place.path), " is not of keys and values");
    node.stored = node.field.type = Type::map(entry.children[0].field, entry.children[1].field);
    entry.field = node.stored.fields()[0];
    entry.stored = entry.field.type;
    entry.is_map_entry = true;
    node.children.push_back(std::move(entry));
    return {};
  }

  std::span<const pq::SchemaElement> elements_;
  Reservation& memory_;
  size_t next_ = 0;
  Tree tree_;
};

LAKEKIT_INLINE Result<Tree> build_tree(std::span<const pq::SchemaElement> elements, Reservation& memory) {
  return TreeBuilder(elements, memory).build();
}

}  // namespace lakekit::detail::pq_read
