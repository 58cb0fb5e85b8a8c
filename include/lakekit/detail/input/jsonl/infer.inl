// Inferring types from JSON values.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/input/jsonl/shape.hpp"
#include "lakekit/detail/input/text/source.hpp"

namespace lakekit::detail::jsonl {

/// An object with more distinct keys than this uses them as data.
inline constexpr size_t most_struct_fields = 1000;
/// Leaves room for the levels that Parquet and checkpoints add.
inline constexpr int most_inferred_depth = max_type_depth / 2 - 2;

LAKEKIT_INLINE Shape Shape::declared(std::string name, const Type& type) {
  Shape shape;
  shape.name_ = std::move(name);
  shape.evidence_.declared = type;
  if (type.id() == TypeId::variant) return shape;
  if (type.is_nested()) {
    shape.form_ = type.id() == TypeId::structure ? Form::object : type.id() == TypeId::list ? Form::array : Form::map;
  }
  for (const Field& field : type.fields()) shape.add(declared(field.name, field.type));
  return shape;
}

LAKEKIT_INLINE Shape Shape::of(const input::Target& target) {
  Shape shape = target.evidence.declared ? declared(target.name, *target.evidence.declared) : Shape();
  shape.name_ = target.name;
  shape.evidence_ = target.evidence;
  return shape;
}

LAKEKIT_INLINE void Shape::redeclare(const Type& type) {
  Shape fixed = declared(name_, type);
  fixed.seen_ = seen_;
  fixed.plain_name_ = plain_name_;
  if (!is_nested() && !fixed.is_nested()) fixed.evidence_ = evidence_;
  fixed.evidence_.declared = type;
  *this = std::move(fixed);
}

LAKEKIT_INLINE Shape& Shape::add(Shape child) {
  const char* end = child.name_.data() + child.name_.size();
  child.plain_name_ = json::find_special(child.name_.data(), end) == end;
  index_of_key_[child.name_] = children_.size();
  index_of_key_.emplace(with_case(child.name_, Case::lower), children_.size());
  return children_.emplace_back(std::move(child));
}

LAKEKIT_INLINE void Shape::redefine(size_t child, const input::Target& target) {
  Shape shape = of(target);
  shape.plain_name_ = children_[child].plain_name_;
  children_[child] = std::move(shape);
}

LAKEKIT_INLINE Shape* Shape::find(std::string_view key) {
  if (const auto known = index_of_key_.find(key); known != index_of_key_.end()) return &children_[known->second];
  std::optional<size_t> index;
  if (evidence_.declared) index = input::match_field(*evidence_.declared, key);
  if (const auto lower = index_of_key_.find(with_case(key, Case::lower)); !index && lower != index_of_key_.end()) {
    index = lower->second;
  }
  if (!index) return nullptr;
  if (index_of_key_.size() < 4 * children_.size()) index_of_key_.emplace(key, *index);
  return &children_[*index];
}

LAKEKIT_INLINE void Shape::become(Form form) {
  if (form_ == form || evidence_.declared) return;
  form_ = form_ == Form::scalar && evidence_.is_empty() ? form : Form::text;
  children_.clear();
  index_of_key_.clear();
  if (form_ == Form::text) evidence_.observe_other();
  if (form_ == Form::array) children_.emplace_back().name_ = "element";
}

LAKEKIT_INLINE void Shape::observe_object(json::Reader& reader, Survey& survey, int depth) {
  reader.enter_object();
  for (std::string_view key; reader.next_key(key);) {
    Shape* child = form_ == Form::object ? find(key) : nullptr;
    if (!child && depth != 0 && (key.empty() || children_.size() >= most_struct_fields)) become(Form::text);
    if (!child && form_ == Form::object && !key.empty()) {
      survey.too_wide |= ++survey.shapes > input::max_columns;
      const input::Target target =
          depth == 0 ? input::target_of(*survey.options, key) : input::Target{std::string(key)};
      if (!survey.too_wide) child = &add(of(target));
    }
    if (child) {
      child->observe(reader, survey, depth + 1);
    } else {
      reader.skip();
    }
  }
}

LAKEKIT_INLINE void Shape::observe_scalar(json::Reader& reader, json::Kind kind, Survey& survey) {
  const std::string_view text = kind == json::Kind::string ? reader.string() : reader.skip();
  if (is_nested() || !evidence_.is_open() || reader.failed()) return;
  if (kind != json::Kind::string) return evidence_.observe_literal(text);
  const bool had_doubt = !evidence_.doubtful().empty();
  evidence_.observe_string(text);
  survey.found_doubt |= !had_doubt && !evidence_.doubtful().empty();
}

LAKEKIT_INLINE void Shape::observe(json::Reader& reader, Survey& survey, int depth) {
  seen_ = true;
  if (reader.take_null()) return;
  const json::Kind kind = reader.peek();
  if (kind < json::Kind::array) {
    if (is_nested()) become(Form::text);
    return observe_scalar(reader, kind, survey);
  }
  become(depth > most_inferred_depth ? Form::text : kind == json::Kind::object ? Form::object : Form::array);
  if (kind == json::Kind::object && form_ == Form::object) return observe_object(reader, survey, depth);
  if (kind == json::Kind::object && form_ == Form::map) {
    reader.enter_object();
    for (std::string_view key; reader.next_key(key);) children_[0].children_[1].observe(reader, survey, depth + 2);
  } else if (kind == json::Kind::array && (form_ == Form::array || form_ == Form::map)) {
    for (reader.enter_array(); reader.next_element();) children_[0].observe(reader, survey, depth + 1);
  } else {
    reader.skip();
  }
}

LAKEKIT_INLINE void Shape::teach(input::Conventions& conventions) const {
  evidence_.teach(conventions);
  for (const Shape& child : children_) child.teach(conventions);
}

LAKEKIT_INLINE void Shape::list_remarks(const input::Conventions& conventions,
                                        std::vector<std::string>& remarks) const {
  for (const Shape& child : children_) {
    const std::string said = child.is_nested() ? "" : child.evidence_.remark(child.reading_, conventions, child.name_);
    if (!said.empty()) remarks.push_back(concat("column ", quote(child.name_), ": ", said));
    child.list_remarks(conventions, remarks);
  }
}

LAKEKIT_INLINE Type Shape::nested_type() const {
  std::vector<Field> fields;
  for (const Shape& child : children_) fields.push_back({child.name_, child.type()});
  if (form_ == Form::array) return Type::list(fields[0]);
  if (form_ == Form::map) return Type::map(fields[0].type.fields()[0], fields[0].type.fields()[1]);
  return Type::structure(std::move(fields));
}

LAKEKIT_INLINE Result<bool> Shape::plan(const input::Conventions& conventions, bool may_widen) {
  bool changed = false;
  for (Shape& child : children_) {
    const Result<bool> planned = child.plan(conventions, may_widen);
    if (!planned) return form_ == Form::object ? planned.error().at("column ", quote(child.name_)) : planned.error();
    changed |= *planned;
  }
  input::Reading reading{.inferred = !evidence_.declared};
  if (!is_nested()) {
    LAKEKIT_TRY(reading, evidence_.resolve(conventions));
  } else if (!children_.empty()) {
    reading.type = nested_type();
  } else {
    reading.undecided = true;  // Parquet cannot store a struct without fields, so `{}` is text until one shows
  }
  reading.undecided &= may_widen;
  usual_ = usual_of(reading);
  return std::exchange(reading_, reading) != reading || changed;
}

}  // namespace lakekit::detail::jsonl
