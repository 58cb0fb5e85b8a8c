#include "capi/layout.hpp"

#include <cstring>

#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/struct_mapping.hpp"

namespace lakekit::capi {
namespace {

using detail::fail;
using detail::quote;

/// In the order of `enum lakekit_type`.
constexpr TypeId column_types[] = {TypeId::boolean, TypeId::int8,   TypeId::int16,  TypeId::int32,     TypeId::int64,
                                   TypeId::uint8,   TypeId::uint16, TypeId::uint32, TypeId::uint64,    TypeId::float32,
                                   TypeId::float64, TypeId::string, TypeId::binary, TypeId::timestamp, TypeId::date};
static_assert(std::size(column_types) == LAKEKIT_DATE);

size_t element_size(const lakekit_field& member) {
  return member.count == 0 ? member.size : member.size / member.count;
}

Result<Field> field_of(const lakekit_field& member, size_t struct_size) {
  if (member.type < LAKEKIT_BOOL || member.type > LAKEKIT_DATE) {
    return fail(Errc::invalid_argument, member.type, " is not a lakekit_type");
  }
  if (member.size == 0 || member.offset > struct_size || member.size > struct_size - member.offset) {
    return fail(Errc::invalid_argument, member.size, " bytes at offset ", member.offset, " are no part of a struct of ",
                struct_size);
  }
  if (member.count != 0 && member.size % member.count != 0) {
    return fail(Errc::invalid_argument, member.size, " bytes are not an array of ", member.count);
  }
  const Type type = column_types[member.type - LAKEKIT_BOOL];
  const size_t width = member.type == LAKEKIT_BOOL ? 1 : type.width();
  if (width != 0 && width != element_size(member)) {
    return fail(Errc::invalid_argument, "it has ", element_size(member), " bytes, and its type ", type.to_string(),
                " has ", width);
  }
  const bool flag_is_in_value = member.present >= member.offset && member.present - member.offset < member.size;
  if (member.optional && (member.present >= struct_size || flag_is_in_value)) {
    return fail(Errc::invalid_argument, "its flag at offset ", member.present, " is not another member of the struct");
  }
  return Field{member.name, member.count == 0 ? type : Type::list({"", type, false}), member.optional != 0};
}

void append_one(ColumnBuilder& column, const uint8_t* place, size_t size) {
  const TypeId type = column.type().id();
  if (type == TypeId::boolean) {
    column.append_bool(*place != 0);
  } else if (type == TypeId::string) {
    column.append_bytes(detail::mapping::text_at(place, size));
  } else if (type == TypeId::binary) {
    column.append_bytes(detail::as_text({place, size}));
  } else {
    detail::visit_numeric(column.type().layout(),
                          [&](auto number) { column.append_number(detail::load<decltype(number)>(place)); });
  }
}

void append_member(ColumnBuilder& column, const lakekit_field& member, const uint8_t* record) {
  if (member.optional && record[member.present] == 0) return column.append_nulls();
  if (member.count == 0) return append_one(column, record + member.offset, member.size);
  const size_t size = element_size(member);
  for (size_t at = 0; at < member.size; at += size) append_one(column.child(0), record + member.offset + at, size);
  column.close_nested();
}

Status read_one(const Column& column, size_t row, uint8_t* place, size_t size) {
  if (column.is_null(row)) return fail(Errc::invalid_data, "an array cannot hold a null");
  if (column.type.layout() == Layout::bytes) return detail::mapping::read_bytes(column, row, place, size);
  if (column.type.id() == TypeId::boolean) {
    *place = detail::get_bit(column.values.data(), row);
  } else {
    std::memcpy(place, column.values.data() + row * size, size);
  }
  return {};
}

Status read_member(const Column& column, size_t row, const lakekit_field& member, uint8_t* record) {
  if (column.is_null(row)) return {};
  if (member.optional) record[member.present] = 1;
  if (member.count == 0) return read_one(column, row, record + member.offset, member.size);
  LAKEKIT_TRY(size_t element, detail::mapping::first_element(column, row, member.count));
  const size_t size = element_size(member);
  for (size_t at = 0; at < member.size; at += size) {
    LAKEKIT_CHECK(read_one(column.children[0], element++, record + member.offset + at, size));
  }
  return {};
}

Field lenient(Field field) {
  field.nullable = true;
  if (field.type.id() == TypeId::list) field.type = Type::list(lenient(field.type.fields()[0]));
  return field;
}

}  // namespace

Result<StructLayout> StructLayout::check(const lakekit_layout* given) {
  if (!given || !given->fields || given->field_count == 0) {
    return fail(Errc::invalid_argument, "a layout needs at least one field");
  }
  StructLayout layout;
  std::vector<Field> fields;
  std::vector<Field> lenient_fields;
  for (const lakekit_field& member : std::span(given->fields, given->field_count)) {
    if (!member.name) return fail(Errc::invalid_argument, "field ", fields.size() + 1, " of the layout has no name");
    Result<Field> field = field_of(member, given->struct_size);
    if (!field) return field.error().at("member ", quote(member.name));
    lenient_fields.push_back(lenient(*field));
    fields.push_back(*std::move(field));
    layout.members_.emplace_back(member).name = nullptr;
  }
  LAKEKIT_CHECK(detail::check_names(fields));
  layout.schema_ = std::move(fields);
  layout.lenient_schema_ = std::move(lenient_fields);
  layout.struct_size_ = given->struct_size;
  return layout;
}

void StructLayout::append(BatchBuilder& builder, const uint8_t* structs, size_t count) const {
  for (size_t index = 0; index < members_.size(); ++index) {
    for (size_t row = 0; row < count; ++row) {
      append_member(builder.column(index), members_[index], structs + row * struct_size_);
    }
  }
}

Result<Column> StructLayout::fit(const Batch& batch) const {
  LAKEKIT_TRY(Column fitted, detail::mapping::fit(batch, lenient_schema_));
  for (size_t index = 0; index < members_.size(); ++index) {
    if (members_[index].optional || fitted.children[index].null_count == 0) continue;
    return fail(Errc::invalid_data, "column ", quote(schema_[index].name),
                ": it holds a null; describe the member with LAKEKIT_OPTIONAL_FIELD");
  }
  return fitted;
}

Status StructLayout::read(const Column& fitted, size_t first, uint8_t* structs, size_t count) const {
  std::memset(structs, 0, count * struct_size_);
  for (size_t index = 0; index < members_.size(); ++index) {
    for (size_t row = 0; row < count; ++row) {
      const Status read =
          read_member(fitted.children[index], first + row, members_[index], structs + row * struct_size_);
      if (!read) return read.error().at("column ", quote(schema_[index].name));
    }
  }
  return {};
}

}  // namespace lakekit::capi
