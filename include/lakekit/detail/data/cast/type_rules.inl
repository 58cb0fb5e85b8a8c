// Which types convert to, widen to and combine with which.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/cast/field_union.hpp"
#include "lakekit/detail/data/durations.hpp"
#include "lakekit/detail/data/field_index.hpp"
#include "lakekit/detail/data/numbers.hpp"

namespace lakekit::detail {
namespace casting {

inline bool is_bytes(const Type& type) {
  return type.layout() == Layout::bytes || type.layout() == Layout::fixed;
}

inline bool is_instant(const Type& type) {
  return type.id() == TypeId::date || type.is_timestamp();
}

inline bool flat_types_convert(const Type& from, const Type& to, CastMode mode) {
  if (from.is_nested() || to.is_nested()) return false;
  if (from.id() == to.id() || from.id() == TypeId::string || to.id() == TypeId::string) return true;
  if (from.is_numeric() && to.is_numeric()) return true;
  if ((is_bytes(from) && is_bytes(to)) || (is_instant(from) && is_instant(to))) return true;
  const Type& other = from.is_numeric() ? to : from;
  if (!from.is_numeric() && !to.is_numeric()) return false;
  return other.id() == TypeId::boolean || (mode != CastMode::exact && other.id() == TypeId::timestamp);
}

inline Status check_fields(const Type& from, const Type& to, CastMode mode) {
  for (const Field& field : from.fields()) {
    const auto match = find_member(to, field.name);
    if (!match) return fail(Errc::invalid_argument, "field '", field.name, "' has no place in ", to.to_string());
    LAKEKIT_CHECK(check_cast(field.type, to.fields()[*match].type, mode));
  }
  for (const Field& field : to.fields()) {
    if (!field.nullable && !find_member(from, field.name)) {
      return fail(Errc::invalid_argument, "field '", field.name, "' is NOT NULL, and missing from ", from.to_string());
    }
  }
  return {};
}

inline bool number_widens(const Type& from, const Type& to) {
  if (from.is_float()) return to.id() == TypeId::float64;
  if (to.is_float()) return from.is_integer() && from.width() < to.width();
  if (to.is_integer()) {
    return from.is_integer() && range_of(to).holds(range_of(from).low) && range_of(to).holds(range_of(from).high);
  }
  const Type digits = as_decimal(from);
  return to.scale() >= digits.scale() && to.precision() - to.scale() >= digits.precision() - digits.scale();
}

inline Type common_number(const Type& a, const Type& b) {
  if (a.is_float() || b.is_float()) return TypeId::float64;
  if (a.is_integer() && b.is_integer()) {
    for (const Type& wide : {a, b, Type(TypeId::int16), Type(TypeId::int32), Type(TypeId::int64)}) {
      if (number_widens(a, wide) && number_widens(b, wide)) return wide;
    }
  }
  const Type x = as_decimal(a);
  const Type y = as_decimal(b);
  const int whole = std::max(x.precision() - x.scale(), y.precision() - y.scale());
  const int scale = std::min(std::max(x.scale(), y.scale()), 38 - whole);
  return Type::decimal(whole + scale, scale);
}

inline Status take_common_type(Field& field, const Field& other, const std::string&) {
  const auto type = common_type(field.type, other.type);
  if (!type) return fail(Errc::invalid_argument, "no common type");
  field.type = *type;
  return {};
}

inline Status demand_same(Field& field, const Field& other, const std::string& path) {
  if (field.name != other.name) {
    return fail(Errc::invalid_data, "column ", path, " is spelt ", quote_name(other.name), ", not ",
                quote_name(field.name));
  }
  LAKEKIT_CHECK(share_duration_units(field, other));
  if (field.type.id() == TypeId::null) field.type = other.type;
  if (other.type.id() == TypeId::null || field.type == other.type) return {};
  return fail(Errc::invalid_data, "column ", path, " is ", other.type.to_string(), ", not ", field.type.to_string());
}

}  // namespace casting

LAKEKIT_INLINE Result<std::vector<Field>> unite_fields(std::span<const Field> base, std::span<const Field> more,
                                                       NotNull not_null, SettleField settle,
                                                       const std::string& prefix) {
  std::vector<Field> fields(base.begin(), base.end());
  for (Field& field : fields) field.nullable |= not_null == NotNull::gives_way;  // until `more` shows otherwise
  FieldIndex names;
  for (size_t at = 0; at < more.size(); ++at) {
    Field other = more[at];
    const auto index = at < base.size() && base[at].name == other.name ? at : names.find(base, other.name);
    if (!index) {
      other.nullable = true;
      fields.push_back(std::move(other));
      continue;
    }
    Field& field = fields[*index];
    field.nullable = base[*index].nullable || (other.nullable && not_null == NotNull::gives_way);
    const std::string path = prefix + quote_name(field.name);
    if (field.type.is_nested() && field.type.id() == other.type.id()) {
      LAKEKIT_TRY(auto inner, unite_fields(field.type.fields(), other.type.fields(), not_null, settle, path + "."));
      field.type = other.type = field.type.with_fields(std::move(inner));
    }
    LAKEKIT_CHECK(settle(field, other, path));
  }
  return fields;
}

LAKEKIT_INLINE Result<Schema> union_of(const Schema& base, const Schema& more) {
  LAKEKIT_TRY(auto fields, unite_fields(base.fields(), more.fields(), NotNull::gives_way, casting::demand_same));
  return Schema(std::move(fields));
}

LAKEKIT_INLINE Status check_cast(const Type& from, const Type& to, CastMode mode) {
  if (from.id() == TypeId::null || from == to || casting::flat_types_convert(from, to, mode)) return {};
  if (from.is_nested() && from.id() == to.id()) return casting::check_fields(from, to, mode);
  return fail(Errc::invalid_argument, from.to_string(), " cannot be converted to ", to.to_string());
}

LAKEKIT_INLINE bool widens_to(const Type& from, const Type& to) {
  if (from.id() == TypeId::null || from == to) return true;
  if (from.is_numeric() && to.is_numeric()) return casting::number_widens(from, to);
  if (from.id() == TypeId::date) return to.id() == TypeId::timestamp_ntz;
  if (!from.is_nested() || from.id() != to.id()) return false;
  return std::all_of(from.fields().begin(), from.fields().end(), [&](const Field& field) {
    const auto match = find_member(to, field.name);
    return match && widens_to(field.type, to.fields()[*match].type);
  });
}

LAKEKIT_INLINE std::optional<Type> common_type(const Type& a, const Type& b) {
  if (a == b || b.id() == TypeId::null) return a;
  if (a.id() == TypeId::null) return b;
  if (a.is_numeric() && b.is_numeric()) return casting::common_number(a, b);
  if (casting::is_bytes(a) && casting::is_bytes(b)) {
    const bool uuid = a.id() == TypeId::uuid || b.id() == TypeId::uuid;
    return uuid ? std::nullopt : std::optional<Type>(TypeId::binary);
  }
  if (casting::is_instant(a) && casting::is_instant(b)) {
    const bool zoned = a.id() == TypeId::timestamp || b.id() == TypeId::timestamp;
    return Type::temporal(zoned ? TypeId::timestamp : TypeId::timestamp_ntz, std::max(a.unit(), b.unit()));
  }
  if (a.id() != b.id()) return std::nullopt;
  if (a.id() == TypeId::time) return a.unit() > b.unit() ? a : b;
  auto fields = unite_fields(a.fields(), b.fields(), NotNull::gives_way, casting::take_common_type);
  return fields ? std::optional(a.with_fields(*std::move(fields))) : std::nullopt;
}

LAKEKIT_INLINE Type as_decimal(const Type& type) {
  if (!type.is_integer()) return type;
  const size_t width = type.width();
  return Type::decimal(width == 1 ? 3 : width == 2 ? 5 : width == 4 ? 10 : 20, 0);
}

}  // namespace lakekit::detail
