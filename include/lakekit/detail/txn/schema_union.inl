// One schema for files that are read as they are.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/txn/schema_union.hpp"

namespace lakekit::detail::txn {

inline Result<std::vector<Field>> unite_fields(std::span<const Field> base, std::span<const Field> more,
                                               const std::string& prefix);

inline Status unite_field(Field& field, const Field& other, const std::string& path) {
  if (field.name != other.name) {
    return fail(Errc::invalid_data, "column ", path, " is spelt ", quote_name(other.name), ", not ",
                quote_name(field.name));
  }
  field.nullable |= other.nullable;
  if (field.type.id() == TypeId::null) field.type = other.type;
  if (other.type.id() == TypeId::null) return {};
  if (field.type.is_nested() && field.type.id() == other.type.id()) {
    LAKEKIT_TRY(auto children, unite_fields(field.type.fields(), other.type.fields(), path + "."));
    field.type = field.type.with_fields(std::move(children));
  } else if (field.type != other.type) {
    return fail(Errc::invalid_data, "column ", path, " is ", other.type.to_string(), ", not ", field.type.to_string());
  }
  return {};
}

inline Result<std::vector<Field>> unite_fields(std::span<const Field> base, std::span<const Field> more,
                                               const std::string& prefix) {
  std::vector<Field> fields(base.begin(), base.end());
  std::vector<bool> in_both(base.size());
  for (size_t i = 0; i < more.size(); ++i) {
    const bool same_place = i < base.size() && base[i].name == more[i].name;
    if (const std::optional<size_t> index = same_place ? i : find_field(base, more[i].name)) {
      in_both[*index] = true;
      LAKEKIT_CHECK(unite_field(fields[*index], more[i], prefix + quote_name(base[*index].name)));
    } else {
      fields.emplace_back(more[i]).nullable = true;
    }
  }
  for (size_t i = 0; i < base.size(); ++i) fields[i].nullable |= !in_both[i];
  return fields;
}

LAKEKIT_INLINE Result<Schema> union_of(const Schema& base, const Schema& more) {
  LAKEKIT_TRY(auto fields, unite_fields(base.fields(), more.fields(), ""));
  return Schema(std::move(fields));
}

}  // namespace lakekit::detail::txn
