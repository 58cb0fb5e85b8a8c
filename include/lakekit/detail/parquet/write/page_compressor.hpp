// Compressing the pages of one leaf as hard as they repay.
#pragma once

#include "lakekit/detail/parquet/write/values.hpp"

namespace lakekit::detail::pq_write {

/// With zstd and no level given, it learns from each page how to treat the next. Any other choice is obeyed.
class PageCompressor {
 public:
  /// Fills `scratch.compressed`. `text`: the body holds byte arrays, not indices.
  Status compress(const Settings& settings, const pq::PageHeader& header, Bytes body, bool text, Scratch& scratch);
  /// The next page may be unlike those before.
  void expect_change() { pages_to_store_ = 0; }

 private:
  Status weigh_search(Bytes body, CompressionHints hints, Scratch& scratch);

  unsigned pages_to_store_ = 0;
  unsigned text_pages_ = 0;
  Search text_search_ = Search::thorough;
};

}  // namespace lakekit::detail::pq_write
