// The rules for a Parquet schema.
#pragma once

#include <cmath>
#include <set>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/parquet/format/converted_type.hpp"
#include "lakekit/detail/rules/parquet/parts.hpp"

namespace lakekit::detail::rules {

/// What a converted type can tell apart.
inline bool same_annotation(const pq::LogicalType& a, const pq::LogicalType& b) {
  return a.kind == b.kind && a.unit == b.unit && a.bit_width == b.bit_width && a.is_signed == b.is_signed;
}

inline bool annotation_suits(const pq_layout::Element& element) {
  using pq::Logical;
  using pq::Physical;
  const pq::LogicalType& type = element.logical();
  const auto is = [&element](Physical physical) { return element.is_leaf && element.physical() == physical; };
  const auto is_fixed = [&](int size) {
    return is(Physical::fixed) && (*element.stored)["type_length"].number == size;
  };
  switch (type.kind) {
    case Logical::none:
    case Logical::unknown:
      return true;
    case Logical::null:
      return element.is_leaf;
    case Logical::map:
    case Logical::map_key_value:
    case Logical::list:
    case Logical::variant:
      return !element.is_leaf;
    case Logical::decimal:
      return is(Physical::int32) || is(Physical::int64) || is(Physical::fixed) || is(Physical::byte_array);
    case Logical::date:
      return is(Physical::int32);
    case Logical::time:
      return is(type.unit == TimeUnit::millis ? Physical::int32 : Physical::int64);
    case Logical::timestamp:
      return is(Physical::int64) || is_fixed(12);
    case Logical::integer:
      if (type.bit_width == 64) return is(Physical::int64);
      return (type.bit_width == 8 || type.bit_width == 16 || type.bit_width == 32) && is(Physical::int32);
    case Logical::interval:
      return is_fixed(12);
    case Logical::uuid:
      return is_fixed(16);
    case Logical::float16:
      return is_fixed(2);
    default:
      return is(Physical::byte_array);
  }
}

class SchemaCheck {
 public:
  SchemaCheck(const pq_layout::Outline& outline, const Site& file) : outline_(outline), file_(file) {}

  bool run() {
    for (const Element& element : outline_.elements) {
      site_ = file_.at(element.depth == 0 ? "schema" : concat("field ", quote(outline_.path_of(element))));
      check_children(element);
      if (element.depth == 0) continue;
      check_form(element);
      check_annotation(element);
      check_twins(element);
      if (!element.is_leaf) check_group(element);
      note_repetition(element);
    }
    if (bare_repeated_) {
      file_.at(concat("field ", quote(outline_.path_of(*bare_repeated_))))
          .report(has_containers_ ? Rule("parquet.schema.legacy-nesting") : Rule("parquet.deprecated"),
                  "a repeated field belongs in a LIST or a MAP", "this one is in neither");
    }
    return decodable_;
  }

 private:
  using Element = pq_layout::Element;
  using Logical = pq::Logical;
  using Repetition = pq::Repetition;

  const Element& child(const Element& group, size_t index) const { return outline_.elements[group.children[index]]; }

  static bool is_container(const Element& element) {
    const Logical kind = element.logical().kind;
    return kind == Logical::list || kind == Logical::map || kind == Logical::map_key_value;
  }

  void note_repetition(const Element& element) {
    has_containers_ |= is_container(element);
    const Element& parent = outline_.elements[element.parent];
    const bool is_bare = !is_container(parent) && parent.logical().kind != Logical::unknown;
    if (element.repetition() == Repetition::repeated && is_bare) bare_repeated_ = &element;
  }

  void check_children(const Element& group) {
    std::set<std::string_view> names;
    for (size_t index = 0; index < group.children.size(); ++index) {
      const std::string_view name = child(group, index).name();
      if (names.insert(name).second) continue;
      site_.report("parquet.schema.names", "its fields must have distinct names", concat("two are ", quote(name)));
    }
  }

  void check_form(const Element& element) {
    const Thrift& stored = *element.stored;
    const auto refuse = [this](std::string_view claim, std::string_view truth) {
      decodable_ = site_.report("parquet.schema.element", claim, truth);
    };
    if (stored["repetition_type"].enumerator().empty()) refuse("a field must have a repetition_type", "it has none");
    if (!element.is_leaf) {
      if (stored["type"]) site_.report("parquet.schema.group", "a group has no type", "this one has");
      if (!stored["num_children"]) return refuse("a field must have a type or num_children", "it has neither");
      if (element.children.empty()) site_.report("parquet.schema.group", "it is a group", "it has no fields");
    } else if (stored["type"].enumerator().empty()) {
      decodable_ = false;
    } else if (element.physical() == pq::Physical::fixed && stored["type_length"].number <= 0) {
      refuse("FIXED_LEN_BYTE_ARRAY needs a type_length", concat("it is ", stored["type_length"].number));
    } else if (element.physical() == pq::Physical::int96) {
      site_.report("parquet.deprecated", "its type is INT96", "that is deprecated");
    }
  }

  static std::string annotation_of(const Thrift& stored) {
    if (stored["logicalType"]) return pq_layout::logical_text(stored["logicalType"]);
    return std::string(stored["converted_type"].enumerator());
  }

  void check_annotation(const Element& element) {
    const Thrift& stored = *element.stored;
    const pq::LogicalType& type = element.logical();
    if (type.kind == Logical::unknown) return site_.leave_unchecked("its logical type is unknown");
    if (!annotation_suits(element)) {
      const bool is_fixed = element.physical() == pq::Physical::fixed;
      site_.report("parquet.schema.annotation", concat("it is ", annotation_of(stored)),
                   concat("that cannot annotate ", element.is_leaf ? stored["type"].enumerator() : "a group",
                          is_fixed ? concat('(', stored["type_length"].number, ')') : ""));
      return;
    }
    if (type.kind != Logical::decimal) return;
    const pq::Physical physical = element.physical();
    const int64_t bytes = physical == pq::Physical::int32   ? 4
                          : physical == pq::Physical::int64 ? 8
                          : physical == pq::Physical::fixed ? stored["type_length"].number
                                                            : INT32_MAX;
    constexpr double digits_per_bit = 0.30102999566398120;
    const auto most = static_cast<int64_t>(static_cast<double>(bytes * 8 - 1) * digits_per_bit);
    if (type.precision >= 1 && type.precision <= most && type.scale >= 0 && type.scale <= type.precision) return;
    site_.report("parquet.schema.decimal", concat("the precision is ", type.precision, " and the scale ", type.scale),
                 concat("the precision must be 1 to ", most, ", and the scale 0 to the precision"));
  }

  void check_twins(const Element& element) {
    const pq::LogicalType& declared = element.declared;
    const pq::LogicalType& converted = element.converted;
    const Thrift& stored = *element.stored;
    if (declared.kind == Logical::unknown || converted.kind == Logical::map_key_value) return;
    const std::string claim = concat("it is ", annotation_of(stored));
    if (declared.kind == Logical::none) {
      if (converted.kind == Logical::none || converted.kind == Logical::interval) return;
      site_.report("parquet.deprecated", claim, "only by its converted_type, which is deprecated");
    } else if (converted.kind == Logical::none) {
      const auto is_twin = [&declared](const pq::LogicalType& twin) { return same_annotation(declared, twin); };
      if (std::none_of(pq::converted_types.begin(), pq::converted_types.end(), is_twin)) return;
      site_.report("parquet.schema.converted-missing", claim, "it lacks the converted_type that old readers go by");
    } else if (!same_annotation(declared, converted)) {
      site_.report("parquet.schema.converted-type", claim,
                   concat("its converted_type is ", stored["converted_type"].enumerator()));
    } else if (declared.precision != converted.precision || declared.scale != converted.scale) {
      site_.report("parquet.schema.converted-type", claim,
                   concat("the element has precision ", converted.precision, " and scale ", converted.scale));
    }
  }

  void check_name(const Element& element, std::string_view wanted) {
    if (element.name() == wanted) return;
    site_.report("parquet.schema.legacy-nesting", concat("a level must be named ", quote(wanted)),
                 concat("it is ", quote(element.name())));
  }

  void check_list(const Element& list, const Element& middle) {
    if (middle.children.size() != 1 || child(middle, 0).repetition() == Repetition::repeated ||
        list.repetition() == Repetition::repeated) {
      site_.report("parquet.schema.legacy-nesting", "a LIST must have three levels", "this one has two");
      return;
    }
    check_name(middle, "list");
    check_name(child(middle, 0), "element");
  }

  void check_map(const Element& map, const Element& middle) {
    const size_t fields = middle.children.size();
    if (fields < 1 || fields > 2 || child(middle, 0).repetition() != Repetition::required ||
        child(middle, fields - 1).repetition() == Repetition::repeated) {
      site_.report("parquet.schema.nesting", "an entry of a MAP is a required key and at most one value",
                   "this one is not");
      return;
    }
    if (map.logical().kind != Logical::map) {
      site_.report("parquet.schema.legacy-nesting", "a map must be annotated MAP", "it is MAP_KEY_VALUE");
    }
    check_name(middle, "key_value");
    check_name(child(middle, 0), "key");
    if (fields == 2) check_name(child(middle, 1), "value");
  }

  void check_shredded_types(const Element& element) {
    for (const size_t inner : element.children) check_shredded_types(outline_.elements[inner]);
    if (!element.is_leaf || element.name() != "typed_value") return;
    const pq::LogicalType& type = element.logical();
    const bool is_fixed = element.physical() == pq::Physical::fixed || element.physical() == pq::Physical::int96;
    if (type.is_signed && type.unit != TimeUnit::millis &&
        (!is_fixed || type.kind == Logical::decimal || type.kind == Logical::uuid)) {
      return;
    }
    site_.report("parquet.schema.variant", concat(quote(outline_.path_of(element)), " holds shredded values"),
                 "no variant has its type");
  }

  void check_variant(const Element& group) {
    check_shredded_types(group);
    const auto is_binary = [](const Element* field) {
      return field && field->is_leaf && field->physical() == pq::Physical::byte_array &&
             field->repetition() != Repetition::repeated;
    };
    const Element* metadata = outline_.child(group, "metadata");
    const Element* value = outline_.child(group, "value");
    const bool is_shredded = outline_.child(group, "typed_value") != nullptr;
    if (!is_binary(metadata) || (value ? !is_binary(value) : !is_shredded)) {
      site_.report("parquet.schema.variant", "a VARIANT must have the binary fields metadata and value", "it does not");
    } else if (metadata->repetition() != Repetition::required || !value ||
               (value->repetition() == Repetition::optional) != is_shredded) {
      site_.report("parquet.schema.variant-repetition",
                   "metadata must be required, and value optional if shredded and else required", "they are not");
    }
  }

  void check_group(const Element& group) {
    const Logical kind = group.logical().kind;
    if (kind == Logical::variant) return check_variant(group);
    const bool is_entry = kind == Logical::map_key_value && group.repetition() == Repetition::repeated;
    if (!is_container(group) || is_entry) return;
    const bool in_list = outline_.elements[group.parent].logical().kind == Logical::list;
    if (group.children.size() != 1 || child(group, 0).repetition() != Repetition::repeated ||
        (group.repetition() == Repetition::repeated && !in_list)) {
      site_.report("parquet.schema.nesting", "a LIST or MAP is not repeated itself, and has one repeated field",
                   "this one differs");
      return;
    }
    kind == Logical::list ? check_list(group, child(group, 0)) : check_map(group, child(group, 0));
  }

  const pq_layout::Outline& outline_;
  const Site& file_;
  Site site_;
  bool decodable_ = true;
  bool has_containers_ = false;
  const Element* bare_repeated_ = nullptr;
};

LAKEKIT_INLINE bool check_schema(const pq_layout::Outline& outline, const Site& site) {
  return SchemaCheck(outline, site).run();
}

}  // namespace lakekit::detail::rules
