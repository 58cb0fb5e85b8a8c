// The rules for a page: its header, checksum, compression, levels and encoding.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/rules/parquet/pages.hpp"

namespace lakekit::detail::rules {

/// The levels of a page are held, at two bytes for each value.
inline constexpr int64_t max_page_values = int64_t{1} << 28;

/// False if decoding cannot go on.
LAKEKIT_INLINE bool PageWalk::report(const Flaws& flaws, std::string_view what) const {
  const Site& site = page_.site;
  if (flaws.fatal) return site.report("parquet.page.encoding", concat(what, " must decode"), flaws.fatal);
  if (flaws.lax) site.report("parquet.page.framing", concat(what, " must keep to their encoding"), flaws.lax);
  if (flaws.spare_bytes > 0) {
    site.report("parquet.page.padding", "a page has no padding", concat(flaws.spare_bytes, " bytes follow ", what));
  }
  return true;
}

LAKEKIT_INLINE Result<bool> PageWalk::read_header() {
  static constexpr const char* details[] = {"data_page_header", "index_page_header", "dictionary_page_header",
                                            "data_page_header_v2"};
  constexpr uint64_t usual_size = 512;
  const int64_t left = chunk_.end - next_offset_;
  page_ = {.offset = next_offset_, .site = chunk_.site.at(concat("page ", pages_++, " at byte ", next_offset_))};
  const Site& site = page_.site;
  LAKEKIT_TRY(page_.header,
              pq_layout::read_structure(*chunk_.file, static_cast<uint64_t>(next_offset_), static_cast<uint64_t>(left),
                                        pq_layout::idl::page_header, usual_size));
  const uint64_t errors = site.findings->errors();
  if (!check_structure(page_.header, site) || site.findings->errors() != errors) return false;
  const Thrift& header = page_.header.root;
  page_.type = static_cast<pq::PageType>(header["type"].number);
  page_.detail = &header[details[static_cast<size_t>(page_.type)]];
  for (const char* name : details) {
    if (static_cast<bool>(header[name]) == (name == details[static_cast<size_t>(page_.type)])) continue;
    return site.report("parquet.page.header", concat("its type is ", header["type"].enumerator()),
                       concat(name, header[name] ? " is set" : " is missing"));
  }
  for (const Thrift* fields : {&header, page_.detail}) {
    for (const Thrift& field : fields->items) {
      if (field.number >= 0 || field.name() == "crc") continue;
      return site.report("parquet.page.header", concat(field.name(), " is ", field.number), "it cannot be negative");
    }
  }
  page_.header_size = static_cast<int64_t>(page_.header.size);
  page_.size = page_.header_size + header["compressed_page_size"].number;
  next_offset_ += page_.size;
  return page_.size <= left ||
         site.report("parquet.chunk.size", concat("total_compressed_size ends the chunk at byte ", chunk_.end),
                     concat("the page ends at byte ", next_offset_));
}

LAKEKIT_INLINE Result<bool> PageWalk::expand(std::string_view stored, int64_t size, bool compressed,
                                             std::string_view& content) {
  const auto codec = compressed ? static_cast<Compression>(chunk_.metadata()["codec"].number) : Compression::none;
  const Site& site = page_.site;
  const std::string claim = concat("uncompressed_page_size gives ", size, " bytes");
  content = stored;
  if (codec == Compression::none) {
    return size == static_cast<int64_t>(stored.size()) ||
           site.report("parquet.page.compression", claim, concat(stored.size(), " are stored, uncompressed"));
  }
  if (stored.empty() && size == 0) {
    site.report("parquet.page.framing", "the values are compressed", "they have no bytes, which no codec gives");
    return true;
  }
  if (codec == Compression::gzip && !stored.starts_with("\x1f\x8b")) {
    site.report("parquet.page.framing", "GZIP is the format of RFC 1952", "the page does not start as that does");
  }
  Status expanded = damaged_compression(codec, static_cast<size_t>(size));
  if (size >= 0 && static_cast<uint64_t>(size) <= max_decompressed_size(codec, stored.size())) {
    LAKEKIT_CHECK(expanded_.reset(static_cast<uint64_t>(size)));
    expanded = decompressor_.decompress(codec, as_bytes(stored), {expanded_.data(), expanded_.size()});
  }
  content = expanded_.text();
  if (!expanded) LAKEKIT_CHECK(site.absorb("parquet.page.compression", claim, expanded.error()));
  return static_cast<bool>(expanded);
}

LAKEKIT_INLINE Result<bool> PageWalk::read_dictionary(std::string_view content) {
  const Site& site = page_.site;
  if (pages_ > 1) {
    return site.report("parquet.dictionary.position", "a dictionary page must be the first of its chunk",
                       "pages come before it");
  }
  if (page_.encoding() != pq::Encoding::plain && page_.encoding() != pq::Encoding::plain_dictionary) {
    return site.report("parquet.page.encoding-type", "a dictionary must be PLAIN",
                       concat("it is ", pq::name_of(page_.encoding())));
  }
  has_dictionary_ = true;
  dictionary_bytes_ = content.data() == stored_.as<char>() ? stored_ : expanded_;
  const auto count = static_cast<size_t>((*page_.detail)["num_values"].number);
  const size_t most = std::min(count, leaf_.physical == pq::Physical::boolean ? content.size() * 8 : content.size());
  LAKEKIT_CHECK(dictionary_memory_.grow(uint64_t{most} * sizeof(Word)));
  dictionary_.reserve(most);
  values_.start(leaf_, pq::Encoding::plain, content, count);
  for (std::string_view value; dictionary_.size() < count && values_.next(value);) dictionary_.push_back({value});
  values_.finish();
  if ((*page_.detail)["is_sorted"].number != 0 && leaf_.order != Order::undefined) {
    const auto wrong = std::adjacent_find(dictionary_.begin(), dictionary_.end(), [this](const Word& a, const Word& b) {
      return compare_in(leaf_.order, a.value, b.value) > 0;
    });
    if (wrong != dictionary_.end()) {
      site.report("parquet.dictionary.sorted", "is_sorted is true",
                  concat(leaf_.show(wrong->value), " comes before ", leaf_.show(wrong[1].value)));
    }
  }
  return report(values_.flaws, "the dictionary's values");
}

/// Takes one kind of levels from the front of `data`.
LAKEKIT_INLINE bool PageWalk::read_levels(std::string_view& data, bool repetition, Flaws& flaws) {
  const Thrift& detail = *page_.detail;
  const std::span<uint8_t> levels(levels_.data() + (repetition ? 0 : count_), count_);
  const int max_level = repetition ? leaf_.max_repetition() : leaf_.max_definition();
  std::fill(levels.begin(), levels.end(), uint8_t{0});
  if (page_.type == pq::PageType::data_v2) {
    const Thrift& length = detail[repetition ? "repetition_levels_byte_length" : "definition_levels_byte_length"];
    const auto size = static_cast<size_t>(length.number);
    if (max_level > 0) read_hybrid_levels(data.substr(0, size), max_level, levels, flaws);
    data.remove_prefix(size);
    return true;
  }
  if (max_level == 0) return true;
  const Thrift& stated = detail[repetition ? "repetition_level_encoding" : "definition_level_encoding"];
  const auto encoding = static_cast<pq::Encoding>(stated.number);
  if (encoding == pq::Encoding::bit_packed) {
    read_bit_packed_levels(data, max_level, levels, flaws);
  } else if (encoding != pq::Encoding::rle) {
    return page_.site.report("parquet.page.encoding-type", "levels must be RLE or BIT_PACKED",
                             concat(stated.name(), " is ", stated.enumerator()));
  } else if (std::string_view runs; take_sized(data, runs, flaws)) {
    read_hybrid_levels(runs, max_level, levels, flaws);
  }
  return true;
}

/// Also counts the values that are not null.
LAKEKIT_INLINE bool PageWalk::check_levels(size_t& values) {
  for (size_t index = 0; index < count_; ++index) {
    const uint8_t repetition = levels_.data()[index];
    const int definition = levels_.data()[count_ + index];
    const char* wrong = nullptr;
    if (repetition > leaf_.max_repetition() || definition > leaf_.max_definition()) {
      wrong = "that is above what the schema allows";
    } else if (repetition > 0 && std::min(definition, last_definition_) < leaf_.element_levels[repetition]) {
      wrong = "that continues a list which is not there";
    }
    if (wrong) {
      return page_.site.report(
          "parquet.page.levels",
          concat("value ", index, " has repetition level ", repetition, " and definition level ", definition), wrong);
    }
    last_definition_ = definition;
    values += definition == leaf_.max_definition();
  }
  return true;
}

LAKEKIT_INLINE Result<bool> PageWalk::read_data() {
  const Thrift& detail = *page_.detail;
  const Site& site = page_.site;
  const pq::Encoding encoding = page_.encoding();
  if (!PageValues::suits(encoding, leaf_.physical)) {
    return site.report("parquet.page.encoding-type", concat("the encoding is ", pq::name_of(encoding)),
                       concat("that is not for values of ", pq::name_of(leaf_.physical)));
  }
  if (detail["num_values"].number > max_page_values) {
    site.leave_unchecked("the page has over 2^28 values");
    return false;
  }
  const int64_t level_bytes =
      detail["repetition_levels_byte_length"].number + detail["definition_levels_byte_length"].number;
  if (level_bytes > static_cast<int64_t>(stored_.size())) {
    return site.report("parquet.page.header", concat("the levels have ", level_bytes, " bytes"),
                       concat("the page has ", stored_.size()));
  }
  std::string_view content;
  LAKEKIT_TRY(const bool expanded, expand(stored_.text().substr(static_cast<size_t>(level_bytes)),
                                          page_.header.root["uncompressed_page_size"].number - level_bytes,
                                          !detail["is_compressed"] || detail["is_compressed"].number != 0, content));
  if (!expanded) return false;
  count_ = static_cast<size_t>(detail["num_values"].number);
  LAKEKIT_CHECK(levels_.reset(uint64_t{count_} * 2));
  std::string_view uncompressed = stored_.text();
  std::string_view& levels = page_.type == pq::PageType::data_v2 ? uncompressed : content;
  Flaws flaws;
  size_t values = 0;
  if (!read_levels(levels, true, flaws) || !read_levels(levels, false, flaws)) return false;
  if (!report(flaws, "the levels") || !check_levels(values)) return false;
  is_indexed_ = is_dictionary(encoding);
  if (is_indexed_ && !has_dictionary_) {
    return site.report("parquet.dictionary.position", "the page holds dictionary indices",
                       "the chunk starts with no dictionary");
  }
  values_.start(leaf_, encoding, content, values);
  return !values_.flaws.fatal || report(values_.flaws, "the values");
}

LAKEKIT_INLINE Result<bool> PageWalk::read_page() {
  LAKEKIT_TRY(const bool has_header, read_header());
  if (!has_header) return false;
  const Thrift& header = page_.header.root;
  LAKEKIT_CHECK(chunk_.file->read(static_cast<uint64_t>(page_.offset + page_.header_size),
                                  static_cast<uint64_t>(page_.size - page_.header_size), stored_));
  if (header["crc"] &&
      !expect(page_.site, "parquet.page.crc", header["crc"], static_cast<int32_t>(crc32(stored_.bytes())))) {
    return false;
  }
  if (page_.is_data()) return read_data();
  if (page_.type == pq::PageType::index) return true;
  std::string_view content;
  LAKEKIT_TRY(const bool expanded, expand(stored_.text(), header["uncompressed_page_size"].number, true, content));
  if (!expanded) return false;
  return read_dictionary(content);
}

LAKEKIT_INLINE Result<bool> PageWalk::next_page() {
  count_ = taken_ = 0;
  if (broken_ || next_offset_ == chunk_.end) return false;
  LAKEKIT_TRY(const bool sound, read_page());
  broken_ = !sound;
  return sound;
}

LAKEKIT_INLINE bool PageWalk::next_entry(Entry& entry) {
  if (broken_ || taken_ == count_) return false;
  entry = {.repetition = levels_.data()[taken_], .definition = levels_.data()[count_ + taken_]};
  entry.has_value = entry.definition == leaf_.max_definition();
  uint32_t index = 0;
  if (entry.has_value && (is_indexed_ ? !values_.next_index(index) : !values_.next(entry.value))) {
    broken_ = true;
    return report(values_.flaws, "the values");
  }
  if (entry.has_value && is_indexed_) {
    broken_ = index >= dictionary_.size();
    if (broken_) {
      return page_.site.report("parquet.dictionary.index", concat("value ", taken_, " is entry ", index),
                               concat("the dictionary has ", dictionary_.size(), " entries"));
    }
    entry.value = dictionary_[index].value;
    entry.seen_in_page = std::exchange(dictionary_[index].last_page, pages_) == pages_;
  }
  if (++taken_ == count_) {
    values_.finish();
    report(values_.flaws, "the values");
  }
  return true;
}

LAKEKIT_INLINE Result<bool> PageWalk::next_in_chunk(Entry& entry) {
  while (!next_entry(entry)) {
    LAKEKIT_TRY(const bool more, next_page());
    if (!more) return false;
  }
  return true;
}

}  // namespace lakekit::detail::rules
