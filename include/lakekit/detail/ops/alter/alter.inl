// Changing a table's columns, properties and constraints.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/ops/alter.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/schema/column_mapping.hpp"
#include "lakekit/detail/delta/schema/schema_json.hpp"
#include "lakekit/detail/expr/syntax/quoted_names.hpp"
#include "lakekit/detail/expr/syntax/rewrite.hpp"
#include "lakekit/detail/ops/alter/column_types.hpp"
#include "lakekit/detail/txn/evolution.hpp"
#include "lakekit/detail/txn/stored_rows.hpp"

namespace lakekit {
namespace detail::altering {

/// A column, then the struct fields below it.
using NamePath = std::vector<std::string>;

/// Splits at dots only where what precedes is a struct. The last part need not exist.
inline NamePath split_name(std::span<const Field> fields, std::string_view name) {
  if (const auto whole = find_field(fields, name)) return {fields[*whole].name};
  for (size_t dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.', dot + 1)) {
    const auto outer = find_field(fields, name.substr(0, dot));
    if (!outer || fields[*outer].type.id() != TypeId::structure) continue;
    NamePath path = split_name(fields[*outer].type.fields(), name.substr(dot + 1));
    path.insert(path.begin(), fields[*outer].name);
    return path;
  }
  return {std::string(name)};
}

/// True if one is the other, or a field within it.
inline bool overlaps(const NamePath& a, const NamePath& b) {
  for (size_t part = 0; part < std::min(a.size(), b.size()); ++part) {
    if (!equals_ignoring_case(a[part], b[part])) return false;
  }
  return true;
}

using FieldsEdit = std::function<Status(std::vector<Field>& siblings)>;

/// Applies `edit` to the fields among which `path` ends. All but its last part exist.
inline Result<Type> edit_siblings(const Type& type, std::span<const std::string> path, const FieldsEdit& edit) {
  std::vector<Field> fields(type.fields().begin(), type.fields().end());
  if (path.size() == 1) {
    LAKEKIT_CHECK(edit(fields));
  } else {
    Field& outer = fields[*find_field(fields, path[0])];
    LAKEKIT_TRY(outer.type, edit_siblings(outer.type, path.subspan(1), edit));
  }
  return type.with_fields(std::move(fields));
}

/// A table's metadata, as one alteration after another leaves it.
class Alterer {
 public:
  explicit Alterer(const delta::Definition& table) : metadata_(table.metadata), schema_(table.schema) {}

  Result<delta::Metadata> apply(const Alteration& alteration, bool has_rows) {
    for (const std::string& name : alteration.drop_constraints) LAKEKIT_CHECK(drop_constraint(name));
    if (!alteration.drop_columns.empty() || !alteration.rename_columns.empty()) LAKEKIT_CHECK(map_columns());
    for (const std::string& name : alteration.drop_columns) LAKEKIT_CHECK(drop_column(name));
    LAKEKIT_CHECK(rename_columns(alteration.rename_columns));
    for (const Field& field : alteration.add_columns) LAKEKIT_CHECK(add_column(field, has_rows));
    if (!alteration.drop_columns.empty() || !alteration.rename_columns.empty() || !alteration.add_columns.empty()) {
      LAKEKIT_CHECK(check_names(schema_.fields()));
      LAKEKIT_CHECK(delta::set_schema(metadata_, schema_));
    }
    for (const std::string& name : alteration.unset_properties) LAKEKIT_CHECK(unset_property(name));
    LAKEKIT_CHECK(delta::set_properties(metadata_, alteration.set_properties));
    for (const auto& [name, sql] : alteration.add_constraints) LAKEKIT_CHECK(add_constraint(name, sql));
    return metadata_;
  }

  Result<Schema> with_types(const std::vector<Field>& columns) {
    for (const Field& wanted : columns) {
      const NamePath path = split_name(schema_.fields(), wanted.name);
      LAKEKIT_CHECK(check_unused(path));
      LAKEKIT_CHECK(edit(path, [&](std::vector<Field>& siblings) -> Status {
        LAKEKIT_TRY(const size_t position, position_of(siblings, path));
        Result<Field> changed = retyped(siblings[position], wanted);
        if (!changed) return changed.error().at("column ", quote(wanted.name));
        siblings[position] = *std::move(changed);
        return {};
      }));
    }
    return schema_;
  }

 private:
  Properties& properties() { return metadata_.configuration; }

  Status edit(const NamePath& path, const FieldsEdit& change) {
    LAKEKIT_TRY(const Type edited, edit_siblings(schema_.as_type(), path, change));
    schema_ = std::vector<Field>(edited.fields().begin(), edited.fields().end());
    return {};
  }

  Status map_columns() {
    if (delta::read_settings(properties()).column_mapping != delta::ColumnMapping::none) return {};
    LAKEKIT_CHECK(delta::set_properties(metadata_, {{delta::property::column_mapping_mode, "name"}}));
    LAKEKIT_TRY(schema_, delta::parse_schema(metadata_.schema_string));
    return {};
  }

  Status check_unused_by(const NamePath& path, std::string_view sql, std::string_view user) const {
    LAKEKIT_TRY(const Expr expression, Expr::parse(with_backticks(sql, schema_)));
    for (const NamePath& used : referenced_paths(expression)) {
      if (!overlaps(path, used)) continue;
      return fail(Errc::invalid_argument, "column ", quote(join(path, ".")), " is used by ", user, "; drop that first");
    }
    return {};
  }

  Status check_unused(const NamePath& path) {
    const std::string_view prefix = delta::property::constraint_prefix;
    for (const auto& [name, sql] : properties()) {
      if (!name.starts_with(prefix)) continue;
      LAKEKIT_CHECK(check_unused_by(path, sql, concat("the constraint ", quote(name.substr(prefix.size())))));
    }
    for (const Field& field : schema_.fields()) {
      const auto sql = delta::metadata_text(field, delta::generation_key);
      if (sql) LAKEKIT_CHECK(check_unused_by(path, *sql, concat("the generated column ", quote(field.name))));
    }
    return {};
  }

  /// The properties that name a top-level column which the table cannot do without.
  std::vector<std::string> roles_of(const NamePath& path) {
    std::vector<std::string> roles;
    for (const auto& [name, value] : properties()) {
      const bool names_columns =
          name == delta::property::key || name == delta::property::ordering || name == delta::property::age_column;
      if (!names_columns || path.size() != 1) continue;
      for (const std::string_view column : split(value, ',')) {
        if (equals_ignoring_case(trim(column), path[0])) roles.push_back(name);
      }
    }
    return roles;
  }

  /// Rewrites a property that lists columns. An empty `name` takes the column out.
  void rename_in_list(const std::string& property, const NamePath& path, std::string_view name) {
    const auto found = properties().find(property);
    if (found == properties().end()) return;
    const bool quoted = property == delta::property::statistics_columns;
    std::vector<std::string> columns;
    for (const std::string_view listed : split(found->second, ',')) {
      std::string plain(trim(listed));
      if (quoted) std::erase(plain, '`');
      NamePath parts = split_name(schema_.fields(), plain);
      if (parts.size() < path.size() || !overlaps(parts, path)) {
        columns.emplace_back(listed);
      } else if (!name.empty()) {
        parts[path.size() - 1] = name;
        for (std::string& part : parts) part = quoted ? quote_name(part) : part;
        columns.push_back(join(parts, "."));
      }
    }
    found->second = join(columns, ",");
    if (columns.empty()) properties().erase(found);
  }

  static Result<size_t> position_of(const std::vector<Field>& siblings, const NamePath& path) {
    return Schema(siblings).index_of(path.back());
  }

  Status drop_column(const std::string& name) {
    const NamePath path = split_name(schema_.fields(), name);
    LAKEKIT_CHECK(check_unused(path));
    const std::vector<std::string>& partitioning = metadata_.partition_columns;
    if (std::find(partitioning.begin(), partitioning.end(), path[0]) != partitioning.end()) {
      return fail(Errc::invalid_argument, "the table is partitioned by ", quote(name), ", so it cannot be dropped");
    }
    if (const auto roles = roles_of(path); !roles.empty()) {
      return fail(Errc::invalid_argument, "column ", quote(name), " is named by ", roles[0], "; unset that first");
    }
    rename_in_list(delta::property::statistics_columns, path, "");
    return edit(path, [&](std::vector<Field>& siblings) -> Status {
      LAKEKIT_TRY(const size_t position, position_of(siblings, path));
      if (siblings.size() - (path.size() == 1 ? partitioning.size() : 0) == 1) {
        return fail(Errc::invalid_argument, "column ", quote(name), " is the last one stored, so it cannot be dropped");
      }
      siblings.erase(siblings.begin() + static_cast<ptrdiff_t>(position));
      return {};
    });
  }

  Status rename_column(const NamePath& path, const std::string& name) {
    for (const std::string& role : roles_of(path)) {
      if (name.find(',') != std::string::npos)
        return fail(Errc::invalid_argument, role, " cannot name a column with a comma");
      rename_in_list(role, path, name);
    }
    rename_in_list(delta::property::statistics_columns, path, name);
    std::replace(metadata_.partition_columns.begin(), metadata_.partition_columns.end(), path[0], name);
    return edit(path, [&](std::vector<Field>& siblings) -> Status {
      LAKEKIT_TRY(const size_t position, position_of(siblings, path));
      const auto taken = find_field(siblings, name);
      if (taken && *taken != position)
        return fail(Errc::invalid_argument, "there is a column ", quote(name), " already");
      siblings[position].name = name;
      return {};
    });
  }

  /// By way of passing names, so that two columns can swap theirs; inner fields first, while their paths hold.
  Status rename_columns(const Properties& renames) {
    std::vector<std::vector<std::pair<NamePath, std::string>>> by_depth(max_type_depth + 1);
    for (const auto& [from, to] : renames) {
      NamePath path = split_name(schema_.fields(), from);
      LAKEKIT_CHECK(check_unused(path));
      const std::string parent = join(std::span(path).first(path.size() - 1), ".") + ".";
      const size_t depth = std::min(path.size(), by_depth.size()) - 1;
      by_depth[depth].emplace_back(std::move(path),
                                   depth > 0 && to.starts_with(parent) ? to.substr(parent.size()) : to);
    }
    for (; !by_depth.empty(); by_depth.pop_back()) {
      size_t count = 0;
      for (auto& [path, to] : by_depth.back()) {
        std::string passing = concat("\x01", count++);
        LAKEKIT_CHECK(rename_column(path, passing));
        path.back() = std::move(passing);
      }
      for (const auto& [path, to] : by_depth.back()) LAKEKIT_CHECK(rename_column(path, to));
    }
    return {};
  }

  Status add_column(const Field& field, bool has_rows) {
    if (!field.nullable && has_rows) {
      return fail(Errc::invalid_argument, "column ", quote(field.name),
                  " cannot be NOT NULL, as old rows have no value");
    }
    const NamePath path = split_name(schema_.fields(), field.name);
    return edit(path, [&](std::vector<Field>& siblings) -> Status {
      if (find_field(siblings, path.back())) {
        return fail(Errc::invalid_argument, "there is a column ", quote(field.name), " already");
      }
      Field& added = siblings.emplace_back(txn::added_field(field));
      added.name = path.back();
      added.nullable = field.nullable;
      return {};
    });
  }

  Status unset_property(const std::string& name) {
    if (name.starts_with("delta.columnMapping."))
      return fail(Errc::invalid_argument, "column mapping cannot be switched off");
    if (properties().erase(name) == 0) return fail(Errc::invalid_argument, "there is no property ", quote(name));
    return {};
  }

  /// Spark keeps the names of constraints in lower case.
  static std::string constraint_property(std::string_view name) {
    return concat(delta::property::constraint_prefix, to_lower(name));
  }

  Properties::iterator find_constraint(std::string_view name) {
    return std::find_if(properties().begin(), properties().end(),
                        [&](const auto& entry) { return to_lower(entry.first) == constraint_property(name); });
  }

  Status drop_constraint(const std::string& name) {
    const auto found = find_constraint(name);
    if (found == properties().end()) return fail(Errc::invalid_argument, "there is no constraint ", quote(name));
    properties().erase(found);
    return {};
  }

  Status add_constraint(const std::string& name, const std::string& sql) {
    if (name.empty()) return fail(Errc::invalid_argument, "a constraint needs a name");
    if (find_constraint(name) != properties().end()) {
      return fail(Errc::invalid_argument, "there is a constraint ", quote(name), " already; drop it first");
    }
    properties()[constraint_property(name)] = with_backticks(trim(sql), schema_);
    return {};
  }

  delta::Metadata metadata_;
  Schema schema_;
};

/// Names the commit as Spark would name the first of its parts.
inline txn::Change describe_alteration(const Alteration& alteration) {
  txn::Change change;
  const auto note = [&](const char* operation, const char* parameter, const std::vector<std::string>& items) {
    if (items.empty()) return;
    if (change.operation.empty()) change.operation = operation;
    json::Writer list(change.parameters[parameter]);
    list.begin_array();
    for (const std::string& item : items) list.string(item);
    list.end_array();
  };
  const auto pairs = [](const Properties& properties) {
    std::vector<std::string> items;
    for (const auto& [name, value] : properties) items.push_back(concat(name, '=', value));
    return items;
  };
  std::vector<std::string> added;
  for (const Field& field : alteration.add_columns) added.push_back(Schema({field}).to_string());
  note("ADD COLUMNS", "addColumns", added);
  note("RENAME COLUMN", "renameColumns", pairs(alteration.rename_columns));
  note("DROP COLUMNS", "dropColumns", alteration.drop_columns);
  note("ADD CONSTRAINT", "addConstraints", pairs(alteration.add_constraints));
  note("DROP CONSTRAINT", "dropConstraints", alteration.drop_constraints);
  note("SET TBLPROPERTIES", "setProperties", pairs(alteration.set_properties));
  note("UNSET TBLPROPERTIES", "unsetProperties", alteration.unset_properties);
  return change;
}

inline Status stage_alteration(txn::Staging& staging, const Alteration& alteration) {
  LAKEKIT_TRY(const Snapshot before, staging.view());
  const delta::Definition& old = *before.state().definition;
  LAKEKIT_TRY(const delta::Metadata metadata, Alterer(old).apply(alteration, before.state().files.totals().files != 0));
  if (metadata == old.metadata) return {};
  LAKEKIT_CHECK(txn::stage_metadata(staging, metadata, describe_alteration(alteration)));
  for (const Field& field : alteration.add_columns) {
    if (!field.nullable) staging.reads().filters.emplace_back();
  }
  const std::string_view prefix = delta::property::constraint_prefix;
  for (const auto& [name, sql] : metadata.configuration) {
    const auto stored = old.metadata.configuration.find(name);
    if (!name.starts_with(prefix) || (stored != old.metadata.configuration.end() && stored->second == sql)) continue;
    LAKEKIT_CHECK(txn::check_stored_rows(staging, std::string_view(name).substr(prefix.size()), sql));
  }
  const std::vector<std::string>& key = staging.definition().settings.key;
  const auto sets_key = [](const auto& entry) { return equals_ignoring_case(entry.first, delta::property::key); };
  const bool new_key = key != old.settings.key &&
                       std::any_of(alteration.set_properties.begin(), alteration.set_properties.end(), sets_key);
  return new_key && !key.empty() ? txn::check_stored_keys(staging) : Status();
}

}  // namespace detail::altering

LAKEKIT_INLINE Status alter(Transaction& transaction, const Alteration& alteration) {
  auto& staging = detail::txn::Staging::of(transaction);
  return staging.atomically([&] { return detail::altering::stage_alteration(staging, alteration); });
}

LAKEKIT_INLINE Result<Version> alter(Table& table, const Alteration& alteration) {
  return table.transact([&](Transaction& transaction) { return alter(transaction, alteration); });
}

LAKEKIT_INLINE Status change_columns(Transaction& transaction, const std::vector<Field>& columns) {
  auto& staging = detail::txn::Staging::of(transaction);
  return staging.atomically([&]() -> Status {
    LAKEKIT_TRY(const Snapshot table, staging.view());
    LAKEKIT_TRY(const Schema schema, detail::altering::Alterer(*table.state().definition).with_types(columns));
    return detail::altering::stage_types(staging, schema);
  });
}

LAKEKIT_INLINE Result<Version> change_columns(Table& table, const std::vector<Field>& columns) {
  return table.transact([&](Transaction& transaction) { return change_columns(transaction, columns); });
}

}  // namespace lakekit
