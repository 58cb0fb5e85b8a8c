// Where each column of a scan comes from, in one file.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/parquet/read/decode/variant.hpp"
#include "lakekit/detail/parquet/read/plan/binding.hpp"

namespace lakekit::detail::pq_read {

class Binder {
 public:
  Binder(const Tree& tree, bool by_id) : tree_(tree), by_id_(by_id) {}

  // `hint` is where the field would be if the file had the table's own schema.
  const Node* find(const Node& parent, const Field& physical, size_t hint) const {
    const std::span<const Field> fields = parent.stored.fields();
    if (by_id_ && physical.id) {
      if (hint < fields.size() && fields[hint].id == physical.id) return &parent.children[hint];
      for (const Node& child : parent.children) {
        if (child.field.id == physical.id) return &child;
      }
      return nullptr;
    }
    if (hint < fields.size() && fields[hint].name == physical.name) return &parent.children[hint];
    const auto index = find_member(parent.stored, physical.name);
    return index ? &parent.children[*index] : nullptr;
  }

  Result<Binding> bind(const Field& wanted, const Type& physical, const Node* node) const {
    Binding binding{.type = wanted.type, .nullable = wanted.nullable, .node = node};
    const bool untyped = node && node->stored.id() == TypeId::null && wanted.type.id() != TypeId::null;
    if (!node || (untyped && node->levels.repetition == 0)) {
      binding.constant = Value::null(wanted.type);
    } else if (node->children.empty()) {
      LAKEKIT_CHECK(bind_leaf(binding));
    } else if (wanted.type.id() == TypeId::variant && node->stored.id() == TypeId::structure) {
      LAKEKIT_CHECK(bind_variant(binding));
    } else if (wanted.type.id() == node->stored.id()) {
      LAKEKIT_CHECK(bind_children(binding, physical));
    } else {
      return mismatch(binding);
    }
    return binding;
  }

 private:
  static Error mismatch(const Binding& binding) {
    return fail(Errc::corrupt, quote(binding.node->field.name), " holds ", binding.node->field.type.to_string(),
                ", which cannot be read as ", binding.type.to_string());
  }

  Status bind_leaf(Binding& binding) const {
    const Leaf& leaf = tree_.leaves[binding.node->leaf];
    if (!leaf.refusal.empty()) return fail(Errc::unsupported, leaf.refusal);
    if (leaf.type != binding.type && !check_cast(leaf.type, binding.type)) return mismatch(binding);
    binding.kind = Binding::Kind::leaf;
    return {};
  }

  Status bind_variant(Binding& binding) const {
    const Type& stored = binding.node->stored;
    LAKEKIT_CHECK(check_variant_layout(stored));
    binding.kind = Binding::Kind::variant;
    LAKEKIT_TRY(binding.children.emplace_back(), Binder(tree_, false).bind({.type = stored}, stored, binding.node));
    return {};
  }

  // The element of a list, and the key and value of a map, are known by their position.
  Status bind_children(Binding& binding, const Type& physical) const {
    const Node& node = *binding.node;
    const bool list = binding.type.layout() == Layout::list;
    binding.kind = list ? Binding::Kind::list : Binding::Kind::structure;
    bool any_in_file = false;
    for (size_t i = 0; i < binding.type.fields().size(); ++i) {
      const Field& named = physical.fields()[i];
      const Node* child =
          list || node.is_map_entry ? &node.children[std::min(i, node.children.size() - 1)] : find(node, named, i);
      LAKEKIT_TRY(Binding inner, bind(binding.type.fields()[i], named.type, child));
      any_in_file = any_in_file || inner.kind != Binding::Kind::constant;
      binding.children.push_back(std::move(inner));
    }
    if (any_in_file) return {};
    const Node* leaf = &node;
    while (!leaf->children.empty()) leaf = &leaf->children[0];
    binding.children.push_back({.kind = Binding::Kind::leaf, .type = leaf->stored, .node = leaf});
    return {};
  }

  const Tree& tree_;
  bool by_id_;
};

LAKEKIT_INLINE Result<BoundFile> bind_file(const Plan& plan, Input input) {
  BoundFile bound{std::move(input), std::vector<Binding>(plan.schema.size())};
  const File& file = *bound.file;
  if (plan.match_by_id && !file.tree().has_field_ids) {
    return fail(Errc::corrupt, file.path(), ": the table maps its columns by id, and this file has no field ids");
  }
  const Binder binder(file.tree(), plan.match_by_id);
  for (const size_t column : plan.used_columns) {
    const Field& wanted = plan.schema[column];
    Binding& binding = bound.columns[column];
    binding.type = wanted.type;
    const auto slot = std::find(plan.constant_columns.begin(), plan.constant_columns.end(), column);
    if (slot != plan.constant_columns.end()) {
      const Value& value = bound.constants[static_cast<size_t>(slot - plan.constant_columns.begin())];
      binding.constant = value.is_null() ? Value::null(wanted.type) : value;
    } else if (column == plan.position_column) {
      binding.kind = Binding::Kind::position;
    } else {
      const Field& physical = plan.physical[column];
      auto found = binder.bind(wanted, physical.type, binder.find(file.tree().root, physical, column));
      if (!found) return found.error().at(file.path(), ", column ", quote(wanted.name));
      binding = *std::move(found);
    }
  }
  return bound;
}

LAKEKIT_INLINE const Binding& BoundFile::at(std::span<const size_t> path) const {
  const Binding* binding = &columns[path[0]];
  for (size_t depth = 1; depth < path.size() && binding->kind == Binding::Kind::structure; ++depth) {
    binding = &binding->children[path[depth]];
  }
  return *binding;
}

LAKEKIT_INLINE void collect_leaves(const Binding& binding, std::vector<size_t>& leaves) {
  if (binding.kind == Binding::Kind::leaf) leaves.push_back(binding.node->leaf);
  for (const Binding& child : binding.children) collect_leaves(child, leaves);
}

}  // namespace lakekit::detail::pq_read
