// Types, fields and schemas.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/core/result.hpp"
#include "lakekit/api/core/units.hpp"

namespace lakekit {

/// The number of a commit; a table's first is 0.
using Version = int64_t;
/// Text settings by name.
using Properties = std::map<std::string, std::string, std::less<>>;

/// What a value means.
enum class TypeId : uint8_t {
  null,
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  decimal,
  string,
  binary,
  fixed_binary,
  uuid,
  date,
  time,
  timestamp,
  timestamp_ntz,
  variant,
  structure,
  list,
  map,
};

/// How a column holds its values.
enum class Layout : uint8_t {
  none,  ///< The null type.
  bits,  ///< Booleans.
  int8,  ///< The numeric layouts are arrays of that C++ type.
  int16,
  int32,  ///< Also dates.
  int64,  ///< Also times, timestamps, and decimals of up to 18 digits.
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  int128,     ///< Decimals of 19 to 38 digits.
  fixed,      ///< `Type::width()` bytes each: fixed binary and UUID.
  bytes,      ///< 32-bit offsets into bytes, or 32-bit indices into a dictionary: string and binary.
  structure,  ///< A child for each field; a variant's are `metadata` and `value`.
  list,       ///< 32-bit offsets into one child; a map's child is a struct of `key` and `value`.
};

/// The resolution of a time or timestamp.
enum class TimeUnit : uint8_t { millis, micros, nanos };

/// A Parquet logical type that is held in memory as a plainer one, and is remembered for writing.
enum class Annotation : uint8_t {
  none,
  float16,      ///< On float32.
  enumeration,  ///< On string.
  json,         ///< On string.
  bson,         ///< On binary.
  geometry,     ///< On binary.
  geography,    ///< On binary.
  interval,     ///< On fixed binary of 12 bytes.
};

struct Field;
class Type;

namespace detail {
/// A decimal that is held in 128 bits whatever its precision, and that Parquet files store as bytes. Only for writing.
Type wide_decimal(int precision, int scale);
/// As `find_field` among the fields of `type`, in a time that does not grow with their number.
std::optional<size_t> find_member(const Type& type, std::string_view name);
struct FieldList;
}  // namespace detail

/// An immutable type, cheap to copy and thread-safe.
class Type {
 public:
  /// A type without parameters; times and timestamps are in microseconds. Not for a struct, list or map.
  Type(TypeId id = TypeId::null);

  /// `precision` is 1 to 38, and `scale` 0 to `precision`.
  static Type decimal(int precision, int scale);
  /// Exactly `width` bytes.
  static Type fixed_binary(int32_t width);
  /// `id` is `time`, `timestamp` or `timestamp_ntz`.
  static Type temporal(TypeId id, TimeUnit unit);
  /// Named fields.
  static Type structure(std::vector<Field> fields);
  /// Any number of `element`, whose name becomes `element`.
  static Type list(Field element);
  /// Pairs, whose names become `key` and `value`. Keys are never null.
  static Type map(Field key, Field value);
  /// Reads SQL's spelling: `bigint`, `decimal(10,2)`, `array<string>`, `struct<a: int>`, `map<string, int>`.
  static Result<Type> parse(std::string_view text);

  /// This type with a Parquet annotation.
  Type annotated(Annotation annotation) const;
  /// This nested type with other children, shaped as `fields()` is.
  Type with_fields(std::vector<Field> fields) const;

  /// What values mean.
  TypeId id() const { return id_; }
  /// How columns hold them.
  Layout layout() const { return layout_; }
  /// Bytes in a value of a numeric or `fixed` layout, else 0.
  size_t width() const { return static_cast<size_t>(width_); }
  /// A decimal's digits.
  int precision() const { return precision_; }
  /// A decimal's digits after the point.
  int scale() const { return scale_; }
  /// The resolution of a time or timestamp.
  TimeUnit unit() const { return unit_; }
  /// The Parquet annotation, if any.
  Annotation annotation() const { return annotation_; }
  /// One for each child column: a struct's fields, a list's `element`, or a map's `key_value` struct.
  std::span<const Field> fields() const;

  /// Signed or unsigned.
  bool is_integer() const { return id_ >= TypeId::int8 && id_ <= TypeId::uint64; }
  /// float32 or float64.
  bool is_float() const { return id_ == TypeId::float32 || id_ == TypeId::float64; }
  /// Integer, float or decimal.
  bool is_numeric() const { return id_ >= TypeId::int8 && id_ <= TypeId::decimal; }
  /// With or without a zone.
  bool is_timestamp() const { return id_ == TypeId::timestamp || id_ == TypeId::timestamp_ntz; }
  /// Variant, struct, list or map.
  bool is_nested() const { return id_ >= TypeId::variant; }

  /// The spelling that `parse` reads.
  std::string to_string() const;

  /// Compares parameters, and children's names and types; not annotations, nullability or metadata.
  bool operator==(const Type& other) const;
  /// Say `type.id() == id`.
  bool operator==(TypeId id) const = delete;

 private:
  friend Type detail::wide_decimal(int precision, int scale);
  friend std::optional<size_t> detail::find_member(const Type& type, std::string_view name);

  TypeId id_;
  Layout layout_;
  TimeUnit unit_ = TimeUnit::micros;
  Annotation annotation_ = Annotation::none;
  uint8_t precision_ = 0;
  uint8_t scale_ = 0;
  int32_t width_ = 0;
  std::shared_ptr<const detail::FieldList> fields_;
};

/// A named, typed column or struct member.
struct Field {
  std::string name = {};
  Type type = {};
  bool nullable = true;
  std::optional<int32_t> id = std::nullopt;  ///< Parquet's field id.
  Properties metadata = {};                  ///< Delta's column metadata; each value is JSON text.

  /// Compares name, type and nullability.
  bool operator==(const Field& other) const;
};

/// An immutable list of fields, cheap to copy and thread-safe.
class Schema {
 public:
  Schema() : Schema(std::vector<Field>{}) {}
  Schema(std::vector<Field> fields) : type_(Type::structure(std::move(fields))) {}
  Schema(std::initializer_list<Field> fields) : Schema(std::vector<Field>(fields)) {}

  /// Reads `id long not null, name string`. Names that differ only in letter case are refused.
  static Result<Schema> parse(std::string_view text);

  /// The fields, in order.
  std::span<const Field> fields() const { return type_.fields(); }
  /// How many fields there are.
  size_t size() const { return fields().size(); }
  /// The field at `index`.
  const Field& operator[](size_t index) const { return fields()[index]; }
  /// The position of `name`: an exact match, else one in another letter case.
  std::optional<size_t> find(std::string_view name) const;
  /// As `find`, with an error that lists the columns there are.
  Result<size_t> index_of(std::string_view name) const;
  /// The struct type with these fields.
  const Type& as_type() const { return type_; }
  /// The spelling that `parse` reads.
  std::string to_string() const;

  /// Compares names, types and top-level nullability.
  bool operator==(const Schema& other) const;

 private:
  Type type_;
};

namespace detail {

/// Types nest at most this deep.
inline constexpr int max_type_depth = 64;

/// The position of `name`: an exact match, else one in another letter case. It walks the list, starting at
/// `likely`, so for many names in no order use `find_member` or a `FieldIndex`.
std::optional<size_t> find_field(std::span<const Field> fields, std::string_view name, size_t likely = 0);
/// Refuses a type that a program can make and `Type::parse` cannot. It does not look at the fields inside.
Status check_complete(const Field& field);

/// Refuses sibling names that are empty or differ only in letter case, and types that lack their parameters, at any
/// depth.
Status check_names(std::span<const Field> fields);
/// A type's name without parameters: `decimal`, `array`.
std::string_view base_name(TypeId id);
/// `name`, in backticks unless it is a plain identifier.
std::string quote_name(std::string_view name);
/// Reads a type from the front of `text` and leaves the rest there.
Result<Type> parse_type_prefix(std::string_view& text);

constexpr int64_t ticks_per_second(TimeUnit unit) {
  return unit == TimeUnit::millis ? 1'000 : unit == TimeUnit::micros ? 1'000'000 : 1'000'000'000;
}

}  // namespace detail
}  // namespace lakekit
