// Variants from the struct that they are stored as.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/parquet/format/variant.hpp"
#include "lakekit/detail/parquet/read/decode/variant.hpp"

namespace lakekit::detail::pq_read {

// None for a type that values may not be shredded as.
inline std::optional<pq::variant::Primitive> primitive_of(const Type& type) {
  using pq::variant::Primitive;
  if (type.unit() == TimeUnit::millis) return std::nullopt;
  const bool micros = type.unit() == TimeUnit::micros;
  switch (type.id()) {
    case TypeId::boolean:
      return Primitive::yes;
    case TypeId::int8:
      return Primitive::int8;
    case TypeId::int16:
      return Primitive::int16;
    case TypeId::int32:
      return Primitive::int32;
    case TypeId::int64:
      return Primitive::int64;
    case TypeId::float32:
      return Primitive::float32;
    case TypeId::float64:
      return Primitive::float64;
    case TypeId::decimal:
      if (type.precision() <= 9) return Primitive::decimal4;
      return type.precision() <= 18 ? Primitive::decimal8 : Primitive::decimal16;
    case TypeId::date:
      return Primitive::date;
    case TypeId::time:
      return micros ? std::optional(Primitive::time) : std::nullopt;
    case TypeId::timestamp:
      return micros ? Primitive::timestamp : Primitive::timestamp_nanos;
    case TypeId::timestamp_ntz:
      return micros ? Primitive::timestamp_ntz : Primitive::timestamp_ntz_nanos;
    case TypeId::binary:
      return Primitive::binary;
    case TypeId::string:
      return Primitive::string;
    case TypeId::uuid:
      return Primitive::uuid;
    default:
      return std::nullopt;
  }
}

inline Error bad_shredding(Label cause) {
  return fail(Errc::corrupt, "invalid variant: ", cause);
}

inline Status check_shredded_group(const Type& group) {
  if (group.id() != TypeId::structure) return bad_shredding("a shredded field or element is not a group");
  const auto value = find_member(group, "value");
  const auto typed_value = find_member(group, "typed_value");
  if (!value && !typed_value) return bad_shredding("there is neither 'value' nor 'typed_value'");
  if (value && group.fields()[*value].type.layout() != Layout::bytes) return bad_shredding("'value' is not binary");
  if (!typed_value) return {};
  const Type& typed = group.fields()[*typed_value].type;
  if (typed.id() != TypeId::structure && typed.id() != TypeId::list) {
    return primitive_of(typed) ? Status() : bad_shredding(concat("values cannot be shredded as ", typed.to_string()));
  }
  for (const Field& field : typed.fields()) LAKEKIT_CHECK(check_shredded_group(field.type));
  return {};
}

LAKEKIT_INLINE Status check_variant_layout(const Type& stored) {
  const auto metadata = find_member(stored, "metadata");
  if (!metadata || stored.fields()[*metadata].type.layout() != Layout::bytes) {
    return bad_shredding("there is no binary 'metadata'");
  }
  return check_shredded_group(stored);
}

// Rebuilds the encoded value of one row after another. Containers use 4-byte ids and offsets throughout.
class Unshredder {
 public:
  Result<std::string_view> rebuild(const Column& stored, std::string_view metadata, size_t row) {
    if (metadata != metadata_ || metadata.empty()) LAKEKIT_CHECK(read_names(metadata));
    out_.clear();
    LAKEKIT_TRY(const bool present, append_group(stored, row));
    if (!present) out_.push_back('\0');
    return std::string_view(out_);
  }

 private:
  using Members = std::map<std::string_view, std::pair<uint32_t, uint32_t>>;  // id and offset, in the order of names

  Status read_names(std::string_view metadata) {
    bool broken = false;
    pq::variant::Cursor text{metadata, broken};
    const auto width = static_cast<size_t>(text.take_unsigned(1) >> 6) + 1;
    const uint64_t count = text.take_unsigned(width);
    pq::variant::Cursor offsets{text.take((count + 1) * width), broken};
    uint64_t start = offsets.take_unsigned(width);
    text.take(start);
    names_.clear();
    ids_.clear();
    for (uint32_t id = 0; id < count && !broken; ++id) {
      const uint64_t end = offsets.take_unsigned(width);
      names_.push_back(text.take(end - std::exchange(start, end)));
      ids_.emplace(names_.back(), id);
    }
    metadata_ = metadata;
    return broken ? bad_shredding("the metadata is cut short") : Status();
  }

  void append_word(size_t number) {
    char bytes[4];
    store(bytes, static_cast<uint32_t>(number));
    out_.append(bytes, sizeof bytes);
  }

  void append_header(pq::variant::Kind kind, int detail) {
    out_.push_back(static_cast<char>(detail << 2 | static_cast<int>(kind)));
  }

  // The table of a container can be made only after its values, which start at `start`, and belongs before them.
  void move_table_forward(size_t start, size_t table) {
    const std::string moved = out_.substr(table);
    out_.resize(table);
    out_.insert(start, moved);
  }

  static const Column* child_with_value(const Column& group, std::string_view name, size_t row) {
    const auto index = find_member(group.type, name);
    return index && !group.is_null(row) && !group.children[*index].is_null(row) ? &group.children[*index] : nullptr;
  }

  // False if the value is missing.
  Result<bool> append_group(const Column& group, size_t row) {
    const Column* value = child_with_value(group, "value", row);
    const Column* typed = child_with_value(group, "typed_value", row);
    if (!typed) {
      if (value) out_.append(value->bytes_at(row));
      return value != nullptr;
    }
    if (typed->type.id() == TypeId::structure) {
      LAKEKIT_CHECK(append_object(*typed, value, row));
    } else if (value) {
      return bad_shredding("'value' and 'typed_value' are both set");
    } else if (typed->type.id() == TypeId::list) {
      LAKEKIT_CHECK(append_array(*typed, row));
    } else {
      append_primitive(*typed, row);
    }
    return true;
  }

  void append_primitive(const Column& column, size_t row) {
    const Type& type = column.type;
    const bool is_false = type.id() == TypeId::boolean && !get_bit(column.values.data(), row);
    append_header(pq::variant::Kind::primitive,
                  static_cast<int>(is_false ? pq::variant::Primitive::no : *primitive_of(type)));
    if (type.layout() == Layout::bytes) {
      append_word(column.bytes_at(row).size());
      out_.append(column.bytes_at(row));
      return;
    }
    const bool decimal = type.id() == TypeId::decimal;
    if (decimal) out_.push_back(static_cast<char>(type.scale()));
    out_.append(column.values.as<char>() + row * type.width(), decimal && type.precision() <= 9 ? 4 : type.width());
  }

  Status append_array(const Column& list, size_t row) {
    const int32_t* bounds = list.offsets.as<int32_t>() + row;
    const size_t start = out_.size();
    std::vector<size_t> offsets = {0};
    for (int32_t item = bounds[0]; item < bounds[1]; ++item) {
      LAKEKIT_TRY(const bool present, append_group(list.children[0], static_cast<size_t>(item)));
      if (!present) out_.push_back('\0');
      offsets.push_back(out_.size() - start);
    }
    const size_t table = out_.size();
    append_header(pq::variant::Kind::array, 0b111);
    append_word(offsets.size() - 1);
    for (const size_t offset : offsets) append_word(offset);
    move_table_forward(start, table);
    return {};
  }

  // The values of the fields that were not shredded are copied as one block, so their offsets hold.
  Status append_unshredded_fields(std::string_view object, Members& members) {
    bool broken = false;
    pq::variant::Cursor in{object, broken};
    const uint64_t header = in.take_unsigned(1);
    if (static_cast<pq::variant::Kind>(header & 3) != pq::variant::Kind::object) {
      return bad_shredding("'value' is not an object, yet there are shredded fields");
    }
    const auto offset_width = static_cast<size_t>(header >> 2 & 3) + 1;
    const auto id_width = static_cast<size_t>(header >> 4 & 3) + 1;
    const uint64_t count = in.take_unsigned(header >> 6 & 1 ? 4 : 1);
    pq::variant::Cursor ids{in.take(count * id_width), broken};
    pq::variant::Cursor offsets{in.take(count * offset_width), broken};
    out_.append(in.take(in.take_unsigned(offset_width)));
    for (uint64_t i = 0; i < count && !broken; ++i) {
      const auto id = static_cast<uint32_t>(ids.take_unsigned(id_width));
      if (id >= names_.size()) return bad_shredding("a field's name is not in the metadata");
      members[names_[id]] = {id, static_cast<uint32_t>(offsets.take_unsigned(offset_width))};
    }
    return broken ? bad_shredding("an object is cut short") : Status();
  }

  Status append_object(const Column& fields, const Column* rest, size_t row) {
    const size_t start = out_.size();
    Members members;
    if (rest) LAKEKIT_CHECK(append_unshredded_fields(rest->bytes_at(row), members));
    for (size_t i = 0; i < fields.children.size(); ++i) {
      const std::string_view name = fields.type.fields()[i].name;
      const auto offset = static_cast<uint32_t>(out_.size() - start);
      members.erase(name);
      LAKEKIT_TRY(const bool present, append_group(fields.children[i], row));
      if (!present) continue;
      const auto id = ids_.find(name);
      if (id == ids_.end()) return bad_shredding("a shredded field's name is not in the metadata");
      members[name] = {id->second, offset};
    }
    const size_t table = out_.size();
    append_header(pq::variant::Kind::object, 0b11111);
    append_word(members.size());
    for (const auto& member : members) append_word(member.second.first);
    for (const auto& member : members) append_word(member.second.second);
    append_word(table - start);
    move_table_forward(start, table);
    return {};
  }

  std::string_view metadata_;
  std::vector<std::string_view> names_;
  std::map<std::string_view, uint32_t> ids_;
  std::string out_;
};

LAKEKIT_INLINE Result<Column> assemble_variants(const Column& stored) {
  const std::span<const Field> fields = stored.type.fields();
  const Column& metadata = stored.children[*find_field(fields, "metadata")];
  const auto value = find_field(fields, "value");
  Column variants{
      .type = TypeId::variant, .length = stored.length, .null_count = stored.null_count, .validity = stored.validity};
  variants.children.push_back(metadata);
  const bool complete = value && stored.children[*value].null_count <= stored.null_count;
  if (complete && !find_field(fields, "typed_value")) {
    variants.children.push_back(stored.children[*value]);
  } else {
    ColumnBuilder values(TypeId::binary);
    Unshredder unshredder;
    for (size_t row = 0; row < stored.length; ++row) {
      std::string_view encoded;
      if (!stored.is_null(row)) {
        LAKEKIT_TRY(encoded, unshredder.rebuild(stored, metadata.bytes_at(row), row));
      }
      values.append_bytes(encoded);
    }
    LAKEKIT_TRY(variants.children.emplace_back(), values.finish());
  }
  for (Column& child : variants.children) {
    child.type = TypeId::binary;
    child.null_count = 0;
  }
  return variants;
}

}  // namespace lakekit::detail::pq_read
