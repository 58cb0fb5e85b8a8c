// Variants from the struct that they are stored as.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "lakekit/core/config.hpp"
#include "lakekit/data/builder.hpp"
#include "lakekit/parquet/read/decode/variant.hpp"

namespace lakekit::detail::pq_read {

// The two low bits of a value's first byte.
enum class VariantKind : uint8_t { primitive, short_string, object, array };

// The variant's number for a primitive that may be shredded.
inline std::optional<int> primitive_number(const Type& type) {
  const TimeUnit unit = type.unit();
  switch (type.id()) {
    case TypeId::boolean:
      return 1;
    case TypeId::int8:
    case TypeId::int16:
    case TypeId::int32:
    case TypeId::int64:
      return 3 + static_cast<int>(type.id()) - static_cast<int>(TypeId::int8);
    case TypeId::float64:
      return 7;
    case TypeId::decimal:
      return type.precision() <= 9 ? 8 : type.precision() <= 18 ? 9 : 10;
    case TypeId::date:
      return 11;
    case TypeId::timestamp:
    case TypeId::timestamp_ntz:
      if (unit == TimeUnit::millis) return std::nullopt;
      return (unit == TimeUnit::micros ? 12 : 18) + (type.id() == TypeId::timestamp_ntz);
    case TypeId::float32:
      return 14;
    case TypeId::binary:
      return 15;
    case TypeId::string:
      return 16;
    case TypeId::time:
      return unit == TimeUnit::micros ? std::optional(17) : std::nullopt;
    case TypeId::uuid:
      return 20;
    default:
      return std::nullopt;
  }
}

inline Error bad_shredding(std::string_view cause) {
  return fail(Errc::corrupt, "invalid variant: ", cause);
}

inline Status check_shredded_group(const Type& group) {
  if (group.id() != TypeId::structure) return bad_shredding("a shredded field or element is not a group");
  const auto value = find_field(group.fields(), "value");
  const auto typed_value = find_field(group.fields(), "typed_value");
  if (!value && !typed_value) return bad_shredding("there is neither 'value' nor 'typed_value'");
  if (value && group.fields()[*value].type.layout() != Layout::bytes) return bad_shredding("'value' is not binary");
  if (!typed_value) return {};
  const Type& typed = group.fields()[*typed_value].type;
  if (typed.id() != TypeId::structure && typed.id() != TypeId::list) {
    return primitive_number(typed) ? Status()
                                   : bad_shredding(concat("values cannot be shredded as ", typed.to_string()));
  }
  for (const Field& field : typed.fields()) LAKEKIT_CHECK(check_shredded_group(field.type));
  return {};
}

LAKEKIT_INLINE Status check_variant_layout(const Type& stored) {
  const auto metadata = find_field(stored.fields(), "metadata");
  if (!metadata || stored.fields()[*metadata].type.layout() != Layout::bytes) {
    return bad_shredding("there is no binary 'metadata'");
  }
  return check_shredded_group(stored);
}

// Little-endian numbers and strings from bytes that cannot be trusted. Past the end they are zero or empty.
struct VariantBytes {
  std::string_view bytes;
  bool overrun = false;

  std::string_view part(uint64_t begin, uint64_t end) {
    if (begin <= end && end <= bytes.size())
      return bytes.substr(static_cast<size_t>(begin), static_cast<size_t>(end - begin));
    overrun = true;
    return {};
  }

  uint64_t number(uint64_t offset, size_t width) {
    uint64_t value = 0;
    const std::string_view digits = part(offset, offset + width);
    std::copy(digits.begin(), digits.end(), reinterpret_cast<char*>(&value));
    return value;
  }
};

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
    VariantBytes in{metadata};
    const auto width = static_cast<size_t>(in.number(0, 1) >> 6) + 1;
    const uint64_t count = in.number(1, width);
    const uint64_t text = 1 + (count + 2) * width;
    names_.clear();
    ids_.clear();
    for (uint32_t id = 0; id < count && !in.overrun; ++id) {
      const uint64_t entry = 1 + (uint64_t{id} + 1) * width;
      names_.push_back(in.part(text + in.number(entry, width), text + in.number(entry + width, width)));
      ids_.emplace(names_.back(), id);
    }
    metadata_ = metadata;
    return in.overrun ? bad_shredding("the metadata is cut short") : Status();
  }

  void append_word(size_t number) {
    char bytes[4];
    store(bytes, static_cast<uint32_t>(number));
    out_.append(bytes, sizeof bytes);
  }

  void append_header(VariantKind kind, int detail) {
    out_.push_back(static_cast<char>(detail << 2 | static_cast<int>(kind)));
  }

  // The table of a container can be made only after its values, which start at `start`, and belongs before them.
  void move_table_forward(size_t start, size_t table) {
    const std::string moved = out_.substr(table);
    out_.resize(table);
    out_.insert(start, moved);
  }

  static const Column* child_with_value(const Column& group, std::string_view name, size_t row) {
    const auto index = find_field(group.type.fields(), name);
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
    append_header(VariantKind::primitive, *primitive_number(type) + is_false);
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
    append_header(VariantKind::array, 0b111);
    append_word(offsets.size() - 1);
    for (const size_t offset : offsets) append_word(offset);
    move_table_forward(start, table);
    return {};
  }

  // The values of the fields that were not shredded are copied as one block, so their offsets hold.
  Status append_unshredded_fields(std::string_view object, Members& members) {
    VariantBytes in{object};
    const uint64_t header = in.number(0, 1);
    if (static_cast<VariantKind>(header & 3) != VariantKind::object) {
      return bad_shredding("'value' is not an object, yet there are shredded fields");
    }
    const auto offset_width = static_cast<size_t>(header >> 2 & 3) + 1;
    const auto id_width = static_cast<size_t>(header >> 4 & 3) + 1;
    const size_t count_width = header >> 6 & 1 ? 4 : 1;
    const uint64_t count = in.number(1, count_width);
    const uint64_t offsets = 1 + count_width + count * id_width;
    const uint64_t values = offsets + (count + 1) * offset_width;
    out_.append(in.part(values, values + in.number(values - offset_width, offset_width)));
    for (uint64_t i = 0; i < count && !in.overrun; ++i) {
      const auto id = static_cast<uint32_t>(in.number(1 + count_width + i * id_width, id_width));
      if (id >= names_.size()) return bad_shredding("a field's name is not in the metadata");
      members[names_[id]] = {id, static_cast<uint32_t>(in.number(offsets + i * offset_width, offset_width))};
    }
    return in.overrun ? bad_shredding("an object is cut short") : Status();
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
    append_header(VariantKind::object, 0b11111);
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
