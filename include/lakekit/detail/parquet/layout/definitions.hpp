// The structs, unions and enums of parquet.thrift, as tables. A struct without fields needs none.
#pragma once

#include <span>
#include <string_view>

#include "lakekit/detail/codec/thrift/thrift.hpp"

namespace lakekit::detail::pq_layout {

struct Definition;

struct Member {
  enum Flag : uint8_t { optional = 0, required = 1, list = 2, text = 4 };

  int id = 0;
  std::string_view name = {};
  thrift::Wire wire = thrift::Wire::structure;  ///< Of the value, or of a list's elements. A boolean is `yes`.
  int flags = optional;
  const Definition* type = nullptr;
};

struct Definition {
  std::string_view name = {};
  std::span<const Member> members = {};
  bool is_union = false;
  std::string_view enumerators = {};  ///< Of an enum, from 0 and with spaces between. An unused number has none.
};

namespace idl {

using enum thrift::Wire;
inline constexpr int needed = Member::required;
inline constexpr int many = Member::list;
inline constexpr int text = Member::text;

inline constexpr Definition type = {
    .name = "Type", .enumerators = "BOOLEAN INT32 INT64 INT96 FLOAT DOUBLE BYTE_ARRAY FIXED_LEN_BYTE_ARRAY"};
inline constexpr Definition converted_type = {
    .name = "ConvertedType",
    .enumerators =
        "UTF8 MAP MAP_KEY_VALUE LIST ENUM DECIMAL DATE TIME_MILLIS TIME_MICROS TIMESTAMP_MILLIS TIMESTAMP_MICROS "
        "UINT_8 UINT_16 UINT_32 UINT_64 INT_8 INT_16 INT_32 INT_64 JSON BSON INTERVAL"};
inline constexpr Definition repetition = {.name = "FieldRepetitionType", .enumerators = "REQUIRED OPTIONAL REPEATED"};
inline constexpr Definition encoding = {
    .name = "Encoding",
    .enumerators =
        "PLAIN  PLAIN_DICTIONARY RLE BIT_PACKED DELTA_BINARY_PACKED DELTA_LENGTH_BYTE_ARRAY DELTA_BYTE_ARRAY "
        "RLE_DICTIONARY BYTE_STREAM_SPLIT ALP"};
inline constexpr Definition codec = {.name = "CompressionCodec",
                                     .enumerators = "UNCOMPRESSED SNAPPY GZIP LZO BROTLI LZ4 ZSTD LZ4_RAW"};
inline constexpr Definition page_type = {.name = "PageType",
                                         .enumerators = "DATA_PAGE INDEX_PAGE DICTIONARY_PAGE DATA_PAGE_V2"};
inline constexpr Definition boundary_order = {.name = "BoundaryOrder", .enumerators = "UNORDERED ASCENDING DESCENDING"};
inline constexpr Definition edge_algorithm = {.name = "EdgeInterpolationAlgorithm",
                                              .enumerators = "SPHERICAL VINCENTY THOMAS ANDOYER KARNEY"};

inline constexpr Member unit_members[] = {{1, "MILLIS"}, {2, "MICROS"}, {3, "NANOS"}};
inline constexpr Definition unit = {"TimeUnit", unit_members, true};

inline constexpr Member decimal_members[] = {{1, "scale", i32, needed}, {2, "precision", i32, needed}};
inline constexpr Definition decimal = {"DecimalType", decimal_members};

inline constexpr Member clock_members[] = {{1, "isAdjustedToUTC", yes, needed}, {2, "unit", structure, needed, &unit}};
inline constexpr Definition time_of_day = {"TimeType", clock_members};
inline constexpr Definition timestamp = {"TimestampType", clock_members};

inline constexpr Member integer_members[] = {{1, "bitWidth", i8, needed}, {2, "isSigned", yes, needed}};
inline constexpr Definition integer = {"IntType", integer_members};

inline constexpr Member variant_members[] = {{1, "specification_version", i8}};
inline constexpr Definition variant = {"VariantType", variant_members};

inline constexpr Member geospatial_members[] = {{1, "crs", binary, text}, {2, "algorithm", i32, 0, &edge_algorithm}};
inline constexpr Definition geospatial = {"GeographyType", geospatial_members};

inline constexpr Member logical_members[] = {
    {1, "STRING"},
    {2, "MAP"},
    {3, "LIST"},
    {4, "ENUM"},
    {5, "DECIMAL", structure, 0, &decimal},
    {6, "DATE"},
    {7, "TIME", structure, 0, &time_of_day},
    {8, "TIMESTAMP", structure, 0, &timestamp},
    {10, "INTEGER", structure, 0, &integer},
    {11, "UNKNOWN"},
    {12, "JSON"},
    {13, "BSON"},
    {14, "UUID"},
    {15, "FLOAT16"},
    {16, "VARIANT", structure, 0, &variant},
    {17, "GEOMETRY", structure, 0, &geospatial},
    {18, "GEOGRAPHY", structure, 0, &geospatial},
};
inline constexpr Definition logical_type = {"LogicalType", logical_members, true};

inline constexpr Member element_members[] = {
    {1, "type", i32, 0, &type},
    {2, "type_length", i32},
    {3, "repetition_type", i32, 0, &repetition},
    {4, "name", binary, needed | text},
    {5, "num_children", i32},
    {6, "converted_type", i32, 0, &converted_type},
    {7, "scale", i32},
    {8, "precision", i32},
    {9, "field_id", i32},
    {10, "logicalType", structure, 0, &logical_type},
};
inline constexpr Definition element = {"SchemaElement", element_members};

inline constexpr Member statistics_members[] = {
    {1, "max", binary},       {2, "min", binary},       {3, "null_count", i64},         {4, "distinct_count", i64},
    {5, "max_value", binary}, {6, "min_value", binary}, {7, "is_max_value_exact", yes}, {8, "is_min_value_exact", yes},
    {9, "nan_count", i64},
};
inline constexpr Definition statistics = {"Statistics", statistics_members};

inline constexpr Member size_members[] = {
    {1, "unencoded_byte_array_data_bytes", i64},
    {2, "repetition_level_histogram", i64, many},
    {3, "definition_level_histogram", i64, many},
};
inline constexpr Definition size_statistics = {"SizeStatistics", size_members};

inline constexpr Member box_members[] = {
    {1, "xmin", real, needed}, {2, "xmax", real, needed}, {3, "ymin", real, needed}, {4, "ymax", real, needed},
    {5, "zmin", real},         {6, "zmax", real},         {7, "mmin", real},         {8, "mmax", real},
};
inline constexpr Definition box = {"BoundingBox", box_members};

inline constexpr Member extent_members[] = {{1, "bbox", structure, 0, &box}, {2, "geospatial_types", i32, many}};
inline constexpr Definition geospatial_statistics = {"GeospatialStatistics", extent_members};

inline constexpr Member key_value_members[] = {{1, "key", binary, needed | text}, {2, "value", binary, text}};
inline constexpr Definition key_value = {"KeyValue", key_value_members};

inline constexpr Member encoding_stats_members[] = {
    {1, "page_type", i32, needed, &page_type},
    {2, "encoding", i32, needed, &encoding},
    {3, "count", i32, needed},
};
inline constexpr Definition encoding_stats = {"PageEncodingStats", encoding_stats_members};

inline constexpr Member column_members[] = {
    {1, "type", i32, needed, &type},
    {2, "encodings", i32, needed | many, &encoding},
    {3, "path_in_schema", binary, needed | many | text},
    {4, "codec", i32, needed, &codec},
    {5, "num_values", i64, needed},
    {6, "total_uncompressed_size", i64, needed},
    {7, "total_compressed_size", i64, needed},
    {8, "key_value_metadata", structure, many, &key_value},
    {9, "data_page_offset", i64, needed},
    {10, "index_page_offset", i64},
    {11, "dictionary_page_offset", i64},
    {12, "statistics", structure, 0, &statistics},
    {13, "encoding_stats", structure, many, &encoding_stats},
    {14, "bloom_filter_offset", i64},
    {15, "bloom_filter_length", i32},
    {16, "size_statistics", structure, 0, &size_statistics},
    {17, "geospatial_statistics", structure, 0, &geospatial_statistics},
};
inline constexpr Definition column = {"ColumnMetaData", column_members};

inline constexpr Member chunk_members[] = {
    {1, "file_path", binary, text},  {2, "file_offset", i64, needed}, {3, "meta_data", structure, 0, &column},
    {4, "offset_index_offset", i64}, {5, "offset_index_length", i32}, {6, "column_index_offset", i64},
    {7, "column_index_length", i32}, {8, "crypto_metadata"},
};
inline constexpr Definition chunk = {"ColumnChunk", chunk_members};

inline constexpr Member sorting_members[] = {
    {1, "column_idx", i32, needed},
    {2, "descending", yes, needed},
    {3, "nulls_first", yes, needed},
};
inline constexpr Definition sorting_column = {"SortingColumn", sorting_members};

inline constexpr Member row_group_members[] = {
    {1, "columns", structure, needed | many, &chunk},
    {2, "total_byte_size", i64, needed},
    {3, "num_rows", i64, needed},
    {4, "sorting_columns", structure, many, &sorting_column},
    {5, "file_offset", i64},
    {6, "total_compressed_size", i64},
    {7, "ordinal", i16},
};
inline constexpr Definition row_group = {"RowGroup", row_group_members};

inline constexpr Member order_members[] = {
    {1, "TYPE_ORDER"}, {2, "IEEE_754_TOTAL_ORDER"}, {3, "INT96_TIMESTAMP_ORDER"}};
inline constexpr Definition column_order = {"ColumnOrder", order_members, true};

inline constexpr Member file_members[] = {
    {1, "version", i32, needed},
    {2, "schema", structure, needed | many, &element},
    {3, "num_rows", i64, needed},
    {4, "row_groups", structure, needed | many, &row_group},
    {5, "key_value_metadata", structure, many, &key_value},
    {6, "created_by", binary, text},
    {7, "column_orders", structure, many, &column_order},
    {8, "encryption_algorithm"},
};
inline constexpr Definition file = {"FileMetaData", file_members};

inline constexpr Member data_page_members[] = {
    {1, "num_values", i32, needed},
    {2, "encoding", i32, needed, &encoding},
    {3, "definition_level_encoding", i32, needed, &encoding},
    {4, "repetition_level_encoding", i32, needed, &encoding},
    {5, "statistics", structure, 0, &statistics},
};
inline constexpr Definition data_page = {"DataPageHeader", data_page_members};

inline constexpr Member dictionary_page_members[] = {
    {1, "num_values", i32, needed},
    {2, "encoding", i32, needed, &encoding},
    {3, "is_sorted", yes},
};
inline constexpr Definition dictionary_page = {"DictionaryPageHeader", dictionary_page_members};

inline constexpr Member data_page_v2_members[] = {
    {1, "num_values", i32, needed},
    {2, "num_nulls", i32, needed},
    {3, "num_rows", i32, needed},
    {4, "encoding", i32, needed, &encoding},
    {5, "definition_levels_byte_length", i32, needed},
    {6, "repetition_levels_byte_length", i32, needed},
    {7, "is_compressed", yes},
    {8, "statistics", structure, 0, &statistics},
};
inline constexpr Definition data_page_v2 = {"DataPageHeaderV2", data_page_v2_members};

inline constexpr Member page_members[] = {
    {1, "type", i32, needed, &page_type},
    {2, "uncompressed_page_size", i32, needed},
    {3, "compressed_page_size", i32, needed},
    {4, "crc", i32},
    {5, "data_page_header", structure, 0, &data_page},
    {6, "index_page_header"},
    {7, "dictionary_page_header", structure, 0, &dictionary_page},
    {8, "data_page_header_v2", structure, 0, &data_page_v2},
};
inline constexpr Definition page_header = {"PageHeader", page_members};

inline constexpr Member location_members[] = {
    {1, "offset", i64, needed},
    {2, "compressed_page_size", i32, needed},
    {3, "first_row_index", i64, needed},
};
inline constexpr Definition page_location = {"PageLocation", location_members};

inline constexpr Member offset_index_members[] = {
    {1, "page_locations", structure, needed | many, &page_location},
    {2, "unencoded_byte_array_data_bytes", i64, many},
};
inline constexpr Definition offset_index = {"OffsetIndex", offset_index_members};

inline constexpr Member column_index_members[] = {
    {1, "null_pages", yes, needed | many},
    {2, "min_values", binary, needed | many},
    {3, "max_values", binary, needed | many},
    {4, "boundary_order", i32, needed, &boundary_order},
    {5, "null_counts", i64, many},
    {6, "repetition_level_histograms", i64, many},
    {7, "definition_level_histograms", i64, many},
    {8, "nan_counts", i64, many},
};
inline constexpr Definition column_index = {"ColumnIndex", column_index_members};

inline constexpr Member algorithm_members[] = {{1, "BLOCK"}};
inline constexpr Definition bloom_algorithm = {"BloomFilterAlgorithm", algorithm_members, true};
inline constexpr Member hash_members[] = {{1, "XXHASH"}};
inline constexpr Definition bloom_hash = {"BloomFilterHash", hash_members, true};
inline constexpr Member compression_members[] = {{1, "UNCOMPRESSED"}};
inline constexpr Definition bloom_compression = {"BloomFilterCompression", compression_members, true};

inline constexpr Member bloom_members[] = {
    {1, "numBytes", i32, needed},
    {2, "algorithm", structure, needed, &bloom_algorithm},
    {3, "hash", structure, needed, &bloom_hash},
    {4, "compression", structure, needed, &bloom_compression},
};
inline constexpr Definition bloom_header = {"BloomFilterHeader", bloom_members};

}  // namespace idl
}  // namespace lakekit::detail::pq_layout
