// The rules for `schemaString`.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/rules/delta/definition.hpp"

namespace lakekit::detail::rules {

/// The widenings of the feature `typeWidening`.
inline bool is_allowed_widening(const Type& from, const Type& to) {
  const bool is_whole = from.id() >= TypeId::int8 && from.id() <= TypeId::int64;
  if (to.id() == TypeId::decimal) {
    const int whole_digits = !is_whole ? from.precision() - from.scale() : from.id() == TypeId::int64 ? 20 : 10;
    return (is_whole || from.id() == TypeId::decimal) && to.scale() >= from.scale() &&
           to.precision() - to.scale() >= whole_digits;
  }
  if (to.id() == TypeId::float64) return from.id() == TypeId::float32 || (is_whole && from.id() != TypeId::int64);
  if (to.id() == TypeId::timestamp_ntz) return from.id() == TypeId::date;
  return is_whole && to.id() > from.id() && to.id() <= TypeId::int64;
}

class SchemaTextCheck {
 public:
  SchemaTextCheck(bool mapped, const Site& site) : mapped_(mapped), site_(site) {}

  int64_t run(std::string_view text) {
    const Result<Json> root = json::parse(text);
    if (!root || (*root)["type"].text != "struct") {
      site_.report("delta.schema.form", "schemaString must be the JSON of a struct",
                   root ? concat("it is ", brief(*root)) : root.error().message());
    } else {
      check_type(*root, site_);
    }
    return ids_.empty() ? 0 : *ids_.rbegin();
  }

 private:
  using Kind = json::Kind;

  static void require(const Json& object, std::string_view name, Kind kind, const Site& site) {
    if (object[name].kind == kind) return;
    site.report("delta.schema.form", concat("it must have a valid ", name), concat("that is ", brief(object[name])));
  }

  static void check_primitive(const std::string& name, const Site& site) {
    static constexpr std::string_view names[] = {"string", "long",    "integer",   "short",        "byte",
                                                 "float",  "double",  "boolean",   "binary",       "date",
                                                 "void",   "variant", "timestamp", "timestamp_ntz"};
    if (std::find(std::begin(names), std::end(names), name) != std::end(names)) return;
    if (name.starts_with("decimal(") && Type::parse(name)) return;
    site.report("delta.schema.form", concat("its type is ", quote(name)), "the protocol has no such type");
  }

  void check_mapping(const Json& metadata, std::set<std::string>& physical_names, const Site& site) {
    const std::optional<int64_t> id = metadata["delta.columnMapping.id"].integer();
    const Json& name = metadata["delta.columnMapping.physicalName"];
    const char* const claim = "a mapped field has an id and a physical name of its own";
    if (!id || *id != static_cast<int32_t>(*id) || name.kind != Kind::string) {
      site.report("delta.column-mapping.names", claim, "it lacks one");
    } else if (!ids_.insert(*id).second || !physical_names.insert(name.text).second) {
      site.report("delta.column-mapping.names", claim, concat("another has ", *id, " or ", quote(name.text)));
    }
  }

  static void check_type_changes(const Json& changes, const Site& site) {
    for (const Json& change : changes.children) {
      const Result<Type> from = Type::parse(change["fromType"].text);
      const Result<Type> to = Type::parse(change["toType"].text);
      if (from && to && is_allowed_widening(*from, *to)) continue;
      site.report(
          from && to && widens_to(*from, *to) ? Rule("delta.schema.widening") : Rule("delta.schema.type-change"),
          concat("its type changed from ", brief(change["fromType"]), " to ", brief(change["toType"])),
          "that is not one of the widenings");
    }
  }

  void check_struct(const Json& type, const Site& outer) {
    require(type, "fields", Kind::array, outer);
    std::set<std::string> names;
    std::set<std::string> physical_names;
    for (const Json& field : type["fields"].children) {
      const Site site = outer.at(concat("field ", brief(field["name"])));
      require(field, "name", Kind::string, site);
      require(field, "nullable", Kind::boolean, site);
      require(field, "metadata", Kind::object, site);
      if (!names.insert(with_case(field["name"].text, Case::lower)).second) {
        site.report("delta.schema.names", "names must differ by more than their case", "an earlier field has this one");
      }
      if (mapped_) check_mapping(field["metadata"], physical_names, site);
      check_type_changes(field["metadata"]["delta.typeChanges"], site);
      check_type(field["type"], site);
    }
  }

  void check_type(const Json& type, const Site& site) {
    const std::string& kind = type.kind == Kind::object ? type["type"].text : type.text;
    if (type.kind != Kind::object) return check_primitive(kind, site);
    if (kind == "struct") return check_struct(type, site);
    if (kind == "udt") return SchemaTextCheck(false, site_).check_type(type["sqlType"], site);  // Spark maps none of it
    if (kind == "array") {
      require(type, "containsNull", Kind::boolean, site);
      return check_type(type["elementType"], site);
    }
    if (kind != "map") return check_primitive(kind, site);
    require(type, "valueContainsNull", Kind::boolean, site);
    check_type(type["keyType"], site);
    check_type(type["valueType"], site);
  }

  bool mapped_;
  const Site& site_;
  std::set<int64_t> ids_;
};

LAKEKIT_INLINE int64_t check_schema_text(std::string_view text, bool mapped, const Site& site) {
  return SchemaTextCheck(mapped, site).run(text);
}

}  // namespace lakekit::detail::rules
