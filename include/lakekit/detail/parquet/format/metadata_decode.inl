// Parquet's metadata from Thrift. The numbers are the field ids of parquet.thrift.
#pragma once

#include <algorithm>
#include <span>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/thrift/thrift.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/parquet/format/converted_type.hpp"
#include "lakekit/detail/parquet/format/footer_outline.hpp"
#include "lakekit/detail/parquet/format/metadata.hpp"

namespace lakekit::detail::pq {

// A Thrift reader that charges what it allocates. Each `decode` below reads one value of the type that it is given.
class MetadataReader : public thrift::Reader {
 public:
  MetadataReader(Bytes bytes, Reservation* memory) : Reader(bytes), memory_(memory) {}

  bool afford(uint64_t bytes) {
    if (Status charged = memory_->grow(bytes); !charged) {
      refusal_ = std::move(charged);
      reject("out of memory");
    }
    return !failed();
  }
  Status outcome() { return refusal_ ? status() : std::move(refusal_); }

 private:
  Reservation* memory_;
  Status refusal_;
};

inline void decode(MetadataReader& in, thrift::Wire type, int32_t& number) {
  number = in.i32(type);
}

inline void decode(MetadataReader& in, thrift::Wire type, int64_t& number) {
  number = in.i64(type);
}

inline void decode(MetadataReader& in, thrift::Wire type, bool& flag) {
  flag = in.boolean(type);
}

// An element of a list of booleans.
inline void decode(MetadataReader& in, thrift::Wire /*type*/, uint8_t& flag) {
  flag = in.boolean_element();
}

inline void decode(MetadataReader& in, thrift::Wire type, std::string& text) {
  const std::string_view bytes = in.binary(type);
  if (bytes.size() <= text.capacity() || in.afford(bytes.size())) text = bytes;
}

// Numbers that we do not know stay as they are, to be refused by whoever needs them.
template <class Enum>
requires std::is_enum_v<Enum> &&
    (!std::is_same_v<Enum, ColumnOrder>)void decode(MetadataReader& in, thrift::Wire type, Enum& value) {
  value = static_cast<Enum>(std::min<uint32_t>(static_cast<uint32_t>(in.i32(type)), UINT8_MAX));
}

template <class T>
void decode(MetadataReader& in, thrift::Wire type, std::optional<T>& value) {
  decode(in, type, value.emplace());
}

template <class T>
void decode(MetadataReader& in, thrift::Wire type, std::vector<T>& items) {
  const thrift::ListHeader list = in.list(type);
  items.clear();
  if (!in.afford(uint64_t{list.size} * sizeof(T))) return;
  // One byte can claim an element of hundreds, so a long list grows only as its elements prove sound.
  items.reserve(std::min<size_t>(list.size, 4096));
  for (size_t i = 0; i < list.size && !in.failed(); ++i) decode(in, list.type, items.emplace_back());
}

// Reads the field into `member` if it has that id.
template <class T>
bool take_field(MetadataReader& in, thrift::FieldHeader field, int id, T& member) {
  if (field.id == id) decode(in, field.type, member);
  return field.id == id;
}

// The id of the member that a union holds.
inline int32_t decode_choice(MetadataReader& in, thrift::Wire type) {
  int32_t chosen = 0;
  for (auto field = in.enter(type); in.next(field); in.skip(field.type)) chosen = field.id;
  return chosen;
}

inline void decode(MetadataReader& in, thrift::Wire type, ColumnOrder& order) {
  const int32_t chosen = decode_choice(in, type);
  order = chosen >= 1 && chosen <= 3 ? static_cast<ColumnOrder>(chosen) : ColumnOrder::unknown;
}

inline bool decode_parameter(MetadataReader& in, thrift::FieldHeader field, LogicalType& logical) {
  if (logical.kind == Logical::decimal) {
    return take_field(in, field, 1, logical.scale) || take_field(in, field, 2, logical.precision);
  }
  if (logical.kind == Logical::integer) {
    if (field.id == 1) logical.bit_width = in.i32(field.type);
    return field.id == 1 || take_field(in, field, 2, logical.is_signed);
  }
  if (logical.kind != Logical::time && logical.kind != Logical::timestamp) return false;
  if (field.id != 2) return take_field(in, field, 1, logical.utc);
  const int32_t unit = decode_choice(in, field.type);
  if (unit >= 1 && unit <= 3) {
    logical.unit = static_cast<TimeUnit>(unit - 1);
  } else {
    logical.kind = Logical::unknown;
  }
  return true;
}

inline void decode(MetadataReader& in, thrift::Wire type, LogicalType& logical) {
  for (auto member = in.enter(type); in.next(member);) {
    const bool known = member.id >= 1 && member.id <= static_cast<int32_t>(Logical::geography);
    logical.kind = known ? static_cast<Logical>(member.id) : Logical::unknown;
    for (auto field = in.enter(member.type); in.next(field);) {
      if (!decode_parameter(in, field, logical)) in.skip(field.type);
    }
  }
}

inline void decode(MetadataReader& in, thrift::Wire type, SchemaElement& element) {
  int32_t converted = -1;
  int32_t scale = 0;
  int32_t precision = 0;
  bool named = false;
  for (auto field = in.enter(type); in.next(field);) {
    named = named || field.id == 4;
    const bool known = take_field(in, field, 1, element.physical) || take_field(in, field, 2, element.type_length) ||
                       take_field(in, field, 3, element.repetition) || take_field(in, field, 4, element.name) ||
                       take_field(in, field, 5, element.num_children) || take_field(in, field, 6, converted) ||
                       take_field(in, field, 7, scale) || take_field(in, field, 8, precision) ||
                       take_field(in, field, 9, element.field_id) || take_field(in, field, 10, element.logical);
    if (!known) in.skip(field.type);
  }
  if (!named) in.reject("schema element without a name");
  const bool understood = element.logical.kind != Logical::none && element.logical.kind != Logical::unknown;
  if (!understood && static_cast<uint32_t>(converted) < converted_types.size()) {
    element.logical = converted_types[static_cast<size_t>(converted)];
    element.logical.scale = scale;
    element.logical.precision = precision;
  }
}

inline void decode(MetadataReader& in, thrift::Wire type, Statistics& statistics) {
  std::optional<std::string> old_min;
  std::optional<std::string> old_max;
  for (auto field = in.enter(type); in.next(field);) {
    const bool known = take_field(in, field, 1, old_max) || take_field(in, field, 2, old_min) ||
                       take_field(in, field, 3, statistics.null_count) || take_field(in, field, 5, statistics.max) ||
                       take_field(in, field, 6, statistics.min) || take_field(in, field, 7, statistics.max_exact) ||
                       take_field(in, field, 8, statistics.min_exact) || take_field(in, field, 9, statistics.nan_count);
    if (!known) in.skip(field.type);
  }
  if (statistics.min || statistics.max || !old_min || !old_max) return;
  statistics.min = std::move(old_min);
  statistics.max = std::move(old_max);
  statistics.legacy = true;
}

inline void decode(MetadataReader& in, thrift::Wire type, EncodingCount& count) {
  for (auto field = in.enter(type); in.next(field);) {
    const bool known = take_field(in, field, 1, count.type) || take_field(in, field, 2, count.encoding) ||
                       take_field(in, field, 3, count.pages);
    if (!known) in.skip(field.type);
  }
}

inline uint32_t decode_encodings(MetadataReader& in, thrift::Wire type) {
  uint32_t encodings = 0;
  const thrift::ListHeader list = in.list(type);
  for (size_t i = 0; i < list.size && !in.failed(); ++i) {
    Encoding encoding{};
    decode(in, list.type, encoding);
    encodings |= bit_of(encoding);
  }
  return encodings;
}

inline void decode_column_metadata(MetadataReader& in, thrift::Wire type, ColumnChunk& chunk) {
  for (auto field = in.enter(type); in.next(field);) {
    if (field.id == 2) {
      chunk.encodings = decode_encodings(in, field.type);
      continue;
    }
    // An old writer put a list of its own where the Bloom filter's length is now.
    const bool known =
        take_field(in, field, 1, chunk.physical) || take_field(in, field, 4, chunk.codec) ||
        take_field(in, field, 5, chunk.num_values) || take_field(in, field, 6, chunk.uncompressed_size) ||
        take_field(in, field, 7, chunk.compressed_size) || take_field(in, field, 9, chunk.data_page_offset) ||
        take_field(in, field, 11, chunk.dictionary_page_offset) || take_field(in, field, 12, chunk.statistics) ||
        take_field(in, field, 13, chunk.encoding_counts) || take_field(in, field, 14, chunk.bloom_filter.offset) ||
        (field.type == thrift::Wire::i32 && take_field(in, field, 15, chunk.bloom_filter.length));
    if (!known) in.skip(field.type);
  }
}

inline void decode(MetadataReader& in, thrift::Wire type, ColumnChunk& chunk) {
  bool described = false;
  for (auto field = in.enter(type); in.next(field);) {
    chunk.encrypted = chunk.encrypted || field.id == 8;
    if (field.id == 1) {
      chunk.external = !in.binary(field.type).empty();
    } else if (field.id == 3) {
      decode_column_metadata(in, field.type, chunk);
      described = true;
    } else {
      const bool known =
          take_field(in, field, 4, chunk.offset_index.offset) || take_field(in, field, 5, chunk.offset_index.length) ||
          take_field(in, field, 6, chunk.column_index.offset) || take_field(in, field, 7, chunk.column_index.length);
      if (!known) in.skip(field.type);
    }
  }
  if (!described && !chunk.encrypted) in.reject("column chunk without metadata");
}

inline void decode(MetadataReader& in, thrift::Wire type, ChunkPlace& place) {
  place.start = static_cast<uint32_t>(in.position());
  in.enter(type);
  in.skip(thrift::Wire::structure);
}

inline void decode(MetadataReader& in, thrift::Wire type, GroupOutline& group) {
  group.num_rows = -1;
  for (auto field = in.enter(type); in.next(field);) {
    if (!take_field(in, field, 1, group.chunks) && !take_field(in, field, 3, group.num_rows)) in.skip(field.type);
  }
  if (group.num_rows < 0) in.reject("row group without a row count");
}

inline void decode(MetadataReader& in, thrift::Wire type, std::pair<std::string, std::string>& entry) {
  for (auto field = in.enter(type); in.next(field);) {
    const bool is_text = field.type == thrift::Wire::binary;  // fastparquet 0.8 wrote numbers and lists too
    const bool known = is_text && (take_field(in, field, 1, entry.first) || take_field(in, field, 2, entry.second));
    if (!known) in.skip(field.type);
  }
}

inline void decode(MetadataReader& in, thrift::Wire type, PageLocation& page) {
  for (auto field = in.enter(type); in.next(field);) {
    const bool known = take_field(in, field, 1, page.offset) || take_field(in, field, 2, page.size) ||
                       take_field(in, field, 3, page.first_row);
    if (!known) in.skip(field.type);
  }
}

LAKEKIT_INLINE Result<FooterOutline> decode_footer_outline(Bytes bytes, Reservation& memory) {
  MetadataReader in(bytes, &memory);
  FooterOutline outline;
  FileMetadata& metadata = outline.metadata;
  bool has_row_groups = false;
  for (thrift::FieldHeader field; in.next(field);) {
    has_row_groups = has_row_groups || field.id == 4;
    const bool known = take_field(in, field, 2, metadata.schema) || take_field(in, field, 3, metadata.num_rows) ||
                       take_field(in, field, 4, outline.groups) || take_field(in, field, 5, metadata.key_values) ||
                       take_field(in, field, 6, metadata.created_by) ||
                       take_field(in, field, 7, metadata.column_orders);
    if (!known) in.skip(field.type);
  }
  std::erase_if(metadata.key_values, [](const auto& entry) { return entry.first.empty(); });
  if (metadata.schema.empty() || !has_row_groups) in.reject("no schema or no list of row groups");
  LAKEKIT_CHECK(in.outcome());
  return outline;
}

LAKEKIT_INLINE Status decode_column_chunk(Bytes footer, ChunkPlace place, Reservation& memory, ColumnChunk& chunk) {
  MetadataReader in(footer, &memory);
  in.seek(place.start);
  decode(in, thrift::Wire::structure, chunk);
  return in.outcome();
}

LAKEKIT_INLINE Result<FileMetadata> decode_footer(Bytes bytes, Reservation& memory) {
  LAKEKIT_TRY(FooterOutline outline, decode_footer_outline(bytes, memory));
  for (const GroupOutline& group : outline.groups) {
    LAKEKIT_CHECK(memory.grow(sizeof(RowGroup) + uint64_t{group.chunks.size()} * sizeof(ColumnChunk)));
    RowGroup& whole = outline.metadata.row_groups.emplace_back(RowGroup{.num_rows = group.num_rows});
    for (const ChunkPlace place : group.chunks) {
      LAKEKIT_CHECK(decode_column_chunk(bytes, place, memory, whole.columns.emplace_back()));
    }
  }
  return std::move(outline.metadata);
}

LAKEKIT_INLINE Result<ColumnIndex> decode_column_index(Bytes bytes, Reservation& memory) {
  MetadataReader in(bytes, &memory);
  ColumnIndex index;
  for (thrift::FieldHeader field; in.next(field);) {
    const bool known = take_field(in, field, 1, index.null_pages) || take_field(in, field, 2, index.min_values) ||
                       take_field(in, field, 3, index.max_values) || take_field(in, field, 4, index.boundary_order) ||
                       take_field(in, field, 5, index.null_counts) || take_field(in, field, 8, index.nan_counts);
    if (!known) in.skip(field.type);
  }
  const size_t pages = index.null_pages.size();
  if (index.min_values.size() != pages || index.max_values.size() != pages) in.reject("lists of unequal length");
  if (index.null_counts.size() != pages) index.null_counts.clear();
  if (index.nan_counts.size() != pages) index.nan_counts.clear();
  LAKEKIT_CHECK(in.outcome());
  return index;
}

LAKEKIT_INLINE Result<OffsetIndex> decode_offset_index(Bytes bytes, Reservation& memory) {
  MetadataReader in(bytes, &memory);
  OffsetIndex index;
  for (thrift::FieldHeader field; in.next(field);) {
    if (!take_field(in, field, 1, index)) in.skip(field.type);
  }
  LAKEKIT_CHECK(in.outcome());
  return index;
}

inline bool decode_page_detail(MetadataReader& in, thrift::FieldHeader field, PageType type, PageHeader& header) {
  if (take_field(in, field, 1, header.num_values)) return true;
  if (type == PageType::data_v2) {
    return take_field(in, field, 2, header.num_nulls) || take_field(in, field, 3, header.num_rows) ||
           take_field(in, field, 4, header.encoding) || take_field(in, field, 5, header.definition_bytes) ||
           take_field(in, field, 6, header.repetition_bytes) || take_field(in, field, 7, header.is_compressed);
  }
  if (take_field(in, field, 2, header.encoding)) return true;
  return type == PageType::data &&
         (take_field(in, field, 3, header.definition_encoding) || take_field(in, field, 4, header.repetition_encoding));
}

LAKEKIT_INLINE Result<size_t> decode_page_header(Bytes bytes, PageHeader& header) {
  MetadataReader in(bytes, nullptr);
  header = {.uncompressed_size = -1, .compressed_size = -1};
  std::optional<PageType> detailed;
  for (thrift::FieldHeader field; in.next(field);) {
    if (field.id == 4) {
      header.crc = static_cast<uint32_t>(in.i32(field.type));
    } else if (field.id >= 5 && field.id <= 8) {
      detailed = static_cast<PageType>(field.id - 5);
      for (auto inner = in.enter(field.type); in.next(inner);) {
        if (!decode_page_detail(in, inner, *detailed, header)) in.skip(inner.type);
      }
    } else if (!take_field(in, field, 1, header.type) && !take_field(in, field, 2, header.uncompressed_size) &&
               !take_field(in, field, 3, header.compressed_size)) {
      in.skip(field.type);
    }
  }
  if (in.truncated()) return size_t{0};
  const bool holds_values = header.type != PageType::index && header.type <= PageType::data_v2;
  if (holds_values && detailed != header.type) in.reject("no details for this type of page");
  if (std::min({header.uncompressed_size, header.compressed_size, header.num_values, header.num_rows,
                header.definition_bytes, header.repetition_bytes}) < 0) {
    in.reject("missing or negative size");
  }
  LAKEKIT_CHECK(in.status());
  return in.position();
}

inline std::string_view name_in(std::span<const char* const> names, uint8_t number) {
  return number < names.size() ? names[number] : "UNKNOWN";
}

LAKEKIT_INLINE std::string_view name_of(Physical physical) {
  static constexpr const char* names[] = {"BOOLEAN", "INT32",  "INT64",      "INT96",
                                          "FLOAT",   "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"};
  return name_in(names, static_cast<uint8_t>(physical));
}

LAKEKIT_INLINE std::string_view name_of(Codec codec) {
  static constexpr const char* names[] = {"UNCOMPRESSED", "SNAPPY", "GZIP", "LZO", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW"};
  return name_in(names, static_cast<uint8_t>(codec));
}

LAKEKIT_INLINE std::string_view name_of(Encoding encoding) {
  static constexpr const char* names[] = {"PLAIN",
                                          "GROUP_VAR_INT",
                                          "PLAIN_DICTIONARY",
                                          "RLE",
                                          "BIT_PACKED",
                                          "DELTA_BINARY_PACKED",
                                          "DELTA_LENGTH_BYTE_ARRAY",
                                          "DELTA_BYTE_ARRAY",
                                          "RLE_DICTIONARY",
                                          "BYTE_STREAM_SPLIT",
                                          "ALP"};
  return name_in(names, static_cast<uint8_t>(encoding));
}

}  // namespace lakekit::detail::pq
