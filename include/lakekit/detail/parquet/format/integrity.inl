// Seals: xxHash over all that page CRCs leave out.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/parquet/format/integrity.hpp"

namespace lakekit::detail::pq {

// Far above the format's own ids, yet within 15 of the field before: some readers know only Thrift's short form.
inline constexpr int footer_seal_field = 22;
inline constexpr int page_seal_field = 20;

// A footer ends with its 8-byte hash, this mark, whose digit is the version, and the stop byte.
inline constexpr std::string_view footer_mark = "lakekit1";
inline constexpr size_t footer_seal_size = 8 + footer_mark.size() + 1;
// A page header ends with its 4-byte hash and the stop byte.
inline constexpr size_t page_seal_size = 4 + 1;

// The hash of all but the last `seal_size` bytes. It is kept to ASCII: some readers skip an unknown field as UTF-8.
inline uint64_t hash_before_seal(Bytes bytes, size_t seal_size) {
  return xxh3(bytes.first(bytes.size() - seal_size)) & 0x7f7f'7f7f'7f7f'7f7f;
}

template <class Hash>
void fill_seal(std::string& out, size_t start, size_t seal_size) {
  const uint64_t hash = hash_before_seal(as_bytes(out).subspan(start), seal_size);
  store(out.data() + out.size() - seal_size, static_cast<Hash>(hash));
}

template <class Hash>
bool seal_matches(Bytes bytes, size_t seal_size) {
  return bytes.size() >= seal_size &&
         load<Hash>(bytes.data() + bytes.size() - seal_size) == static_cast<Hash>(hash_before_seal(bytes, seal_size));
}

LAKEKIT_INLINE void seal_footer(thrift::Writer& writer, std::string& out, size_t start) {
  writer.binary(footer_seal_field, std::string(sizeof(uint64_t), '\0').append(footer_mark));
  writer.end();
  fill_seal<uint64_t>(out, start, footer_seal_size);
}

LAKEKIT_INLINE void seal_page_header(thrift::Writer& writer, std::string& out, size_t start) {
  writer.binary(page_seal_field, std::string(sizeof(uint32_t), '\0'));
  writer.end();
  fill_seal<uint32_t>(out, start, page_seal_size);
}

LAKEKIT_INLINE void seal_block(std::string& out, size_t start) {
  out.append(block_seal_size, '\0');
  fill_seal<uint32_t>(out, start, block_seal_size);
}

LAKEKIT_INLINE bool is_sealed(Bytes footer) {
  return footer.size() >= footer_seal_size && as_text(footer.last(footer_mark.size() + 1)).starts_with(footer_mark);
}

LAKEKIT_INLINE bool footer_intact(Bytes footer) {
  return seal_matches<uint64_t>(footer, footer_seal_size) && footer.back() == 0;
}

LAKEKIT_INLINE bool page_header_intact(Bytes header) {
  return seal_matches<uint32_t>(header, page_seal_size) && header.back() == 0;
}

LAKEKIT_INLINE bool block_intact(Bytes block) {
  return seal_matches<uint32_t>(block, block_seal_size);
}

}  // namespace lakekit::detail::pq
