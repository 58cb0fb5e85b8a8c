// Deletion vectors: Z85 names, the file format, and the bitmap inside.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"
#include "lakekit/detail/snapshot/files/deletion_vector.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::snapshot {

inline constexpr std::string_view z85_digits =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
inline constexpr size_t z85_uuid_size = 20;
inline constexpr uint32_t portable_magic = 1681511377;
/// The older form: a count, then each 32-bit bitmap after its size.
inline constexpr uint32_t native_magic = 1681511376;

inline uint32_t load_big_endian(const uint8_t* bytes) {
  return byte_swap32(load<uint32_t>(bytes));
}

inline void append_big_endian(std::string& out, uint32_t number) {
  const uint32_t swapped = byte_swap32(number);
  out.append(reinterpret_cast<const char*>(&swapped), sizeof swapped);
}

inline Result<std::string> decode_z85(std::string_view text) {
  std::string bytes;
  for (; text.size() >= 5; text.remove_prefix(5)) {
    uint64_t group = 0;
    for (const char letter : text.substr(0, 5)) {
      const size_t digit = z85_digits.find(letter);
      group = digit == std::string_view::npos ? uint64_t{1} << 32 : group * 85 + digit;
    }
    if (group > UINT32_MAX) break;
    append_big_endian(bytes, static_cast<uint32_t>(group));
  }
  if (!text.empty()) return fail(Errc::corrupt, "a deletion vector in the log is not Z85 text");
  return bytes;
}

inline std::string encode_z85(const Uuid& id) {
  std::string text(z85_uuid_size, ' ');
  for (size_t word = 0; word < 4; ++word) {
    uint32_t group = load_big_endian(&id.bytes[word * 4]);
    for (size_t place = 5; place-- > 0; group /= 85) text[word * 5 + place] = z85_digits[group % 85];
  }
  return text;
}

inline std::string vector_file_name(const Uuid& id) {
  return concat("deletion_vector_", id.to_string(), ".bin");
}

LAKEKIT_INLINE Result<std::string> deletion_vector_path(const delta::TableLocation& table,
                                                        const delta::DeletionVector& vector) {
  const std::string_view text = vector.path_or_inline;
  if (vector.storage_type == 'i') return std::string();
  if (vector.storage_type == 'p') return delta::resolve_path(table, text);
  if (vector.storage_type != 'u' || text.size() < z85_uuid_size) {
    return fail(Errc::corrupt, table.path, ": the log has a deletion vector of an unknown kind: ", quote(text));
  }
  const size_t prefix = text.size() - z85_uuid_size;
  const Result<std::string> bytes = decode_z85(text.substr(prefix));
  if (!bytes) return bytes.error().at(table.path);
  Uuid id;
  std::copy(bytes->begin(), bytes->end(), id.bytes.begin());
  return table.file(join_path(text.substr(0, prefix), vector_file_name(id)));
}

inline Result<RoaringBitmap> parse_native_bitmap(Bytes bytes, uint32_t buckets) {
  RoaringBitmap rows;
  for (uint32_t high = 0; high < buckets; ++high) {
    bytes = bytes.subspan(std::min<size_t>(4, bytes.size()));
    LAKEKIT_CHECK(rows.parse_bucket(bytes, high));
  }
  return rows;
}

inline Result<RoaringBitmap> parse_bitmap(Bytes bytes) {
  if (bytes.size() >= 8) {
    const uint8_t* at = bytes.data();
    if (load<uint32_t>(at) == portable_magic) return RoaringBitmap::parse(bytes.subspan(4));
    if (load<uint32_t>(at) == native_magic) return parse_native_bitmap(bytes.subspan(8), load<uint32_t>(at + 4));
    if (load_big_endian(at) == native_magic) return parse_native_bitmap(bytes.subspan(8), load_big_endian(at + 4));
  }
  return fail(Errc::corrupt, "it does not start with a known magic number");
}

inline Result<RoaringBitmap> parse_vector(Bytes bytes, const delta::DeletionVector& vector) {
  LAKEKIT_TRY(RoaringBitmap rows, parse_bitmap(bytes));
  if (rows.cardinality() != static_cast<uint64_t>(vector.cardinality)) {
    return fail(Errc::corrupt, "it lists ", rows.cardinality(), " rows, and the log says ", vector.cardinality);
  }
  return rows;
}

/// `framed` is the size, the bitmap and its CRC.
inline Result<RoaringBitmap> parse_framed_vector(Bytes framed, const delta::DeletionVector& vector) {
  const Bytes bitmap = framed.subspan(4, framed.size() - 8);
  if (load_big_endian(framed.data()) != bitmap.size()) return fail(Errc::corrupt, "its size is not what the log says");
  if (load_big_endian(&framed[framed.size() - 4]) != crc32(bitmap))
    return fail(Errc::corrupt, "its CRC does not match");
  return parse_vector(bitmap, vector);
}

LAKEKIT_INLINE Result<RoaringBitmap> read_deletion_vector(const delta::TableLocation& table,
                                                          const delta::DeletionVector& vector) {
  LAKEKIT_TRY(const std::string path, deletion_vector_path(table, vector));
  if (vector.storage_type == 'i') {
    const Result<std::string> bytes = decode_z85(vector.path_or_inline);
    Result<RoaringBitmap> rows = bytes ? parse_vector(as_bytes(*bytes), vector) : bytes.error();
    if (!rows) return rows.error().at(table.path, ", an inline deletion vector");
    return rows;
  }
  // No vector can start at 0, where the format's version is.
  const auto offset = static_cast<uint32_t>(std::max(vector.offset.value_or(0), 1));
  LAKEKIT_TRY(const auto file, table.storage->open(path));
  Buffer framed;
  LAKEKIT_CHECK(file->read(offset, uint64_t{static_cast<uint32_t>(vector.size_in_bytes)} + 8, framed));
  Result<RoaringBitmap> rows = parse_framed_vector(framed.bytes(), vector);
  if (!rows) return rows.error().at(path, ", the deletion vector at byte ", offset);
  return rows;
}

LAKEKIT_INLINE DeletionVectorWriter::DeletionVectorWriter() : content_(1, '\1') {
  const Uuid id = Uuid::random();
  encoded_id_ = encode_z85(id);
  name_ = vector_file_name(id);
}

LAKEKIT_INLINE Result<delta::DeletionVector> DeletionVectorWriter::add(const RoaringBitmap& rows) {
  std::string bitmap(sizeof portable_magic, '\0');
  store(bitmap.data(), portable_magic);
  rows.serialize(bitmap);
  if (uint64_t{content_.size()} + bitmap.size() + 8 > INT32_MAX) {
    return fail(Errc::unsupported, "the deletion vectors of one commit pass 2 GiB; change fewer rows at a time");
  }
  const delta::DeletionVector vector{'u', encoded_id_, static_cast<int32_t>(content_.size()),
                                     static_cast<int32_t>(bitmap.size()), static_cast<int64_t>(rows.cardinality())};
  append_big_endian(content_, static_cast<uint32_t>(bitmap.size()));
  content_ += bitmap;
  append_big_endian(content_, crc32(as_bytes(bitmap)));
  return vector;
}

}  // namespace lakekit::detail::snapshot
