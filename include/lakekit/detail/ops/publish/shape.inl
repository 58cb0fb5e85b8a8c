// What a Delta table's columns, key and partitions become in Hudi.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/hudi/format/avro_rows.hpp"
#include "lakekit/detail/hudi/view.hpp"
#include "lakekit/detail/ops/publish/shape.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::publishing {

inline bool is_name_letter(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

inline bool is_avro_name(std::string_view name) {
  return !name.empty() && !is_digit(name[0]) && std::all_of(name.begin(), name.end(), is_name_letter);
}

inline Error cannot_hold(std::string_view column, std::string_view why) {
  return fail(Errc::unsupported, "Hudi cannot hold column ", quote(column), ": ", why);
}

inline std::string path_below(std::string_view parent, std::string_view name) {
  return concat(parent, parent.empty() ? "" : ".", name);
}

/// `path` names the column in messages.
inline Result<Type> hudi_type(const Type& type, const std::string& path) {
  switch (type.id()) {
    case TypeId::int8:
    case TypeId::int16:
      return Type(TypeId::int32);
    case TypeId::boolean:
    case TypeId::int32:
    case TypeId::int64:
    case TypeId::float32:
    case TypeId::float64:
    case TypeId::decimal:
    case TypeId::string:
    case TypeId::binary:
    case TypeId::date:
    case TypeId::timestamp:
      return type;
    case TypeId::list: {
      LAKEKIT_TRY(Type element, hudi_type(type.fields()[0].type, path));
      return Type::list({.type = std::move(element)});
    }
    case TypeId::map: {
      const std::span<const Field> entry = type.fields()[0].type.fields();
      if (entry[0].type.id() != TypeId::string) return cannot_hold(path, "the keys of a map must be strings");
      LAKEKIT_TRY(Type value, hudi_type(entry[1].type, path));
      return Type::map({.type = TypeId::string}, {.type = std::move(value)});
    }
    case TypeId::structure: {
      std::vector<Field> fields;
      for (const Field& field : type.fields()) {
        const std::string below = path_below(path, field.name);
        if (!is_avro_name(field.name)) {
          return cannot_hold(below, "a name has only ASCII letters, digits and _, and starts with no digit; rename it");
        }
        LAKEKIT_TRY(Type held, hudi_type(field.type, below));
        fields.push_back({field.name, std::move(held)});
      }
      if (fields.empty()) return cannot_hold(path, "a struct needs a field");
      return Type::structure(std::move(fields));
    }
    default:
      return cannot_hold(path, concat("a table of version 6 has no type ", type.to_string()));
  }
}

/// True for the types whose text in Java is the same in every time zone and release, and is ours.
inline bool has_plain_text(const Type& type) {
  return type.is_integer() || type.id() == TypeId::string || type.id() == TypeId::date || type.id() == TypeId::boolean;
}

/// Java spells a small decimal of a greater scale with an exponent.
inline bool can_be_key(const Type& type) {
  return has_plain_text(type) || type.id() == TypeId::timestamp || (type.id() == TypeId::decimal && type.scale() <= 6);
}

LAKEKIT_INLINE Result<Shape> Shape::of(const delta::Definition& table, bool with_key) {
  LAKEKIT_TRY(const Type row, hudi_type(table.schema.as_type(), ""));
  Shape shape{.schema = std::vector<Field>(row.fields().begin(), row.fields().end()),
              .partition = table.partition_fields};
  for (const Field& field : row.fields()) {
    if (!to_lower(field.name).starts_with("_hoodie_")) continue;
    return cannot_hold(field.name, "names that start with _hoodie_ are its own; rename it");
  }
  for (const size_t index : shape.partition) {
    if (has_plain_text(shape.schema[index].type)) continue;
    return cannot_hold(shape.schema[index].name, "a partition column must be a string, integer, date or boolean");
  }
  if (!with_key) return shape;
  for (const std::string& name : table.settings.key) {
    LAKEKIT_TRY(shape.key.emplace_back(), shape.schema.index_of(name));
    const Type& type = shape.schema[shape.key.back()].type;
    if (!can_be_key(type)) return cannot_hold(name, concat("a record key cannot be made of a ", type.to_string()));
  }
  if (const std::optional<size_t> index = shape.schema.find(table.settings.ordering); index && !shape.key.empty()) {
    shape.ordering = shape.schema[*index].name;
  }
  return shape;
}

LAKEKIT_INLINE Schema Shape::key_schema() const {
  std::vector<Field> fields;
  for (const size_t index : key) fields.push_back(schema[index]);
  return fields;
}

LAKEKIT_INLINE Schema Shape::file_schema() const {
  std::vector<Field> fields;
  for (const std::string_view name : hudi::meta_columns) fields.push_back({std::string(name), TypeId::string});
  fields.insert(fields.end(), schema.fields().begin(), schema.fields().end());
  return fields;
}

inline void write_avro_record(json::Writer& out, const Type& type, std::string_view name, std::string_view space);

inline void write_avro_logical(json::Writer& out, std::string_view stored_as, std::string_view logical) {
  out.begin_object().key("type").string(stored_as).key("logicalType").string(logical).end_object();
}

inline void write_avro_decimal(json::Writer& out, const Type& type, std::string_view space) {
  const int bits = type.precision() * 3322 / 1000 + 2;  // as many as the Parquet writer takes
  out.begin_object().key("type").string("fixed").key("name").string("fixed").key("namespace").string(space);
  out.key("size").integer((bits + 7) / 8).key("logicalType").string("decimal");
  out.key("precision").integer(type.precision()).key("scale").integer(type.scale()).end_object();
}

/// A union of null and `type`. Named types are called after their field, as Spark calls them.
inline void write_avro_nullable(json::Writer& out, const Type& type, std::string_view field, std::string_view space) {
  out.begin_array().string("null");
  switch (type.id()) {
    case TypeId::structure:
      write_avro_record(out, type, field, space);
      break;
    case TypeId::list:
      out.begin_object().key("type").string("array").key("items");
      write_avro_nullable(out, type.fields()[0].type, field, space);
      out.end_object();
      break;
    case TypeId::map:
      out.begin_object().key("type").string("map").key("values");
      write_avro_nullable(out, type.fields()[0].type.fields()[1].type, field, space);
      out.end_object();
      break;
    case TypeId::decimal:
      write_avro_decimal(out, type, path_below(space, field));
      break;
    case TypeId::date:
      write_avro_logical(out, "int", "date");
      break;
    case TypeId::timestamp:
      write_avro_logical(out, "long", "timestamp-micros");
      break;
    case TypeId::int32:
    case TypeId::int64:
      out.string(type.width() == 4 ? "int" : "long");
      break;
    case TypeId::float32:
    case TypeId::float64:
      out.string(type.width() == 4 ? "float" : "double");
      break;
    case TypeId::boolean:
      out.string("boolean");
      break;
    default:
      out.string(type.id() == TypeId::string ? "string" : "bytes");
  }
  out.end_array();
}

inline void write_avro_record(json::Writer& out, const Type& type, std::string_view name, std::string_view space) {
  out.begin_object().key("type").string("record").key("name").string(name).key("namespace").string(space);
  out.key("fields").begin_array();
  for (const Field& field : type.fields()) {
    out.begin_object().key("name").string(field.name).key("type");
    write_avro_nullable(out, field.type, field.name, path_below(space, name));
    out.key("default").null().end_object();
  }
  out.end_array().end_object();
}

LAKEKIT_INLINE std::string Shape::avro_schema(std::string_view table_name) const {
  std::string text;
  json::Writer out(text);
  write_avro_record(out, schema.as_type(), concat(table_name, "_record"), concat("hoodie.", table_name));
  return text;
}

struct LayoutProperty {
  std::string_view name;
  std::string_view meaning;
  std::string value;
};

inline std::vector<LayoutProperty> layout_properties(const Shape& shape) {
  const auto names = [&](const std::vector<size_t>& fields) {
    std::string text;
    for (const size_t index : fields) text += concat(text.empty() ? "" : ",", shape.schema[index].name);
    return text;
  };
  return {{"hoodie.table.recordkey.fields", "key", names(shape.key)},
          {"hoodie.table.precombine.field", "ordering column", shape.ordering},
          {"hoodie.table.partition.fields", "partitioning", names(shape.partition)}};
}

LAKEKIT_INLINE std::string Shape::properties(std::string_view table_name) const {
  // The generator that Hudi would choose itself, so that a job which takes over need not name one.
  const char* generator = partition.empty()                          ? "Nonpartitioned"
                          : partition.size() == 1 && key.size() <= 1 ? "Simple"
                                                                     : "Complex";
  const char* payload = ordering.empty() ? "OverwriteWithLatestAvroPayload" : "DefaultHoodieRecordPayload";
  std::string text =
      "hoodie.table.type=COPY_ON_WRITE\n"
      "hoodie.table.version=6\n"
      "hoodie.timeline.layout.version=1\n"
      "hoodie.table.timeline.timezone=UTC\n"
      "hoodie.table.base.file.format=PARQUET\n"
      "hoodie.archivelog.folder=archived\n"
      "hoodie.populate.meta.fields=true\n"
      "hoodie.datasource.write.drop.partition.columns=false\n"
      "hoodie.datasource.write.hive_style_partitioning=true\n"
      "hoodie.datasource.write.partitionpath.urlencode=true\n";
  // No value here has a character that needs an escape.
  const auto set = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) text += concat(name, '=', value, '\n');
  };
  set("hoodie.table.name", table_name);
  set("hoodie.table.checksum", concat(crc32(as_bytes(concat('.', table_name)))));  // of `DATABASE.TABLE`
  set("hoodie.table.keygenerator.class", concat("org.apache.hudi.keygen.", generator, "KeyGenerator"));
  set("hoodie.compaction.payload.class", concat("org.apache.hudi.common.model.", payload));
  for (const LayoutProperty& property : layout_properties(*this)) set(property.name, property.value);
  set("hoodie.table.create.schema", avro_schema(table_name));
  set(publisher_property, publisher_version);
  return text;
}

LAKEKIT_INLINE Status Shape::check_same_layout(const Properties& properties) const {
  for (const LayoutProperty& ours : layout_properties(*this)) {
    const auto found = properties.find(ours.name);
    const std::string theirs = found == properties.end() ? std::string() : found->second;
    if (theirs == ours.value) continue;
    return fail(Errc::invalid_argument, "its ", ours.meaning, " is (", theirs, ") and the source's is (", ours.value,
                ')');
  }
  return {};
}

inline Status check_extension(const Type& before, const Type& after, const std::string& path) {
  if (before.is_nested() ? before.id() != after.id() : before != after) {
    return fail(Errc::invalid_argument, "its column ", quote(path), " is ", before.to_string(), " and the source's is ",
                after.to_string());
  }
  for (const Field& field : before.fields()) {
    const std::string below = path_below(path, field.name);
    const std::optional<size_t> index = find_member(after, field.name);
    if (!index || after.fields()[*index].name != field.name) {
      return fail(Errc::invalid_argument, "the source lacks its column ", quote(below));
    }
    LAKEKIT_CHECK(check_extension(field.type, after.fields()[*index].type, below));
  }
  return {};
}

LAKEKIT_INLINE Status Shape::check_extends(std::string_view avro_schema) const {
  LAKEKIT_TRY(const avro::NodePtr record, avro::parse_schema(avro_schema));
  LAKEKIT_TRY(const Schema before, hudi::schema_of_record(*record));
  return check_extension(before.as_type(), schema.as_type(), "");
}

inline void append_key_part(std::string& out, const Column& column, size_t row) {
  if (column.is_null(row)) {
    out += "__null__";
  } else if (column.type.id() == TypeId::string) {
    out += column.bytes_at(row).empty() ? "__empty__" : column.bytes_at(row);
  } else if (column.type.id() == TypeId::timestamp) {
    out += concat(column.values.as<int64_t>()[row]);
  } else {
    char text[max_scalar_text];
    out.append(text, write_scalar(text, column, row));
  }
}

LAKEKIT_INLINE void Shape::append_key(std::string& out, const Batch& rows, size_t row) const {
  for (size_t part = 0; part < key.size(); ++part) {
    if (part > 0) out += ',';
    if (key.size() > 1) out.append(schema[key[part]].name) += ':';
    append_key_part(out, rows.columns[key[part]], row);
  }
}

/// Exactly the characters that Hudi escapes: a job that takes over must come to the same folder.
inline void append_folder_value(std::string& out, std::string_view text) {
  constexpr std::string_view reserved = "\"#%'*/:=?\\{[]^\x7f";
  if (text.empty()) out += "__HIVE_DEFAULT_PARTITION__";
  for (const char& letter : text) {
    if (static_cast<uint8_t>(letter) < ' ' || reserved.find(letter) != std::string_view::npos) {
      out += percent_encode({&letter, 1}, "");
    } else {
      out += letter;
    }
  }
}

LAKEKIT_INLINE std::string Shape::partition_path(std::span<const Value> values) const {
  std::string path;
  for (size_t level = 0; level < partition.size(); ++level) {
    path += concat(level == 0 ? "" : "/", schema[partition[level]].name, '=');
    append_folder_value(path, values[level].is_null() ? std::string() : to_text(values[level]));
  }
  return path;
}

LAKEKIT_INLINE std::string table_name_of(std::string_view path) {
  std::string name(file_name(path));
  for (char& letter : name) letter = is_name_letter(letter) ? letter : '_';
  return is_avro_name(name) ? name : concat('_', name);
}

}  // namespace lakekit::detail::publishing
