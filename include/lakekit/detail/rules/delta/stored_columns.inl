// The rules for the names, ids and types of a data file's columns.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/parquet/read/file/file.hpp"
#include "lakekit/detail/rules/delta/data_file.hpp"

namespace lakekit::detail::rules {

/// True if readers take the one for the other, though the protocol's table of types does not.
inline bool is_read_as(const Type& stored, const Type& wanted) {
  const auto is_bytes = [](const Type& type) {
    return type.layout() == Layout::bytes || type.layout() == Layout::fixed;
  };
  if (stored.is_timestamp() && wanted.is_timestamp()) return true;
  if (is_bytes(stored) && wanted.layout() == Layout::bytes) return true;
  if (stored.id() == TypeId::int32 && (wanted.id() == TypeId::int8 || wanted.id() == TypeId::int16)) return true;
  return widens_to(stored, wanted);
}

class StoredColumnsCheck {
 public:
  StoredColumnsCheck(const delta::Definition& table, const FileEntry& add)
      : table_(table), add_(add), mapping_(table.settings.column_mapping) {}

  bool run(const pq_read::Tree& file) {
    tree_ = &file;
    check_struct(file.root, table_.physical.fields(), "", false);
    if (add_.first_table) {
      check_names(file.root, add_.first_table->schema.fields(), add_.first_table->physical.fields(), "");
    }
    return readable_;
  }

 private:
  using Stored = pq_read::Node;

  static const Stored* named(const Stored& parent, std::string_view name) {
    const std::optional<size_t> index = find_member(parent.stored, name);
    return index ? &parent.children[*index] : nullptr;
  }

  static const Stored* numbered(const Stored& parent, std::optional<int32_t> id) {
    for (const Stored& child : parent.children) {
      if (child.field.id == id) return &child;
    }
    return nullptr;
  }

  void check_struct(const Stored& parent, std::span<const Field> fields, const std::string& prefix, bool widened) {
    for (const Field& field : fields) {
      const bool is_partition =
          prefix.empty() && table_.is_partition_field(static_cast<size_t>(&field - fields.data()));
      const bool by_id = mapping_ == delta::ColumnMapping::id && field.id;
      const Stored* stored = by_id ? numbered(parent, field.id) : named(parent, field.name);
      if (by_id && !stored && named(parent, field.name)) {
        readable_ = add_.site.report("delta.column-mapping.names",
                                     concat(quote(prefix + field.name), " is found by its id, ", *field.id),
                                     "the file's column has another, or none");
      }
      if (!stored || is_partition) continue;
      check_type(*stored, field.type, prefix + field.name, widened || field.metadata.contains("delta.typeChanges"));
    }
  }

  void check_variant(const Stored& stored, const std::string& claim) {
    if (!named(stored, "metadata") || (!named(stored, "value") && !named(stored, "typed_value"))) {
      readable_ = add_.site.report("delta.file.type", claim, concat("the file has ", stored.field.type.to_string()));
    }
    if (!named(stored, "typed_value")) return;
    require_feature(table_.protocol, "variantShredding", "a shredded variant", add_.site);
    if (!add_.first_table || is_on(*add_.first_table, "delta.enableVariantShredding")) return;
    add_.site.report("delta.feature.disabled", "shredding is not enabled", "the file has a shredded variant");
  }

  void check_type(const Stored& stored, const Type& wanted, const std::string& name, bool widened) {
    const Type& type = stored.field.type;
    if (wanted.id() == TypeId::null || type.id() == TypeId::null) return;
    const std::string claim = concat(quote(name), " is a ", wanted.to_string());
    if (wanted.id() == TypeId::variant) return check_variant(stored, claim);
    if (type.id() == TypeId::structure && wanted.id() == TypeId::structure) {
      return check_struct(stored, wanted.fields(), name + '.', widened);
    }
    if (type.layout() == Layout::list && type.id() == wanted.id()) {
      return check_type(stored.children[0], wanted.fields()[0].type, concat(name, '.', wanted.fields()[0].name),
                        widened);
    }
    const bool is_int96 = stored.children.empty() && tree_->leaves[stored.leaf].physical == pq::Physical::int96;
    if (is_int96 && add_.first_table && is_on(*add_.first_table, "delta.enableIcebergCompatV2")) {
      add_.site.report("delta.iceberg", "timestamps must be INT64", concat(quote(name), " is INT96"));
    }
    if (type == wanted || (is_int96 && wanted.is_timestamp()) || (widened && widens_to(type, wanted))) return;
    const bool lenient = !type.is_nested() && is_read_as(type, wanted);
    add_.site.report(lenient ? Rule("delta.file.type-mapping") : Rule("delta.file.type"), claim,
                     concat("the file has ", type.to_string()));
    readable_ &= lenient;
  }

  bool is_hidden_column(std::string_view name) const {
    const auto is = [&](const char* key) { return property_of(*add_.first_table, key) == name; };
    return name == "_change_type" || is("delta.rowTracking.materializedRowIdColumnName") ||
           is("delta.rowTracking.materializedRowCommitVersionColumnName");
  }

  /// By the definition under which the file was new. A mapped table's files may hold columns that it has dropped.
  void check_names(const Stored& parent, std::span<const Field> logical, std::span<const Field> physical,
                   const std::string& prefix) {
    const delta::ColumnMapping mapping = add_.first_table->settings.column_mapping;
    for (const Stored& stored : parent.children) {
      const std::string name = prefix + stored.field.name;
      const bool is_part = parent.field.type.layout() == Layout::list;
      const auto place = static_cast<size_t>(&stored - parent.children.data());
      const std::optional<size_t> index = is_part ? 0 : find_field(physical, stored.field.name, place);
      if (!index) {
        if (mapping == delta::ColumnMapping::name && find_field(logical, stored.field.name)) {
          add_.site.report("delta.column-mapping.names", "files use physical names",
                           concat("the file has ", quote(name)));
        } else if (mapping == delta::ColumnMapping::none && !is_hidden_column(name)) {
          add_.site.report("delta.file.extra-column", concat("the file has ", quote(name)), "the schema lacks it");
        }
        continue;
      }
      const Field& field = physical[*index];
      if (mapping == delta::ColumnMapping::name && field.id && stored.field.id != field.id) {
        add_.site.report("delta.column-mapping.field-id", concat(quote(name), " has the id ", *field.id),
                         "the file's column has another, or none");
      }
      if (stored.field.type.id() != field.type.id() || field.type.id() == TypeId::variant) continue;
      check_names(stored, logical[*index].type.fields(), field.type.fields(), name + '.');
    }
  }

  const delta::Definition& table_;
  const FileEntry& add_;
  delta::ColumnMapping mapping_;
  const pq_read::Tree* tree_ = nullptr;
  bool readable_ = true;
};

LAKEKIT_INLINE bool check_stored_columns(const delta::Definition& table, const FileEntry& add,
                                         const ParquetReader& file) {
  return StoredColumnsCheck(table, add).run(file.file()->tree());
}

}  // namespace lakekit::detail::rules
