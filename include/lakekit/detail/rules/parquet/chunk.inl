// The rules for a column chunk: what its metadata says of its pages, and its Bloom filter.
#pragma once

#include <algorithm>
#include <array>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/parquet/format/bloom.hpp"
#include "lakekit/detail/rules/parquet/parts.hpp"
#include "lakekit/detail/rules/parquet/statistics.hpp"
#include "lakekit/detail/rules/parquet/values.hpp"

namespace lakekit::detail::rules {

LAKEKIT_INLINE bool Territory::claim(int64_t offset, int64_t size, std::string_view what, const Site& site) {
  if (size == 0) return true;
  const auto refuse = [&](std::string_view truth) {
    return site.report("parquet.file.extent", concat(what, " has ", size, " bytes from byte ", offset), truth);
  };
  const auto first = static_cast<int64_t>(pq::magic.size());
  if (offset < first || size < 0 || size > end_ - offset) {
    return refuse(concat("the data lies between bytes ", first, " and ", end_));
  }
  const auto after = ends_.lower_bound(offset + size);
  if (after != ends_.begin() && std::prev(after)->second > offset) {
    return refuse(concat("another part of the file lies between bytes ", std::prev(after)->first, " and ",
                         std::prev(after)->second));
  }
  ends_[offset] = offset + size;
  return true;
}

class ChunkCheck {
 public:
  ChunkCheck(const Chunk& chunk, Territory& territory, ChunkFacts& facts)
      : chunk_(chunk), metadata_(chunk.metadata()), territory_(territory), facts_(facts), total_(*chunk.leaf) {}

  Result<bool> run() {
    LAKEKIT_TRY(const auto offsets, read_index("offset_index", pq_layout::idl::offset_index));
    LAKEKIT_TRY(const auto bounds, read_index("column_index", pq_layout::idl::column_index));
    LAKEKIT_CHECK(read_bloom_filter());
    PageIndexes indexes(chunk_, offsets ? &offsets->root : nullptr, bounds ? &bounds->root : nullptr);
    PageWalk walk(chunk_);
    while (true) {
      LAKEKIT_TRY(const bool more, walk.next_page());
      if (!more) break;
      note_page(walk.page());
      if (walk.page().is_data()) LAKEKIT_CHECK(check_data_page(walk, indexes));
    }
    if (walk.broken()) return false;
    indexes.finish();
    check_totals();
    check_offsets();
    check_encodings();
    check_distinct_count();
    facts_.rows = total_.rows();
    return true;
  }

 private:
  /// Pages by encoding. PLAIN_DICTIONARY counts as the encoding that replaced it.
  using PageCounts = std::array<int64_t, static_cast<size_t>(pq::Encoding::alp) + 1>;

  Result<std::optional<pq_layout::Structure>> read_index(std::string_view name, const pq_layout::Definition& type) {
    const Thrift& offset = (*chunk_.stored)[concat(name, "_offset")];
    const Thrift& length = (*chunk_.stored)[concat(name, "_length")];
    if (!offset && !length) return std::nullopt;
    if (!offset || length.number == 0) {
      chunk_.site.report("parquet.file.extent", concat("the chunk has a ", name), "not both its offset and its length");
      return std::nullopt;
    }
    if (!territory_.claim(offset.number, length.number, concat("the ", name), chunk_.site)) return std::nullopt;
    LAKEKIT_TRY(pq_layout::Structure index,
                pq_layout::read_structure(*chunk_.file, static_cast<uint64_t>(offset.number),
                                          static_cast<uint64_t>(length.number), type));
    if (!check_structure(index, chunk_.site.at(name))) return std::nullopt;
    expect(chunk_.site, "parquet.thrift.length", length, static_cast<int64_t>(index.size));
    return index;
  }

  Status read_bloom_filter() {
    constexpr uint64_t usual_header_size = 64;
    const Thrift& offset = metadata_["bloom_filter_offset"];
    if (!offset) return {};
    const Site site = chunk_.site.at("Bloom filter");
    if (!territory_.claim(offset.number, 1, "the filter", site)) return {};
    const auto start = static_cast<uint64_t>(offset.number);
    LAKEKIT_TRY(const pq_layout::Structure header,
                pq_layout::read_structure(*chunk_.file, start, static_cast<uint64_t>(territory_.end()) - start,
                                          pq_layout::idl::bloom_header, usual_header_size));
    if (!check_structure(header, site)) return {};
    const Thrift& fields = header.root;
    if (!fields["algorithm"].at(0) || !fields["hash"].at(0) || !fields["compression"].at(0)) {
      site.leave_unchecked("it is of an unknown kind");
      return {};
    }
    const int64_t size = fields["numBytes"].number;
    if (size <= 0 || size % static_cast<int64_t>(pq::bloom_block_size) != 0) {
      site.report("parquet.bloom-filter.size", concat("numBytes is ", size), "it must be a whole number of blocks");
      return {};
    }
    const int64_t length = static_cast<int64_t>(header.size) + size;
    expect(site, "parquet.bloom-filter.size", metadata_["bloom_filter_length"], length);
    if (!territory_.claim(offset.number + 1, length - 1, "the rest of the filter", site)) return {};
    return chunk_.file->read(start + header.size, static_cast<uint64_t>(size), bloom_filter_);
  }

  static size_t slot_of(pq::Encoding encoding, bool of_dictionary) {
    if (encoding != pq::Encoding::plain_dictionary) return static_cast<size_t>(encoding);
    return static_cast<size_t>(of_dictionary ? pq::Encoding::plain : pq::Encoding::rle_dictionary);
  }

  void note_page(const Page& page) {
    uncompressed_size_ += page.header_size + page.header.root["uncompressed_page_size"].number;
    if (page.type == pq::PageType::index) return;
    int64_t& first = page.is_data() ? first_data_page_ : dictionary_page_;
    if (first == 0) first = page.offset;
    ++(page.is_data() ? data_pages_ : dictionary_pages_)[slot_of(page.encoding(), !page.is_data())];
    const auto is_packed = [&page](const char* name) { return (*page.detail)[name].enumerator() == "BIT_PACKED"; };
    has_packed_levels_ |= (chunk_.leaf->max_definition() > 0 && is_packed("definition_level_encoding")) ||
                          (chunk_.leaf->max_repetition() > 0 && is_packed("repetition_level_encoding"));
  }

  static void add_to_shape(GroupShape& shape, const Entry& entry) {
    if (!shape.group || entry.repetition > shape.group->max_repetition) return;
    const int levels = entry.repetition << 8 | std::min(entry.definition, shape.group->max_definition);
    shape.hash = (std::rotl(shape.hash, 23) + static_cast<uint64_t>(levels) + 1) * 0x9e3779b97f4a7c15;
  }

  Status check_one_value(std::string_view value, const Site& site) {
    values_sound_ = values_sound_ && check_value(*chunk_.leaf, value, geospatial_, site);
    if (bloom_filter_.empty() && !distinct_count_) return {};
    const uint64_t hash = xxh64(as_bytes(value));
    if (!bloom_filter_.empty() && !pq::bloom_may_contain(bloom_filter_.bytes(), hash)) {
      site.report("parquet.bloom-filter.values", concat("the Bloom filter rules out ", chunk_.leaf->show(value)),
                  "the page holds it");
      bloom_filter_ = {};
    }
    return distinct_count_ ? hashes_.append({reinterpret_cast<const uint8_t*>(&hash), sizeof hash}) : Status();
  }

  Status check_data_page(PageWalk& walk, PageIndexes& indexes) {
    const Page& page = walk.page();
    Tally tally(*chunk_.leaf);
    bool starts_row = true;
    for (Entry entry; walk.next_entry(entry);) {
      if (tally.entries == 0) starts_row = entry.repetition == 0;
      tally.add(entry);
      add_to_shape(facts_.with_previous, entry);
      add_to_shape(facts_.with_next, entry);
      if (entry.has_value && !entry.seen_in_page) LAKEKIT_CHECK(check_one_value(entry.value, page.site));
    }
    if (walk.broken()) return {};
    expect(page.site, "parquet.page.counts", (*page.detail)["num_nulls"], tally.nulls());
    expect(page.site, "parquet.page.counts", (*page.detail)["num_rows"], tally.rows());
    check_statistics((*page.detail)["statistics"], tally, page.site);
    indexes.check_page(page, tally, total_.rows(), starts_row);
    total_.add(tally);
    return {};
  }

  void check_totals() const {
    const Site& site = chunk_.site;
    expect(site, "parquet.chunk.values", metadata_["num_values"], total_.entries);
    expect(site, "parquet.chunk.uncompressed-size", metadata_["total_uncompressed_size"], uncompressed_size_);
    check_statistics(metadata_["statistics"], total_, site);
    check_sizes(metadata_["size_statistics"], total_, site);
    if (metadata_["codec"].enumerator() == "LZ4") site.report("parquet.deprecated", "the codec is LZ4", "use LZ4_RAW");
    if (has_packed_levels_) site.report("parquet.deprecated", "the levels are BIT_PACKED", "use RLE");
  }

  // Old writers leave out the dictionary's offset, and point `data_page_offset` at it.
  void check_offsets() const {
    const Thrift& data = metadata_["data_page_offset"];
    const Thrift& dictionary = metadata_["dictionary_page_offset"];
    const Rule misplaced = "parquet.chunk.offset";
    const Rule old_style = "parquet.chunk.dictionary-offset";
    if (first_data_page_ != 0) {
      expect(chunk_.site, data.number == chunk_.start ? old_style : misplaced, data, first_data_page_);
    }
    if (!dictionary || dictionary_page_ != 0) {
      expect(chunk_.site, dictionary.number == 0 ? old_style : misplaced, dictionary, dictionary_page_);
    } else {
      chunk_.site.report(dictionary.number == 0 ? old_style : misplaced,
                         concat("dictionary_page_offset is ", dictionary.number), "the chunk has no dictionary");
    }
  }

  void check_encodings() const {
    PageCounts listed = {};
    for (const Thrift& item : metadata_["encodings"].items) {
      if (!item.enumerator().empty()) listed[slot_of(static_cast<pq::Encoding>(item.number), false)] = 1;
    }
    // Writers count data pages of either version as DATA_PAGE.
    std::array<PageCounts, 2> counted = {};
    for (const Thrift& item : metadata_["encoding_stats"].items) {
      const std::string_view type = item["page_type"].enumerator();
      if (item["encoding"].enumerator().empty() || type == "INDEX_PAGE") continue;
      const bool of_dictionary = type == "DICTIONARY_PAGE";
      counted[of_dictionary][slot_of(static_cast<pq::Encoding>(item["encoding"].number), of_dictionary)] +=
          item["count"].number;
    }
    for (size_t slot = 0; slot < listed.size(); ++slot) {
      const std::string_view name = pq::name_of(static_cast<pq::Encoding>(slot));
      if (metadata_["encodings"] && data_pages_[slot] > 0 && listed[slot] == 0) {
        const bool hides_values = listed[static_cast<size_t>(pq::Encoding::rle_dictionary)] != 0;
        chunk_.site.report(hides_values ? Rule("parquet.chunk.dictionary-only") : Rule("parquet.chunk.encodings"),
                           concat("encodings leaves out ", name), "a data page has it");
      }
      for (const bool of_dictionary : {false, true}) {
        const int64_t truth = (of_dictionary ? dictionary_pages_ : data_pages_)[slot];
        if (metadata_["encoding_stats"].items.empty() || counted[of_dictionary][slot] == truth) continue;
        chunk_.site.report("parquet.chunk.encoding-stats",
                           concat("encoding_stats counts ", counted[of_dictionary][slot],
                                  of_dictionary ? " dictionary" : " data", " pages in ", name),
                           concat("there are ", truth));
      }
    }
  }

  // The format does not say whether null counts, or how many zeros and NaNs there are.
  void check_distinct_count() {
    if (!distinct_count_ || chunk_.leaf->is_real) return;
    const std::span<uint64_t> hashes(hashes_.as<uint64_t>(), hashes_.size() / sizeof(uint64_t));
    std::sort(hashes.begin(), hashes.end());
    const int64_t distinct = std::unique(hashes.begin(), hashes.end()) - hashes.begin();
    if (total_.nulls() > 0 && distinct_count_.number == distinct + 1) return;
    expect(chunk_.site, "parquet.statistics.distinct-count", distinct_count_, distinct);
  }

  const Chunk& chunk_;
  const Thrift& metadata_;
  const Thrift& geospatial_ = metadata_["geospatial_statistics"];
  const Thrift& distinct_count_ = metadata_["statistics"]["distinct_count"];
  Territory& territory_;
  ChunkFacts& facts_;
  Tally total_;
  Buffer bloom_filter_;
  Buffer hashes_;
  bool values_sound_ = true;
  bool has_packed_levels_ = false;
  int64_t uncompressed_size_ = 0;
  int64_t first_data_page_ = 0;
  int64_t dictionary_page_ = 0;
  PageCounts data_pages_ = {};
  PageCounts dictionary_pages_ = {};
};

LAKEKIT_INLINE Result<bool> check_chunk(const Chunk& chunk, Territory& territory, ChunkFacts& facts) {
  return ChunkCheck(chunk, territory, facts).run();
}

}  // namespace lakekit::detail::rules
