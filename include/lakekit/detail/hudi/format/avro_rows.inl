// Mapping Avro's types, and decoding its records.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/hudi/format/avro_rows.hpp"

namespace lakekit::detail::hudi {

inline Result<Type> type_of(const avro::Node& node, int depth);

inline Type integer_type(const avro::Node& node) {
  const std::string_view logical = node.logical;
  const TimeUnit unit = logical.ends_with("-millis")  ? TimeUnit::millis
                        : logical.ends_with("-nanos") ? TimeUnit::nanos
                                                      : TimeUnit::micros;
  if (logical.starts_with("time-")) return Type::temporal(TypeId::time, unit);
  if (node.kind == avro::Kind::int32) return logical == "date" ? TypeId::date : TypeId::int32;
  if (logical.starts_with("timestamp-")) return Type::temporal(TypeId::timestamp, unit);
  if (logical.starts_with("local-timestamp-")) return Type::temporal(TypeId::timestamp_ntz, unit);
  return TypeId::int64;
}

inline Result<Type> bytes_type(const avro::Node& node) {
  if (node.logical != "decimal") {
    return node.kind == avro::Kind::fixed && node.size > 0 && node.size <= 65536
               ? Type::fixed_binary(static_cast<int32_t>(node.size))
               : Type(TypeId::binary);
  }
  if (node.precision < 1 || node.precision > 38 || node.scale < 0 || node.scale > node.precision) {
    return fail(Errc::unsupported, "decimal(", node.precision, ',', node.scale, ") is not supported");
  }
  return Type::decimal(static_cast<int>(node.precision), static_cast<int>(node.scale));
}

inline Result<Type> choice_type(const avro::Node& node, int depth) {
  const avro::Node* only = nullptr;
  for (const avro::NodePtr& branch : node.children) {
    if (branch->kind == avro::Kind::null) continue;
    if (only) return fail(Errc::unsupported, "an Avro union of several types is not supported");
    only = branch.get();
  }
  return only ? type_of(*only, depth) : Type();
}

inline Result<Type> nested_type(const avro::Node& node, int depth) {
  if (depth + 2 >= max_type_depth) return fail(Errc::unsupported, "types nest deeper than ", max_type_depth, " levels");
  std::vector<Field> fields;
  for (size_t index = 0; index < node.children.size(); ++index) {
    const bool named = node.kind == avro::Kind::record;
    const Result<Type> type = type_of(*node.children[index], depth + 1 + (node.kind == avro::Kind::map));
    if (!type) return named ? type.error().at("column ", quote(node.names[index])) : type.error();
    fields.push_back({named ? node.names[index] : "", *type});
  }
  if (node.kind == avro::Kind::array) return Type::list(fields[0]);
  if (node.kind == avro::Kind::map) return Type::map({.type = TypeId::string}, fields[0]);
  if (node.logical == "variant") return fail(Errc::unsupported, "Hudi's variant type is not supported");
  return Type::structure(std::move(fields));
}

inline Result<Type> type_of(const avro::Node& node, int depth) {
  using avro::Kind;
  switch (node.kind) {
    case Kind::null:
      return Type();
    case Kind::boolean:
      return Type(TypeId::boolean);
    case Kind::int32:
    case Kind::int64:
      return integer_type(node);
    case Kind::float32:
    case Kind::float64:
      return Type(node.kind == Kind::float32 ? TypeId::float32 : TypeId::float64);
    case Kind::string:
    case Kind::enumeration:
      return Type(TypeId::string);
    case Kind::bytes:
    case Kind::fixed:
      return bytes_type(node);
    case Kind::choice:
      return choice_type(node, depth);
    default:
      return nested_type(node, depth);
  }
}

LAKEKIT_INLINE Result<Schema> schema_of_record(const avro::Node& record) {
  if (record.kind != avro::Kind::record) return fail(Errc::corrupt, "the Avro schema is not a record");
  LAKEKIT_TRY(const Type type, type_of(record, 0));
  return Schema(std::vector<Field>(type.fields().begin(), type.fields().end()));
}

inline void decode_bytes(avro::Decoder& decoder, std::string_view bytes, ColumnBuilder& builder) {
  const Type& type = builder.type();
  if (type.id() != TypeId::decimal) return builder.append_bytes(bytes);
  Int128 unscaled;
  if (!from_big_endian(bytes, unscaled) || !fits_precision(unscaled, type.precision())) decoder.set_broken();
  type.layout() == Layout::int128 ? builder.append_number(unscaled) : builder.append_number(unscaled.low);
}

inline void decode_value(avro::Decoder& decoder, const avro::Node& given, ColumnBuilder& builder);

inline void decode_nested(avro::Decoder& decoder, const avro::Node& node, ColumnBuilder& builder) {
  if (node.kind == avro::Kind::record) {
    for (size_t index = 0; index < node.children.size(); ++index) {
      decode_value(decoder, *node.children[index], builder.child(index));
    }
  } else if (node.kind == avro::Kind::array) {
    for (uint64_t left = 0; decoder.next_item(left);) decode_value(decoder, *node.children[0], builder.child(0));
  } else {
    ColumnBuilder& entries = builder.child(0);
    for (uint64_t left = 0; decoder.next_item(left); entries.close_nested()) {
      entries.child(0).append_bytes(decoder.bytes());
      decode_value(decoder, *node.children[0], entries.child(1));
    }
  }
  builder.close_nested();
}

inline void decode_value(avro::Decoder& decoder, const avro::Node& given, ColumnBuilder& builder) {
  using avro::Kind;
  const avro::Node* node = &given;
  while (node && node->kind == Kind::choice) node = decoder.branch(*node);
  switch (node && decoder.step() ? node->kind : Kind::null) {
    case Kind::null:
      return builder.append_nulls();
    case Kind::boolean:
      return builder.append_bool(decoder.plain<uint8_t>() != 0);
    case Kind::int32:
    case Kind::int64:
      if (builder.type().width() == 8) return builder.append_number(decoder.integer());
      return builder.append_number(static_cast<int32_t>(decoder.integer()));
    case Kind::float32:
      return builder.append_number(decoder.plain<float>());
    case Kind::float64:
      return builder.append_number(decoder.plain<double>());
    case Kind::string:
    case Kind::bytes:
      return decode_bytes(decoder, decoder.bytes(), builder);
    case Kind::fixed:
      return decode_bytes(decoder, decoder.fixed(node->size), builder);
    case Kind::enumeration:
      return builder.append_bytes(decoder.symbol(*node));
    default:
      return decode_nested(decoder, *node, builder);
  }
}

LAKEKIT_INLINE Result<RecordDecoder> RecordDecoder::create(avro::NodePtr record, const Schema& wanted) {
  LAKEKIT_TRY(const Schema all, schema_of_record(*record));
  std::vector<bool> kept;
  std::vector<Field> fields;
  for (const Field& field : all.fields()) {
    kept.push_back(wanted.find(field.name).has_value());
    if (kept.back()) fields.push_back(field);
  }
  return RecordDecoder(std::move(record), std::move(kept), std::move(fields));
}

LAKEKIT_INLINE bool RecordDecoder::append(Bytes bytes) {
  avro::Decoder decoder(bytes);
  for (size_t index = 0, column = 0; index < kept_.size(); ++index) {
    const avro::Node& field = *record_->children[index];
    kept_[index] ? decode_value(decoder, field, builder_.column(column++)) : decoder.skip(field);
  }
  return !decoder.broken() && decoder.at_end();
}

}  // namespace lakekit::detail::hudi
