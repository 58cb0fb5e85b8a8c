// Seals: xxHash over all that page CRCs leave out. docs/parquet.md describes the format.
//
// The encoders of metadata.hpp and bloom.hpp seal what they write, so a writer only has to give every page a CRC.
#pragma once

#include <string>

#include "lakekit/api/core/buffer.hpp"
#include "lakekit/detail/codec/thrift/thrift.hpp"

namespace lakekit::detail::pq {

/// The bytes that follow a page index or Bloom filter in a sealed file.
inline constexpr size_t block_seal_size = 4;

/// Each seals what `out` holds from `start`. The first two add the last field of the open struct, and close it.
void seal_footer(thrift::Writer& writer, std::string& out, size_t start);
void seal_page_header(thrift::Writer& writer, std::string& out, size_t start);
void seal_block(std::string& out, size_t start);

/// Whether a footer ends in a seal. If so, every page header, index and Bloom filter of the file has one too.
bool is_sealed(Bytes footer);

bool footer_intact(Bytes footer);
bool page_header_intact(Bytes header);
/// `block` includes its seal.
bool block_intact(Bytes block);

}  // namespace lakekit::detail::pq
