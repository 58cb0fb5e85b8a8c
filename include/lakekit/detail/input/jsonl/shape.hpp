// The shape of JSON values: inferring a type from them, and reading them as that type.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lakekit/detail/codec/json/reader.hpp"
#include "lakekit/detail/input/text/evidence.hpp"
#include "lakekit/detail/input/text/fast_values.hpp"

namespace lakekit::detail::jsonl {

/// A value that cannot be read.
struct Misfit {
  std::string column = {};  ///< Its path.
  std::string cause = {};
  bool settled = false;     ///< No wider type could help.
  std::string remark = {};  ///< On a value that was read, and lost something.
};

/// What an observation may use, and what it found.
struct Survey {
  const InputOptions* options = nullptr;  ///< They speak of the top-level keys.
  size_t shapes = 0;
  bool too_wide = false;
  bool found_doubt = false;  ///< A value with two readings, the first of its column.
};

/// One column, at any depth. Values of mixed kinds, and objects whose keys are data, are read as their JSON text.
class Shape {
 public:
  Shape() = default;
  /// Of a given type; a struct still gains the fields that it lacks.
  static Shape declared(std::string name, const Type& type);

  /// A top-level column.
  static Shape of(const input::Target& target);

  /// Takes a given type in place of the inferred one.
  void redeclare(const Type& type);

  const std::string& name() const { return name_; }
  /// As of the last `plan`.
  const Type& type() const { return reading_.type; }
  bool is_undecided() const { return !evidence_.declared && !is_nested() && evidence_.is_empty(); }
  bool fits_double() const { return evidence_.fits_double(); }
  bool was_seen() const { return seen_; }
  std::vector<Shape>& children() { return children_; }
  const std::vector<Shape>& children() const { return children_; }
  /// The field for `key`, in any spelling that `match_field` allows, or null.
  Shape* find(std::string_view key);
  Shape& add(Shape child);
  /// Makes a child, which has seen no value yet, what `target` says.
  void redefine(size_t child, const input::Target& target);

  /// Learns from the next value. Faults are left in `reader`.
  void observe(json::Reader& reader, Survey& survey, int depth = 0);
  void teach(input::Conventions& conventions) const;
  /// Chooses the type; true if the reading changed. Unless `may_widen`, a column without values takes any as text.
  Result<bool> plan(const input::Conventions& conventions, bool may_widen = false);

  /// Adds what a person should know of the latest `plan`, for each column below this one.
  void list_remarks(const input::Conventions& conventions, std::vector<std::string>& remarks) const;

  /// What `append` gives this field in an object that lacks it; or why there is no such value.
  void set_default(Result<Value> value) { default_ = std::make_shared<const Result<Value>>(std::move(value)); }

  /// Reads the next value. False if it does not fit; faults are left in `reader`.
  bool append(json::Reader& reader, ColumnBuilder& builder, Misfit& misfit);
  /// After `append` of an object: whether it had this field.
  bool had(const Shape& child) const { return child.stamp_ == objects_read_; }

 private:
  enum class Form : uint8_t { scalar, object, array, map, text };

  /// The types whose usual spellings have a short cut.
  enum class Usual : uint8_t { none, int32, int64, float32, float64, decimal, string, date, timestamp };

  static Usual usual_of(const input::Reading& reading);
  bool append_usual(json::Reader& reader, ColumnBuilder& builder);
  bool append_usual_string(json::Reader& reader, std::string_view text, ColumnBuilder& builder);
  bool append_any(json::Reader& reader, ColumnBuilder& builder, Misfit& misfit);
  bool is_nested() const { return form_ != Form::scalar && form_ != Form::text; }
  void become(Form form);
  void observe_object(json::Reader& reader, Survey& survey, int depth);
  void observe_scalar(json::Reader& reader, json::Kind kind, Survey& survey);
  Type nested_type() const;
  bool append_object(json::Reader& reader, ColumnBuilder& builder, Misfit& misfit);
  bool append_absent(ColumnBuilder& builder, Misfit& misfit) const;
  bool append_map(json::Reader& reader, ColumnBuilder& builder, Misfit& misfit);
  bool append_scalar(json::Reader& reader, json::Kind kind, ColumnBuilder& builder, Misfit& misfit);
  input::Outcome append_number(std::string_view text, ColumnBuilder& builder) const;
  bool refuse(std::string_view text, Misfit& misfit) const;

  std::string name_;
  Form form_ = Form::scalar;
  Usual usual_ = Usual::none;
  bool seen_ = false;
  bool remarked_ = false;
  bool plain_name_ = false;  // JSON spells it without escapes
  input::Evidence evidence_;
  input::Reading reading_;
  input::FastTimestamp timestamps_;
  input::FastDate dates_;
  std::vector<Shape> children_;  // fields; or the element; or a map's `key_value`
  std::map<std::string, size_t, std::less<>> index_of_key_;
  std::shared_ptr<const Result<Value>> default_;
  uint64_t objects_read_ = 0;
  uint64_t stamp_ = 0;  // the parent's count when this field was last read
};

}  // namespace lakekit::detail::jsonl
