// Parquet's footer, page headers and page indexes, to and from Thrift. The enumerators have the format's numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lakekit/api/core/buffer.hpp"
#include "lakekit/api/core/resources.hpp"
#include "lakekit/api/data/type.hpp"
#include "lakekit/detail/core/resources.hpp"

namespace lakekit::detail::pq {

/// The first and last four bytes of a file.
inline constexpr std::string_view magic = "PAR1";

enum class Physical : uint8_t { boolean, int32, int64, int96, float32, float64, byte_array, fixed };
enum class Repetition : uint8_t { required, optional, repeated };
enum class Codec : uint8_t { none, snappy, gzip, lzo, brotli, lz4_hadoop, zstd, lz4_raw };
enum class PageType : uint8_t { data, index, dictionary, data_v2 };
enum class BoundaryOrder : uint8_t { unordered, ascending, descending };
enum class ColumnOrder : uint8_t { unknown, type_defined, ieee754_total, int96_timestamp };

enum class Encoding : uint8_t {
  plain = 0,
  plain_dictionary = 2,
  rle = 3,
  bit_packed = 4,
  delta_binary_packed = 5,
  delta_length_byte_array = 6,
  delta_byte_array = 7,
  rle_dictionary = 8,
  byte_stream_split = 9,
  alp = 10,
};

/// The bit of an encoding in `ColumnChunk::encodings`.
constexpr uint32_t bit_of(Encoding encoding) {
  return static_cast<unsigned>(encoding) < 32 ? uint32_t{1} << static_cast<unsigned>(encoding) : 0;
}

enum class Logical : uint8_t {
  none = 0,
  string = 1,
  map = 2,
  list = 3,
  enumeration = 4,
  decimal = 5,
  date = 6,
  time = 7,
  timestamp = 8,
  interval = 9,  ///< Only a converted type.
  integer = 10,
  null = 11,
  json = 12,
  bson = 13,
  uuid = 14,
  float16 = 15,
  variant = 16,
  geometry = 17,
  geography = 18,
  map_key_value = 100,  ///< Only a converted type.
  unknown = 101,        ///< Only decoded.
};

/// A logical type and its older twin, the converted type: decoding takes either, and encoding writes both.
struct LogicalType {
  Logical kind = Logical::none;
  int32_t precision = 0;
  int32_t scale = 0;
  TimeUnit unit = TimeUnit::micros;
  bool utc = true;
  int bit_width = 0;
  bool is_signed = true;
};

/// A node of the schema, which is listed depth first from its root.
struct SchemaElement {
  std::string name = {};
  std::optional<Physical> physical = std::nullopt;  ///< None for a group.
  int32_t type_length = 0;
  Repetition repetition = Repetition::required;  ///< Not written for the root.
  int32_t num_children = 0;
  std::optional<int32_t> field_id = std::nullopt;
  LogicalType logical = {};
};

/// Bounds are PLAIN values, without a length in front of byte arrays.
struct Statistics {
  std::optional<std::string> min = std::nullopt;
  std::optional<std::string> max = std::nullopt;
  bool min_exact = true;
  bool max_exact = true;
  /// Decoding: the bounds come from the deprecated fields, which are in signed order. Encoding: write those too.
  bool legacy = false;
  int64_t null_count = -1;  ///< Negative: unknown.
  int64_t nan_count = -1;   ///< Negative: unknown.
};

/// Part of a file. An offset of 0 means that there is none.
struct Extent {
  int64_t offset = 0;
  int32_t length = 0;
};

/// How many pages of one type have one encoding.
struct EncodingCount {
  PageType type = PageType::data;
  Encoding encoding = Encoding::plain;
  int32_t pages = 0;
};

/// Thrift's `ColumnChunk` and `ColumnMetaData` in one. The path is not held: encoding takes it from the schema.
struct ColumnChunk {
  Physical physical = Physical::boolean;
  Codec codec = Codec::none;
  bool encrypted = false;  ///< Only decoded.
  bool external = false;   ///< Only decoded: the pages are in another file.
  uint32_t encodings = 0;  ///< Made of `bit_of`.
  int64_t num_values = 0;
  int64_t uncompressed_size = 0;  ///< With page headers.
  int64_t compressed_size = 0;    ///< With page headers.
  int64_t data_page_offset = 0;
  int64_t dictionary_page_offset = 0;  ///< 0: none.
  Statistics statistics = {};
  std::vector<EncodingCount> encoding_counts = {};
  Extent bloom_filter = {};  ///< Old files give no length.
  Extent column_index = {};
  Extent offset_index = {};

  /// Where the first page is.
  int64_t start() const {
    const bool dictionary_first =
        dictionary_page_offset > 0 && (dictionary_page_offset < data_page_offset || data_page_offset <= 0);
    return dictionary_first ? dictionary_page_offset : data_page_offset;
  }
};

/// Encoding works out the group's sizes and offset from its chunks.
struct RowGroup {
  std::vector<ColumnChunk> columns = {};
  int64_t num_rows = 0;
};

struct FileMetadata {
  std::vector<SchemaElement> schema = {};
  int64_t num_rows = 0;
  std::vector<RowGroup> row_groups = {};
  std::vector<std::pair<std::string, std::string>> key_values = {};
  std::string created_by = {};
  std::vector<ColumnOrder> column_orders = {};  ///< One for each leaf. Encoding takes none to mean `type_defined`.

  /// Null if `key_values` lacks it.
  const std::string* value_of(std::string_view key) const {
    for (const auto& [name, value] : key_values) {
      if (name == key) return &value;
    }
    return nullptr;
  }
};

/// The header of any page; the members that its type lacks are ignored.
struct PageHeader {
  PageType type = PageType::data;
  int32_t uncompressed_size = 0;
  int32_t compressed_size = 0;
  std::optional<uint32_t> crc = std::nullopt;  ///< Of the body as stored.
  int32_t num_values = 0;
  Encoding encoding = Encoding::plain;
  Encoding definition_encoding = Encoding::rle;  ///< Version 1.
  Encoding repetition_encoding = Encoding::rle;  ///< Version 1.
  int32_t num_nulls = 0;                         ///< Version 2.
  int32_t num_rows = 0;                          ///< Version 2.
  int32_t definition_bytes = 0;                  ///< Version 2.
  int32_t repetition_bytes = 0;                  ///< Version 2.
  bool is_compressed = true;                     ///< Version 2.
};

struct PageLocation {
  int64_t offset = 0;
  int32_t size = 0;       ///< With the header.
  int64_t first_row = 0;  ///< Within the row group.
};

/// The data pages of a chunk.
using OffsetIndex = std::vector<PageLocation>;

/// An entry for each data page in each list, except that the counts may be empty.
struct ColumnIndex {
  std::vector<uint8_t> null_pages = {};
  std::vector<std::string> min_values = {};
  std::vector<std::string> max_values = {};
  BoundaryOrder boundary_order = BoundaryOrder::unordered;
  std::vector<int64_t> null_counts = {};
  std::vector<int64_t> nan_counts = {};
};

/// Appends the end of a file: the sealed footer, its length and the magic.
void encode_footer(const FileMetadata& metadata, std::string& out);
/// Appends a sealed page header, which does not depend on where the page lands. Set `crc`: the seal relies on it.
void encode_page_header(const PageHeader& header, std::string& out);
/// Appends an index and then its seal. Returns the length for the footer, which leaves the seal out.
int32_t encode_column_index(const ColumnIndex& index, std::string& out);
int32_t encode_offset_index(const OffsetIndex& index, std::string& out);

/// The decoders charge what they allocate to `memory`.
Result<FileMetadata> decode_footer(Bytes bytes, Reservation& memory);
Result<ColumnIndex> decode_column_index(Bytes bytes, Reservation& memory);
Result<OffsetIndex> decode_offset_index(Bytes bytes, Reservation& memory);
/// Reads the header at the front of `bytes`, and returns its length, or 0 if `bytes` ends before it does.
Result<size_t> decode_page_header(Bytes bytes, PageHeader& header);

/// The format's spellings.
std::string_view name_of(Physical physical);
std::string_view name_of(Codec codec);
std::string_view name_of(Encoding encoding);

}  // namespace lakekit::detail::pq
