// The checks of a Parquet file's parts, which `check_parquet_file` puts together.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "lakekit/detail/rules/parquet/pages.hpp"

namespace lakekit::detail::rules {

/// False if the pages cannot be decoded by this schema.
bool check_schema(const pq_layout::Outline& outline, const Site& site);

/// Who owns which bytes between the leading magic and the footer.
class Territory {
 public:
  explicit Territory(int64_t end) : end_(end) {}

  int64_t end() const { return end_; }
  /// False if the bytes are not there, or are taken. No byte is then decoded for two chunks.
  bool claim(int64_t offset, int64_t size, std::string_view what, const Site& site);

 private:
  int64_t end_;
  std::map<int64_t, int64_t> ends_;  // by start
};

/// A hash of a leaf's levels, as far as they describe one group above it. All of the group's leaves must agree.
struct GroupShape {
  const pq_layout::Element* group = nullptr;
  uint64_t hash = 0;
};

struct ChunkFacts {
  int64_t rows = 0;
  GroupShape with_previous = {};
  GroupShape with_next = {};
};

/// `facts` names the groups whose shapes are wanted. False if the pages could not all be decoded.
Result<bool> check_chunk(const Chunk& chunk, Territory& territory, ChunkFacts& facts);

/// For these, a chunk that could not be decoded is missing.
Status check_sorting(const Thrift& sorting_columns, std::span<const std::optional<Chunk>> chunks, const Site& site);
Status check_variants(const pq_layout::Outline& outline, std::span<const std::optional<Chunk>> chunks);

}  // namespace lakekit::detail::rules
