// Reading Thrift by the tables of parquet.thrift.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/parquet/layout/thrift_tree.hpp"

namespace lakekit::detail::pq_layout {

inline const Node& missing_node() {
  static const Node missing;
  return missing;
}

LAKEKIT_INLINE const Node& Node::operator[](std::string_view field) const {
  for (const Node& item : items) {
    if (item.name() == field) return item;
  }
  return missing_node();
}

LAKEKIT_INLINE const Node& Node::at(size_t index) const {
  return index < items.size() ? items[index] : missing_node();
}

LAKEKIT_INLINE std::string_view Node::enumerator() const {
  std::string_view names = member && member->type && number >= 0 ? member->type->enumerators : std::string_view();
  for (int64_t skipped = 0; skipped < number && !names.empty(); ++skipped) {
    names.remove_prefix(std::min(names.find(' '), names.size() - 1) + 1);
  }
  return names.substr(0, names.find(' '));
}

inline std::string_view wire_name(thrift::Wire wire) {
  static constexpr const char* names[] = {"stop",   "bool",   "bool", "i8",  "i16", "i32",    "i64",
                                          "double", "binary", "list", "set", "map", "struct", "uuid"};
  const auto number = static_cast<size_t>(wire);
  return number < std::size(names) ? names[number] : "unknown";
}

class TreeReader {
 public:
  explicit TreeReader(Structure& out) : in_(out.stored.bytes()), out_(out) {}

  /// Returns whether more bytes might cure a fault.
  Result<bool> read(const Definition& type) {
    path_ = type.name;
    read_fields(type, out_.root);
    LAKEKIT_CHECK(std::move(afforded_));
    out_.size = in_.position();
    if (const Status sound = in_.status(); !sound) out_.fault = sound.error().message();
    return in_.truncated();
  }

 private:
  using Wire = thrift::Wire;
  static constexpr int max_defects_of_a_kind = 16;

  void note(Defect::Kind kind, std::string wanted, std::string found) {
    const auto same = [kind](const Defect& defect) { return defect.kind == kind; };
    if (std::count_if(out_.defects.begin(), out_.defects.end(), same) >= max_defects_of_a_kind) return;
    out_.defects.push_back({kind, path_, std::move(wanted), std::move(found)});
  }

  bool has_type(Wire given, Wire wanted, const char* what) {
    if (given == wanted || (given == Wire::no && wanted == Wire::yes)) return true;
    note(Defect::Kind::wrong_type, concat(what, " must be ", wire_name(wanted)),
         concat("the file has ", wire_name(given)));
    return false;
  }

  Node& add_item(Node& parent, const Member& member) {
    if (parent.items.size() == parent.items.capacity()) {
      const size_t more = parent.items.size() + 4;
      if (Status charged = out_.memory.grow(uint64_t{more} * sizeof(Node)); !charged) {
        afforded_ = std::move(charged);
        in_.reject("out of memory");
      }
      parent.items.reserve(parent.items.size() + (in_.failed() ? 1 : more));
    }
    parent.items.push_back({&member});
    return parent.items.back();
  }

  void read_value(Node& node) {
    const Member& member = *node.member;
    if (member.wire == Wire::structure) return read_fields(member.type ? *member.type : Definition(), node);
    if (member.wire == Wire::binary) {
      node.bytes = in_.binary(Wire::binary);
      if ((member.flags & Member::text) == 0 || is_utf8(node.bytes)) return;
      return note(Defect::Kind::bad_text, "a string must be UTF-8", concat("it is ", quote(node.bytes)));
    }
    if (member.wire == Wire::real) {
      const size_t start = in_.position();
      in_.skip(Wire::real);
      if (!in_.failed()) node.bytes = out_.stored.text().substr(start, sizeof(double));
      return;
    }
    node.number = member.wire == Wire::i64 ? in_.i64(member.wire) : in_.i32(member.wire);
    if (member.type && node.enumerator().empty()) {
      note(Defect::Kind::unknown_enumerator, concat("it must be a ", member.type->name), concat("it is ", node.number));
    }
  }

  // Thrift's own readers take the elements as the type that they expect, whatever the list says.
  void read_list(Node& list) {
    const Member& member = *list.member;
    const thrift::ListHeader header = in_.list(Wire::list);
    has_type(header.type, member.wire, "the type of its elements");
    const size_t outer = path_.size();
    for (size_t index = 0; index < header.size && !in_.failed(); ++index) {
      path_ += concat('[', index, ']');
      Node& item = add_item(list, member);
      if (member.wire == Wire::yes) {
        item.number = in_.boolean_element();
      } else {
        read_value(item);
      }
      path_.resize(outer);
    }
  }

  void read_field(const Member& member, Wire given, Node& parent) {
    const bool is_list = (member.flags & Member::list) != 0;
    if (!has_type(given, is_list ? Wire::list : member.wire, "its type")) return in_.skip(given);
    if (parent[member.name]) {
      note(Defect::Kind::wrong_type, "a field must come once", "it comes twice");
      std::erase_if(parent.items, [&member](const Node& item) { return item.member == &member; });
    }
    Node& node = add_item(parent, member);
    if (is_list) return read_list(node);
    if (member.wire != Wire::yes) return read_value(node);
    node.number = given == Wire::yes;
  }

  void read_fields(const Definition& type, Node& node) {
    const size_t outer = path_.size();
    size_t count = 0;
    for (thrift::FieldHeader field; in_.next(field); ++count) {
      const auto member = std::find_if(type.members.begin(), type.members.end(),
                                       [&field](const Member& known) { return known.id == field.id; });
      if (member == type.members.end()) {
        in_.skip(field.type);
        continue;
      }
      path_.append(1, '.').append(member->name);
      read_field(*member, field.type, node);
      path_.resize(outer);
    }
    if (type.is_union && count != 1) {
      note(Defect::Kind::bad_union, concat("a ", type.name, " must have one member"), concat("it has ", count));
    }
    for (const Member& member : type.members) {
      if ((member.flags & Member::required) == 0 || node[member.name]) continue;
      note(Defect::Kind::missing, concat(type.name, '.', member.name, " is required"), "it is missing");
    }
  }

  thrift::Reader in_;
  Structure& out_;
  std::string path_;
  Status afforded_;
};

LAKEKIT_INLINE Result<Structure> read_structure(const ReadableFile& file, uint64_t offset, uint64_t limit,
                                                const Definition& type, uint64_t guess) {
  for (uint64_t size = std::min(guess, limit);; size = std::min(size * 8, limit)) {
    Structure structure;
    LAKEKIT_CHECK(file.read(offset, size, structure.stored));
    LAKEKIT_TRY(const bool cut_short, TreeReader(structure).read(type));
    if (!cut_short || size == limit) return structure;
  }
}

}  // namespace lakekit::detail::pq_layout
