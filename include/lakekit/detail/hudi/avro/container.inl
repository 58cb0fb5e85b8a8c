// Printing the record of a container file as JSON.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/hudi/avro/avro.hpp"

namespace lakekit::detail::avro {

inline void print(Decoder& decoder, const Node& node, json::Writer& writer);

inline void print_record(Decoder& decoder, const Node& node, json::Writer& writer) {
  writer.begin_object();
  for (size_t index = 0; index < node.children.size() && decoder.step(); ++index) {
    const Node* field = node.children[index].get();
    if (field->kind == Kind::choice) field = decoder.branch(*field);
    if (!field || field->kind == Kind::null) continue;
    print(decoder, *field, writer.key(decoder.copy_name(node.names[index])));
  }
  writer.end_object();
}

inline void print_array(Decoder& decoder, const Node& item, json::Writer& writer) {
  writer.begin_array();
  for (uint64_t left = 0; decoder.next_item(left);) print(decoder, item, writer);
  writer.end_array();
}

inline void print_map(Decoder& decoder, const Node& value, json::Writer& writer) {
  writer.begin_object();
  for (uint64_t left = 0; decoder.next_item(left);) print(decoder, value, writer.key(decoder.bytes()));
  writer.end_object();
}

inline void print(Decoder& decoder, const Node& node, json::Writer& writer) {
  if (!decoder.step()) return;
  if (node.kind == Kind::choice) {
    if (const Node* chosen = decoder.branch(node)) print(decoder, *chosen, writer);
  } else if (node.kind == Kind::record) {
    print_record(decoder, node, writer);
  } else if (node.kind == Kind::array) {
    print_array(decoder, *node.children[0], writer);
  } else if (node.kind == Kind::map) {
    print_map(decoder, *node.children[0], writer);
  } else if (node.kind == Kind::string || node.kind == Kind::enumeration) {
    writer.string(node.kind == Kind::string ? decoder.bytes() : decoder.symbol(node));
  } else if (node.kind == Kind::bytes || node.kind == Kind::fixed) {
    std::string text;
    append_base64(text, as_bytes(node.kind == Kind::bytes ? decoder.bytes() : decoder.fixed(node.size)));
    writer.string(text);
  } else if (node.kind == Kind::int32 || node.kind == Kind::int64) {
    writer.integer(decoder.integer());
  } else if (node.kind == Kind::float32 || node.kind == Kind::float64) {
    writer.real(node.kind == Kind::float32 ? decoder.plain<float>() : decoder.plain<double>());
  } else if (node.kind == Kind::boolean) {
    writer.boolean(decoder.plain<uint8_t>() != 0);
  } else {
    writer.null();
  }
}

LAKEKIT_INLINE Result<std::string> container_as_json(Bytes bytes) {
  constexpr int sync_size = 16;
  const auto damaged = [] { return fail(Errc::corrupt, "the Avro data is damaged or cut short"); };
  Decoder file(bytes);
  file.fixed(4);
  std::string_view schema_text, codec = "null";
  for (uint64_t left = 0; file.next_item(left);) {
    const std::string_view key = file.bytes(), value = file.bytes();
    if (key == "avro.schema") schema_text = value;
    if (key == "avro.codec") codec = value;
  }
  const std::string_view sync = file.fixed(sync_size);
  const int64_t count = file.integer();
  Decoder block(as_bytes(file.bytes()));
  if (file.fixed(sync_size) != sync || file.broken() || count < 1 || !is_container(bytes)) return damaged();
  if (codec != "null") return fail(Errc::unsupported, "Avro's ", quote(codec), " codec is not supported");
  LAKEKIT_TRY(const NodePtr schema, parse_schema(schema_text));
  std::string text;
  json::Writer writer(text);
  print(block, *schema, writer);
  if (block.broken()) return damaged();
  return text;
}

}  // namespace lakekit::detail::avro
