// How a schema becomes Parquet's tree of groups and leaf columns.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/distinct.hpp"
#include "lakekit/detail/parquet/write/leaves.hpp"

namespace lakekit::detail::pq_write {

inline void store_as(Leaf& leaf, pq::Physical physical, size_t width, Order order) {
  leaf.physical = physical;
  leaf.width = width;
  leaf.order = order;
}

inline void store_as_integer(Leaf& leaf, bool wide, bool is_signed = true) {
  store_as(leaf, wide ? pq::Physical::int64 : pq::Physical::int32, wide ? 8 : 4,
           is_signed ? Order::signed_integer : Order::unsigned_integer);
}

inline pq::LogicalType describe_integer(Leaf& leaf) {
  const bool is_signed = leaf.type.id() <= TypeId::int64;
  const size_t width = leaf.type.width();
  store_as_integer(leaf, width == 8, is_signed);
  if (is_signed && width >= 4) return {};
  return {.kind = pq::Logical::integer, .bit_width = static_cast<int>(width * 8), .is_signed = is_signed};
}

inline pq::LogicalType describe_decimal(Leaf& leaf) {
  const int precision = leaf.type.precision();
  if (leaf.type.layout() == Layout::int64) {
    store_as_integer(leaf, precision > 9);
  } else {
    const auto bits = static_cast<size_t>(precision) * 3322 / 1000 + 2;  // log2(10) a digit, rounded up, and a sign
    store_as(leaf, pq::Physical::fixed, bytes_for_bits(bits), Order::signed_bytes);
  }
  return {.kind = pq::Logical::decimal, .precision = precision, .scale = leaf.type.scale()};
}

inline pq::LogicalType describe_temporal(Leaf& leaf, bool int96) {
  const Type& type = leaf.type;
  if (int96 && type.id() == TypeId::timestamp) {
    store_as(leaf, pq::Physical::int96, 12, Order::none);
    return {};
  }
  store_as_integer(leaf, type.is_timestamp() || type.unit() != TimeUnit::millis);
  return {.kind = type.is_timestamp() ? pq::Logical::timestamp : pq::Logical::time,
          .unit = type.unit(),
          .utc = type.id() == TypeId::timestamp};
}

inline pq::Logical logical_of_bytes(const Type& type) {
  switch (type.annotation()) {
    case Annotation::enumeration:
      return pq::Logical::enumeration;
    case Annotation::json:
      return pq::Logical::json;
    case Annotation::bson:
      return pq::Logical::bson;
    case Annotation::geometry:
      return pq::Logical::geometry;
    case Annotation::geography:
      return pq::Logical::geography;
    case Annotation::interval:
      return pq::Logical::interval;
    default:
      if (type.id() == TypeId::uuid) return pq::Logical::uuid;
      return type.id() == TypeId::string ? pq::Logical::string : pq::Logical::none;
  }
}

inline pq::LogicalType describe_bytes(Leaf& leaf) {
  const pq::Logical kind = logical_of_bytes(leaf.type);
  const bool ordered = kind != pq::Logical::interval && kind != pq::Logical::geometry && kind != pq::Logical::geography;
  store_as(leaf, leaf.type.layout() == Layout::fixed ? pq::Physical::fixed : pq::Physical::byte_array,
           leaf.type.width(), ordered ? Order::unsigned_bytes : Order::none);
  return {.kind = kind};
}

/// Settles how the leaf is stored, and returns its logical type.
inline pq::LogicalType describe(Leaf& leaf, bool int96) {
  const Type& type = leaf.type;
  if (type.is_integer()) return describe_integer(leaf);
  if (type.is_timestamp() || type.id() == TypeId::time) return describe_temporal(leaf, int96);
  if (type.annotation() == Annotation::float16) {
    store_as(leaf, pq::Physical::fixed, 2, Order::real);
    return {.kind = pq::Logical::float16};
  }
  switch (type.id()) {
    case TypeId::null:
      store_as(leaf, pq::Physical::int32, 4, Order::none);
      return {.kind = pq::Logical::null};
    case TypeId::boolean:
      store_as(leaf, pq::Physical::boolean, 0, Order::unsigned_bytes);
      return {};
    case TypeId::float32:
    case TypeId::float64:
      store_as(leaf, type.width() == 4 ? pq::Physical::float32 : pq::Physical::float64, type.width(), Order::real);
      return {};
    case TypeId::decimal:
      return describe_decimal(leaf);
    case TypeId::date:
      store_as_integer(leaf, false);
      return {.kind = pq::Logical::date};
    default:
      return describe_bytes(leaf);
  }
}

inline pq::Logical logical_of_group(TypeId id) {
  if (id == TypeId::list) return pq::Logical::list;
  if (id == TypeId::map) return pq::Logical::map;
  return id == TypeId::variant ? pq::Logical::variant : pq::Logical::none;
}

inline pq::SchemaElement& add_element(FileLayout& layout, std::string_view name, pq::Repetition repetition,
                                      size_t children) {
  pq::SchemaElement& element = layout.elements.emplace_back();
  element.name = name;
  element.repetition = repetition;
  element.num_children = static_cast<int32_t>(children);
  return element;
}

/// Adds `field` and all below it. `leaf` holds the way down to its parent.
inline Status add_field(FileLayout& layout, const Field& field, size_t position, Leaf leaf, bool int96) {
  LAKEKIT_CHECK(check_complete(field));
  const Type& type = field.type;
  const bool map_entry = leaf.type.id() == TypeId::map;
  const bool nullable = !map_entry && (field.nullable || type.id() == TypeId::null);
  leaf.type = type;
  leaf.names.push_back(field.name);
  leaf.steps.push_back({static_cast<uint32_t>(position), nullable, type.layout() == Layout::list});
  leaf.max_definition += nullable;
  const bool empty = type.is_nested() ? type.fields().empty() : type.layout() == Layout::fixed && type.width() == 0;
  if (empty || leaf.steps.size() > size_t{max_type_depth} + 1) {
    return fail(Errc::unsupported, "column ", quote_path(leaf),
                empty ? " can hold nothing, which Parquet does not allow; leave it out" : " is nested too deeply");
  }

  const pq::Repetition repetition = nullable ? pq::Repetition::optional : pq::Repetition::required;
  pq::SchemaElement& element =
      add_element(layout, field.name, map_entry ? pq::Repetition::repeated : repetition, type.fields().size());
  element.field_id = field.id;
  if (!type.is_nested()) {
    element.logical = describe(leaf, int96);
    element.physical = leaf.physical;
    if (leaf.physical == pq::Physical::fixed) element.type_length = static_cast<int32_t>(leaf.width);
    layout.leaves.push_back(std::move(leaf));
    return {};
  }

  element.logical.kind = logical_of_group(type.id());
  if (type.id() == TypeId::list) {
    add_element(layout, "list", pq::Repetition::repeated, 1);
  }
  if (type.layout() == Layout::list) {
    ++leaf.max_definition;
    ++leaf.max_repetition;
  }
  for (size_t child = 0; child < type.fields().size(); ++child) {
    LAKEKIT_CHECK(add_field(layout, type.fields()[child], child, leaf, int96));
  }
  return {};
}

inline bool suits(ParquetEncoding encoding, pq::Physical physical) {
  switch (encoding) {
    case ParquetEncoding::dictionary:
      return physical != pq::Physical::boolean;
    case ParquetEncoding::rle:
      return physical == pq::Physical::boolean;
    case ParquetEncoding::delta_binary_packed:
      return physical == pq::Physical::int32 || physical == pq::Physical::int64;
    case ParquetEncoding::delta_length_byte_array:
      return physical == pq::Physical::byte_array;
    case ParquetEncoding::delta_byte_array:
      return physical == pq::Physical::byte_array || physical == pq::Physical::fixed;
    case ParquetEncoding::byte_stream_split:
      return physical != pq::Physical::boolean && physical != pq::Physical::int96 &&
             physical != pq::Physical::byte_array;
    case ParquetEncoding::alp:
      return physical == pq::Physical::float32 || physical == pq::Physical::float64;
    default:
      return true;
  }
}

/// The options that name columns, found by name in any case.
class ColumnOptions {
 public:
  /// An encoding or, if none is given, a Bloom filter.
  Status add(const std::string& column, std::optional<ParquetEncoding> encoding) {
    const std::string lower = with_case(column, Case::lower);
    const std::string_view key = lower;
    uint32_t number = 0;
    LAKEKIT_CHECK(names_.look_up({&key, 1}, &number));
    LAKEKIT_CHECK(wishes_.grow_to(names_.size(), {&column}));
    if (encoding) wishes_[number].encoding = encoding;
    if (!encoding) wishes_[number].bloom_filter = true;
    return {};
  }

  /// Goes from the top down, so the more exact setting wins.
  Status apply_to(Leaf& leaf) {
    for (size_t depth = 1; depth <= leaf.names.size() && wishes_.size() != 0; ++depth) {
      const uint32_t number = names_.find(with_case(join(std::span(leaf.names).first(depth), "."), Case::lower));
      if (number == Slots::empty) continue;
      Wish& wish = wishes_[number];
      wish.unmatched = nullptr;
      if (wish.bloom_filter) leaf.bloom_filter = leaf.physical != pq::Physical::boolean;
      leaf.encoding = wish.encoding.value_or(leaf.encoding);
      if (suits(leaf.encoding, leaf.physical)) continue;
      return fail(Errc::invalid_argument, "column ", quote_path(leaf), " is stored as ", pq::name_of(leaf.physical),
                  ", which the encoding chosen for it cannot hold");
    }
    return {};
  }

  Status check_all_applied() {
    for (const Wish& wish : wishes_) {
      if (!wish.unmatched) continue;
      return fail(Errc::invalid_argument, "an option names column ", quote(*wish.unmatched), ", but there is none");
    }
    return {};
  }

 private:
  struct Wish {
    const std::string* unmatched = nullptr;  // the name as given, until a leaf has it
    std::optional<ParquetEncoding> encoding = std::nullopt;
    bool bloom_filter = false;
  };

  BytesDictionary names_{false};
  PlainArray<Wish> wishes_;
};

LAKEKIT_INLINE std::string quote_path(const Leaf& leaf) {
  return quote(join(leaf.names, "."));
}

LAKEKIT_INLINE Result<FileLayout> lay_out(const Schema& schema, const ParquetWriteOptions& options) {
  if (schema.size() == 0) return fail(Errc::invalid_argument, "a Parquet file needs at least one column");
  FileLayout layout;
  add_element(layout, "schema", pq::Repetition::required, schema.size());
  for (size_t position = 0; position < schema.size(); ++position) {
    LAKEKIT_CHECK(add_field(layout, schema[position], position, {}, options.int96_timestamps));
  }
  ColumnOptions chosen;
  for (const std::string& name : options.bloom_filters) LAKEKIT_CHECK(chosen.add(name, std::nullopt));
  for (const auto& [name, encoding] : options.encodings) {
    if (encoding == ParquetEncoding::alp && !options.alp_encoder) {
      return fail(Errc::invalid_argument, "ask for ALP with use_alp, which links its encoder");
    }
    LAKEKIT_CHECK(chosen.add(name, encoding));
  }
  for (Leaf& leaf : layout.leaves) LAKEKIT_CHECK(chosen.apply_to(leaf));
  LAKEKIT_CHECK(chosen.check_all_applied());
  return layout;
}

LAKEKIT_INLINE bool same_shape(const Type& a, const Type& b) {
  if (!a.is_nested()) return a == b;
  const auto same_field = [](const Field& x, const Field& y) { return same_shape(x.type, y.type); };
  return a.layout() == b.layout() &&
         std::equal(a.fields().begin(), a.fields().end(), b.fields().begin(), b.fields().end(), same_field);
}

LAKEKIT_INLINE Value bound_value(const Leaf& leaf, std::string_view plain) {
  switch (leaf.order) {
    case Order::signed_integer:
      return Value::from_integer(leaf.type,
                                 plain.size() == 4 ? load<int32_t>(plain.data()) : load<int64_t>(plain.data()));
    case Order::unsigned_integer:
      return Value::from_integer(leaf.type,
                                 plain.size() == 4 ? load<uint32_t>(plain.data()) : load<int64_t>(plain.data()));
    case Order::real:
      return Value::from_real(leaf.type, real_bound(plain));
    case Order::signed_bytes: {
      uint8_t little[sizeof(Int128)];
      std::memset(little, static_cast<int8_t>(plain[0]) < 0 ? 0xff : 0, sizeof little);
      std::reverse_copy(plain.begin(), plain.end(), little);
      return Value::from_integer(leaf.type, Int128(load<int64_t>(little + 8), load<uint64_t>(little)));
    }
    default:
      if (leaf.physical == pq::Physical::boolean) return Value(plain[0] != 0);
      return Value::from_bytes(leaf.type, std::string(plain));
  }
}

}  // namespace lakekit::detail::pq_write
