// Compressing the pages of one leaf as hard as they repay.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/parquet/write/page_compressor.hpp"

namespace lakekit::detail::pq_write {

/// Appends a zstd frame of raw blocks, which needs no compressor.
inline Status store_as_zstd(Bytes input, Buffer& out) {
  constexpr size_t max_block = 128 << 10;
  const bool tiny = input.size() < 256;
  uint8_t header[9] = {0x28, 0xb5, 0x2f, 0xfd, static_cast<uint8_t>(tiny ? 0x20 : 0xa0)};  // one segment, and its size
  store(header + 5, static_cast<uint32_t>(input.size()));
  LAKEKIT_CHECK(out.append({header, tiny ? size_t{6} : sizeof header}));
  do {
    const size_t size = std::min(input.size(), max_block);
    store(header, static_cast<uint32_t>(size << 3 | (size == input.size())));
    LAKEKIT_CHECK(out.append({header, 3}));
    LAKEKIT_CHECK(out.append(input.first(size)));
    input = input.subspan(size);
  } while (!input.empty());
  return {};
}

LAKEKIT_INLINE Status PageCompressor::compress(const Settings& settings, const pq::PageHeader& header, Bytes body,
                                               bool text, Scratch& scratch) {
  constexpr size_t too_small_to_shrink = 64;
  constexpr size_t large_enough_to_judge = 1024;
  constexpr size_t large_text = 16 << 10;
  constexpr unsigned pages_between_trials = 64;
  Buffer& out = scratch.compressed;
  out.truncate(0);
  if (!LAKEKIT_WITH_ZSTD || settings.compression != Compression::zstd) {
    return scratch.compressor.compress(settings.compression, settings.level, body, out);
  }
  if (body.size() < too_small_to_shrink || pages_to_store_ > 0) {
    pages_to_store_ -= pages_to_store_ > 0;
    return store_as_zstd(body, out);
  }
  const auto levels = static_cast<size_t>(header.repetition_bytes + header.definition_bytes);
  CompressionHints hints{.head = header.type == pq::PageType::data && levels >= large_enough_to_judge ? levels : 0};
  if (settings.level != 0) return scratch.compressor.compress(Compression::zstd, settings.level, body, out, hints);

  text = text && body.size() >= large_text;
  if (text) hints.search = text_search_;
  LAKEKIT_CHECK(scratch.compressor.compress(Compression::zstd, 0, body, out, hints));
  const bool futile = out.size() > body.size() - body.size() / 64;
  if (futile && body.size() >= large_enough_to_judge) pages_to_store_ = 7;
  // The first trial waits for the third page, so that a small file pays for none.
  const bool trial = text && body.size() <= 4 * settings.page_bytes && text_pages_++ % pages_between_trials == 2;
  return trial ? weigh_search(body, hints, scratch) : Status();
}

/// Compresses the page again with the other search. The thorough one takes a quarter longer, and must save 5%.
inline Status PageCompressor::weigh_search(Bytes body, CompressionHints hints, Scratch& scratch) {
  const bool was_thorough = text_search_ == Search::thorough;
  hints.search = was_thorough ? Search::text : Search::thorough;
  scratch.trial.truncate(0);
  LAKEKIT_CHECK(scratch.compressor.compress(Compression::zstd, 0, body, scratch.trial, hints));
  const size_t thorough = (was_thorough ? scratch.compressed : scratch.trial).size();
  const size_t quick = (was_thorough ? scratch.trial : scratch.compressed).size();
  text_search_ = thorough < quick - quick / 20 ? Search::thorough : Search::text;
  return {};
}

}  // namespace lakekit::detail::pq_write
