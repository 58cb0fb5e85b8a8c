// The rules for values: ranges, text, JSON, BSON and geometry.
#pragma once

#include <algorithm>
#include <cmath>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/parquet/format/variant.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"
#include "lakekit/detail/rules/parquet/values.hpp"

namespace lakekit::detail::rules {

inline const char* decimal_fault(const Leaf& leaf, std::string_view value) {
  constexpr int max_precision = 38;
  if (value.empty()) return "it has no bytes";
  if (leaf.logical.precision < 1 || leaf.logical.precision > max_precision) return nullptr;
  Int128 number = leaf.old_order == Order::signed_integer ? integer_of(value) : 0;
  const bool held = leaf.old_order != Order::signed_bytes || from_big_endian(value, number);
  return held && fits_precision(number, leaf.logical.precision) ? nullptr : "it has more digits than the precision";
}

LAKEKIT_INLINE const char* scalar_fault(const Leaf& leaf, std::string_view value) {
  using pq::Logical;
  const pq::LogicalType& type = leaf.logical;
  if (type.kind == Logical::string || type.kind == Logical::enumeration || type.kind == Logical::json) {
    return is_utf8(value) ? nullptr : "it is not UTF-8";
  }
  if (type.kind == Logical::decimal) return decimal_fault(leaf, value);
  if (type.kind == Logical::null) return "an UNKNOWN column holds only nulls";
  if (leaf.old_order != Order::signed_integer) return nullptr;
  const int64_t number = integer_of(value);
  if (type.kind == Logical::time) {
    return number >= 0 && number <= seconds_per_day * ticks_per_second(type.unit) ? nullptr : "it is not within a day";
  }
  if (type.kind != Logical::integer || (type.bit_width != 8 && type.bit_width != 16)) return nullptr;
  const int64_t span = int64_t{1} << type.bit_width;
  const int64_t least = type.is_signed ? -span / 2 : 0;
  return number >= least && number < least + span ? nullptr : "it does not fit the bit width";
}

/// Walks well-known binary, and holds its types and coordinates against the statistics.
class GeometryWalk {
 public:
  GeometryWalk(std::string_view value, const Thrift& statistics, bool is_planar)
      : in_{value, malformed_}, statistics_(statistics), is_planar_(is_planar) {}

  bool check(const Site& site) {
    const uint32_t type = walk(0);
    if (malformed_ || !in_.rest.empty()) {
      return site.report("parquet.value.document", "a geometry must be ISO well-known binary", "a value is not");
    }
    const std::vector<Thrift>& types = statistics_["geospatial_types"].items;
    const auto is_listed = [type](const Thrift& listed) { return listed.number == type; };
    if (!types.empty() && std::count_if(types.begin(), types.end(), is_listed) != 1) {
      return site.report("parquet.statistics.geospatial", "geospatial_types lists each type once",
                         concat("not the type ", type));
    }
    return outside_.empty() || site.report("parquet.statistics.geospatial", "bbox holds every point", outside_);
  }

 private:
  static constexpr int max_nesting = 64;

  uint64_t take(size_t width) {
    const uint64_t bits = in_.take_unsigned(width);
    return big_endian_ ? byte_swap64(bits) >> (64 - 8 * width) : bits;
  }

  void check_coordinate(char axis, double value) {
    const Thrift& min = statistics_["bbox"][concat(axis, "min")];
    const Thrift& max = statistics_["bbox"][concat(axis, "max")];
    if (!min || !max || !is_planar_) return;
    const bool below = value < real_of(min.bytes);
    const bool above = value > real_of(max.bytes);
    const bool wraps = axis == 'x' && real_of(min.bytes) > real_of(max.bytes);
    if (wraps ? below && above : below || above) outside_ = concat("one has ", axis, " = ", to_text(Value(value)));
  }

  void walk_points(uint64_t count, std::string_view axes) {
    for (; count > 0 && !malformed_; --count) {
      for (const char axis : axes) check_coordinate(axis, std::bit_cast<double>(take(8)));
    }
  }

  uint32_t walk(int depth) {
    static constexpr std::string_view axes[] = {"xy", "xyz", "xym", "xyzm"};
    const uint64_t byte_order = in_.take_unsigned(1);
    big_endian_ = byte_order == 0;
    const auto type = static_cast<uint32_t>(take(4));
    const uint32_t shape = type % 1000;
    malformed_ |= byte_order > 1 || type / 1000 > 3 || shape < 1 || shape > 7 || depth > max_nesting;
    if (malformed_) return type;
    if (shape <= 2) {
      walk_points(shape == 1 ? 1 : take(4), axes[type / 1000]);
      return type;
    }
    for (uint64_t parts = take(4); parts > 0 && !malformed_; --parts) {
      shape == 3 ? walk_points(take(4), axes[type / 1000]) : static_cast<void>(walk(depth + 1));
    }
    return type;
  }

  bool malformed_ = false;
  pq::variant::Cursor in_;
  const Thrift& statistics_;
  bool is_planar_;
  bool big_endian_ = false;
  std::string outside_;
};

inline bool check_document(const Leaf& leaf, std::string_view value, const Site& site) {
  std::string wrong;
  if (leaf.logical.kind == pq::Logical::json) {
    wrong = json_fault(value);
  } else if (value.size() < 5 || load<uint32_t>(value.data()) != value.size() || value.back() != '\0') {
    wrong = "it does not start with its length and end with a zero";
  }
  return wrong.empty() || site.report("parquet.value.document", concat(leaf.show(value), " must be a document"), wrong);
}

LAKEKIT_INLINE bool check_value(const Leaf& leaf, std::string_view value, const Thrift& geospatial, const Site& site) {
  using pq::Logical;
  const Logical kind = leaf.logical.kind;
  if (const char* wrong = scalar_fault(leaf, value)) {
    const Thrift& stored = *leaf.element->stored;
    const std::string type = stored["logicalType"] ? pq_layout::logical_text(stored["logicalType"])
                                                   : std::string(stored["converted_type"].enumerator());
    const bool is_text = kind == Logical::string || kind == Logical::enumeration || kind == Logical::json;
    return site.report(is_text ? Rule("parquet.value.utf8") : Rule("parquet.value.range"),
                       concat("the column is ", type), concat("it holds ", leaf.show(value), ": ", wrong));
  }
  if (kind == Logical::json || kind == Logical::bson) return check_document(leaf, value, site);
  if (kind != Logical::geometry && kind != Logical::geography) return true;
  return GeometryWalk(value, geospatial, kind == Logical::geometry).check(site);
}

/// VariantEncoding.md. A value is visited once for each offset that names it, so the visits are counted.
class VariantWalk {
 public:
  const char* check(std::string_view metadata, const std::string_view* value) {
    read_metadata(metadata);
    visits_left_ = value ? value->size() : 0;
    if (value && !failed()) walk(*value, 0);
    return cut_short_ ? "it ends too soon" : fault_;
  }

 private:
  using Cursor = pq::variant::Cursor;
  static constexpr int max_nesting = 1000;

  bool failed() const { return cut_short_ || fault_; }
  void require(bool holds, const char* otherwise) {
    if (!holds && !failed()) fault_ = otherwise;
  }

  void read_metadata(std::string_view metadata) {
    Cursor in = {metadata, cut_short_};
    const uint64_t header = in.take_unsigned(1);
    require((header & 15) == 1, "its version is not 1");
    const auto width = static_cast<size_t>(header >> 6) + 1;
    const uint64_t count = in.take_unsigned(width);
    Cursor offsets = {in.take((count + 1) * width), cut_short_};
    uint64_t start = offsets.take_unsigned(width);
    require(start == 0, "its first name does not start at 0");
    while (names_.size() < count && !failed()) {
      const uint64_t end = offsets.take_unsigned(width);
      const std::string_view name = in.take(end - std::exchange(start, end));
      require(is_utf8(name), "a name is not UTF-8");
      require((header & 16) == 0 || names_.empty() || names_.back() < name, "its names are not sorted, as it says");
      names_.push_back(name);
    }
  }

  void walk_primitive(uint64_t code, Cursor& in) {
    using pq::variant::Primitive;
    static constexpr uint8_t sizes[] = {0, 0, 0, 1, 2, 4, 8, 8, 5, 9, 17, 4, 8, 8, 4, 4, 4, 8, 8, 8, 16};
    if (code >= std::size(sizes)) return require(false, "a type is unknown");
    const auto type = static_cast<Primitive>(code);
    const bool is_sized = type == Primitive::binary || type == Primitive::string;
    const std::string_view content = in.take(is_sized ? in.take_unsigned(4) : sizes[code]);
    require(type != Primitive::string || is_utf8(content), "a string is not UTF-8");
    const bool is_decimal = type >= Primitive::decimal4 && type <= Primitive::decimal16;
    require(!is_decimal || content.empty() || static_cast<uint8_t>(content[0]) <= 38, "a scale is above 38");
  }

  void walk_container(bool is_object, uint64_t header, Cursor& in, int depth) {
    const auto width = static_cast<size_t>(header & 3) + 1;
    const size_t id_width = is_object ? static_cast<size_t>((header >> 2) & 3) + 1 : 0;
    const uint64_t count = in.take_unsigned((header & (is_object ? 16 : 4)) != 0 ? 4 : 1);
    Cursor ids = {in.take(count * id_width), cut_short_};
    Cursor offsets = {in.take(count * width), cut_short_};
    const std::string_view values = in.take(in.take_unsigned(width));
    std::string_view previous;
    for (uint64_t index = 0; index < count && !failed(); ++index) {
      if (is_object) {
        const auto id = static_cast<size_t>(ids.take_unsigned(id_width));
        if (id >= names_.size()) return require(false, "a field's name is not in the metadata");
        require(index == 0 || previous < names_[id], "an object's fields are not in order, or not distinct");
        previous = names_[id];
      }
      walk(values.substr(std::min(static_cast<size_t>(offsets.take_unsigned(width)), values.size())), depth + 1);
    }
  }

  void walk(std::string_view value, int depth) {
    using pq::variant::Kind;
    Cursor in = {value, cut_short_};
    const uint64_t first = in.take_unsigned(1);
    require(visits_left_-- > 0, "its values overlap");
    if (failed() || depth > max_nesting) return;
    const auto kind = static_cast<Kind>(first & 3);
    if (kind == Kind::primitive) return walk_primitive(first >> 2, in);
    if (kind == Kind::short_string) return require(is_utf8(in.take(first >> 2)), "a string is not UTF-8");
    walk_container(kind == Kind::object, first >> 2, in, depth);
  }

  bool cut_short_ = false;
  const char* fault_ = nullptr;
  std::vector<std::string_view> names_;
  size_t visits_left_ = 0;
};

LAKEKIT_INLINE const char* variant_fault(std::string_view metadata, const std::string_view* value) {
  return VariantWalk().check(metadata, value);
}

}  // namespace lakekit::detail::rules
