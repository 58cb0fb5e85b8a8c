// What a scan is to produce.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/expr/syntax/rewrite.hpp"
#include "lakekit/detail/parquet/read/plan/plan.hpp"

namespace lakekit::detail::pq_read {

using Names = std::vector<std::string>;

// Follows the names for as long as they are fields of structs.
inline FieldPath follow_names(const Type& root, const Names& names) {
  FieldPath path;
  const Type* type = &root;
  for (const std::string& name : names) {
    const auto index = type->id() == TypeId::structure ? find_member(*type, name) : std::nullopt;
    if (!index) break;
    path.push_back(*index);
    type = &type->fields()[*index].type;
  }
  return path;
}

// A column that has a dot in its name wins over a field of a struct.
inline Result<Names> names_in(const Schema& schema, const std::string& column) {
  if (schema.find(column)) return Names{column};
  Names names;
  for (const std::string_view part : split(column, '.')) names.emplace_back(part);
  const size_t found = follow_names(schema.as_type(), names).size();
  if (found == 0) return schema.index_of(column).error();
  if (found == names.size()) return names;
  return fail(Errc::invalid_argument, "there is no column ", quote(column), ": ", quote(names[found - 1]),
              " has no field ", quote(names[found]));
}

// Which fields of a struct are used.
struct Usage {
  bool whole = false;
  std::vector<Usage> fields = {};

  bool any() const { return whole || !fields.empty(); }

  void add(const Type& type, std::span<const size_t> path) {
    whole = whole || path.empty();
    if (whole) return;
    fields.resize(type.fields().size());
    fields[path[0]].add(type.fields()[path[0]].type, path.subspan(1));
  }

  std::vector<Field> narrow(std::span<const Field> all, bool keep_unused) const {
    std::vector<Field> kept;
    for (size_t i = 0; i < all.size(); ++i) {
      const bool used = i < fields.size() && fields[i].any();
      if (!used && !keep_unused) continue;
      Field& field = kept.emplace_back(all[i]);
      if (used && !fields[i].whole) field.type = Type::structure(fields[i].narrow(field.type.fields(), false));
    }
    return kept;
  }
};

inline Field output_field(const Schema& schema, const FieldPath& path) {
  Field field = schema[path[0]];
  for (size_t depth = 1; depth < path.size(); ++depth) {
    Field inner = field.type.fields()[path[depth]];
    inner.name = concat(field.name, '.', inner.name);
    inner.nullable = inner.nullable || field.nullable;
    field = std::move(inner);
  }
  return field;
}

inline void set_schemas(Plan& plan, const Shape& shape, const std::vector<Names>& selected, const Expr& where) {
  const Type& root = shape.schema.as_type();
  Usage usage;
  const auto use = [&](const Names& names) {
    if (const FieldPath path = follow_names(root, names); !path.empty()) usage.add(root, path);
  };
  for (const Names& names : selected) use(names);
  for (const Names& names : referenced_paths(resolve_against(where, shape.schema))) use(names);
  std::vector<Field> fields = usage.narrow(shape.schema.fields(), true);
  if (shape.physical) plan.physical = usage.narrow(shape.physical->fields(), true);
  if (shape.with_positions) {
    plan.constant_columns.push_back(fields.size());
    plan.position_column = fields.size() + 1;
    fields.push_back({std::string(file_number_column), TypeId::int64, false});
    fields.push_back({std::string(row_position_column), TypeId::int64, false});
  }
  plan.schema = std::move(fields);
  if (!shape.physical) plan.physical = plan.schema;
}

LAKEKIT_INLINE Result<Plan> make_plan(const Shape& shape, const ScanOptions& options) {
  Plan plan{.match_by_id = shape.match_by_id,
            .constant_columns = shape.constant_columns,
            .limit = options.limit,
            .batch_rows = std::clamp<size_t>(options.batch_rows, 1, 1 << 20),
            .resources = options.resources};
  if (!plan.resources.memory) plan.resources.memory = BudgetScope::current();
  std::vector<Names> selected;
  for (const std::string& column : options.columns) {
    LAKEKIT_TRY(selected.emplace_back(), names_in(shape.schema, column));
  }
  const bool everything = options.columns.empty() && !shape.no_columns;
  set_schemas(plan, shape, selected, everything ? Expr() : options.where);
  for (const Names& names : selected) plan.outputs.push_back(follow_names(plan.schema.as_type(), names));
  for (size_t column = everything ? 0 : shape.schema.size(); column < plan.schema.size(); ++column) {
    plan.outputs.push_back({column});
  }
  LAKEKIT_TRY(plan.filter, BoundExpr::bind_filter(options.where, plan.schema));

  std::vector<Field> output_fields;
  std::vector<bool> used(plan.schema.size());
  for (const FieldPath& path : plan.outputs) {
    output_fields.push_back(output_field(plan.schema, path));
    used[path[0]] = true;
  }
  plan.output_schema = std::move(output_fields);
  for (const size_t column : plan.filter.columns()) used[column] = true;
  for (size_t column = 0; column < used.size(); ++column) {
    if (used[column]) plan.used_columns.push_back(column);
  }
  return plan;
}

}  // namespace lakekit::detail::pq_read
