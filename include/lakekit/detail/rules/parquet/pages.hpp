// Walking the pages of a column chunk, and the entries of each.
#pragma once

#include <vector>

#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/rules/parquet/encodings.hpp"

namespace lakekit::detail::rules {

/// A column of a row group, whose bytes lie inside the file.
struct Chunk {
  const ReadableFile* file = nullptr;
  const Leaf* leaf = nullptr;
  const Thrift* stored = nullptr;  ///< Its `ColumnChunk`.
  int64_t start = 0;
  int64_t end = 0;
  Site site = {};

  const Thrift& metadata() const { return (*stored)["meta_data"]; }
};

/// One position in a column: a value, a null or an empty list.
struct Entry {
  int repetition = 0;
  int definition = 0;
  bool has_value = false;
  std::string_view value = {};  ///< Valid until the next entry.
  bool seen_in_page = false;    ///< It is a dictionary's entry that the page has used before.
};

struct Page {
  pq_layout::Structure header = {};
  pq::PageType type = pq::PageType::data;
  const Thrift* detail = nullptr;  ///< The header for its type.
  int64_t offset = 0;
  int64_t header_size = 0;
  int64_t size = 0;  ///< As stored, with the header.
  Site site = {};

  bool is_data() const { return type == pq::PageType::data || type == pq::PageType::data_v2; }
  pq::Encoding encoding() const { return static_cast<pq::Encoding>((*detail)["encoding"].number); }
};

/// Reports what is wrong with the pages themselves. After a flaw that it cannot get past, it is at its end.
class PageWalk {
 public:
  explicit PageWalk(const Chunk& chunk) : chunk_(chunk), leaf_(*chunk.leaf), next_offset_(chunk.start) {}

  /// Moves to the next page of any type.
  Result<bool> next_page();
  /// Takes the next entry of the page.
  bool next_entry(Entry& entry);
  /// Takes the next entry of the chunk.
  Result<bool> next_in_chunk(Entry& entry);

  const Page& page() const { return page_; }
  bool broken() const { return broken_; }

 private:
  Result<bool> read_header();
  Result<bool> read_page();
  Result<bool> expand(std::string_view stored, int64_t size, bool compressed, std::string_view& content);
  Result<bool> read_dictionary(std::string_view content);
  Result<bool> read_data();
  bool read_levels(std::string_view& data, bool repetition, Flaws& flaws);
  bool check_levels(size_t& values);
  bool report(const Flaws& flaws, std::string_view what) const;

  const Chunk& chunk_;
  const Leaf& leaf_;
  int64_t next_offset_;
  uint32_t pages_ = 0;
  bool broken_ = false;
  Page page_;
  Decompressor decompressor_;
  Buffer stored_;
  Buffer expanded_;
  Buffer levels_;  // repetition, then definition
  size_t count_ = 0;
  size_t taken_ = 0;
  int last_definition_ = -1;
  PageValues values_;
  bool is_indexed_ = false;

  struct Word {
    std::string_view value;
    uint32_t last_page = 0;
  };
  bool has_dictionary_ = false;
  Buffer dictionary_bytes_;
  std::vector<Word> dictionary_;
  Reservation dictionary_memory_;
};

}  // namespace lakekit::detail::rules
