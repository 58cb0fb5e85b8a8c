// The rules that take several columns side by side: sort order and variants.
#pragma once

#include <deque>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/rules/parquet/parts.hpp"
#include "lakekit/detail/rules/parquet/values.hpp"

namespace lakekit::detail::rules {

/// A second pass over a chunk, which does not report again what the first has.
class Rereading {
 public:
  explicit Rereading(Chunk chunk) : chunk_(std::move(chunk)), walk_(chunk_) { chunk_.site.findings = &repeats_; }

  /// Moves to the next entry whose repetition level is at most `level`.
  Result<bool> advance(int level = INT32_MAX) {
    while (true) {
      LAKEKIT_TRY(const bool more, walk_.next_in_chunk(entry));
      if (!more || entry.repetition <= level) return more;
    }
  }
  const Leaf& leaf() const { return *chunk_.leaf; }

  Entry entry;

 private:
  Findings repeats_;
  Chunk chunk_;
  PageWalk walk_;
};

struct SortKey {
  SortKey(const Chunk& chunk, const Thrift& sorting)
      : column(chunk), descending(sorting["descending"].number != 0), nulls_first(sorting["nulls_first"].number != 0) {}

  /// Positive if this row belongs before the last. NaN has no agreed place, so it is never out of order.
  int misorder() const {
    const Leaf& leaf = column.leaf();
    const Entry& entry = column.entry;
    if (!last || !entry.has_value) return (last.has_value() - entry.has_value) * (nulls_first ? 1 : -1);
    if (leaf.is_nan(*last) || leaf.is_nan(entry.value)) return -1;
    const int order = compare_in(leaf.order, *last, entry.value);
    if (order == 0 && leaf.is_real && *last != entry.value) return -1;
    return descending ? (order < 0) - (order > 0) : order;
  }

  Rereading column;
  bool descending;
  bool nulls_first;
  std::optional<std::string> last;
};

inline Status check_sorted_rows(std::deque<SortKey>& keys, const Site& site) {
  for (int64_t row = 0; !keys.empty(); ++row) {
    int order = row == 0 ? -1 : 0;
    for (SortKey& key : keys) {
      LAKEKIT_TRY(const bool more, key.column.advance());
      if (!more) return {};
      const Leaf& leaf = key.column.leaf();
      const Entry& entry = key.column.entry;
      if (order == 0) order = key.misorder();
      if (order > 0) {
        site.report(
            "parquet.row-group.sorting",
            concat("sorting_columns has ", quote(leaf.element->name()), key.descending ? " descending" : " ascending",
                   ", nulls ", key.nulls_first ? "first" : "last"),
            concat("row ", row, " has ", entry.has_value ? leaf.show(entry.value) : "null", " after ",
                   key.last ? leaf.show(*key.last) : "null"));
        return {};
      }
      key.last = entry.has_value ? std::optional<std::string>(entry.value) : std::nullopt;
    }
  }
  return {};
}

LAKEKIT_INLINE Status check_sorting(const Thrift& sorting_columns, std::span<const std::optional<Chunk>> chunks,
                                    const Site& site) {
  std::deque<SortKey> keys;
  std::vector<bool> is_key(chunks.size());
  for (const Thrift& sorting : sorting_columns.items) {
    const int64_t number = sorting["column_idx"].number;
    if (static_cast<uint64_t>(number) >= chunks.size()) {
      site.report("parquet.row-group.sorting", concat("sorting_columns names column ", number),
                  concat("there are ", chunks.size()));
      break;
    }
    const auto index = static_cast<size_t>(number);
    const std::optional<Chunk>& chunk = chunks[index];
    if (!chunk) break;
    if (chunk->leaf->max_repetition() > 0 || chunk->leaf->order == Order::undefined) {
      chunk->site.leave_unchecked("it is a sorting column, and has no order or no one value for a row");
      break;
    }
    if (!is_key[index]) keys.emplace_back(*chunk, sorting);
    is_key[index] = true;
  }
  return check_sorted_rows(keys, site);
}

/// A `value` field of a variant, at any depth of shredding, with what gives it meaning.
struct VariantField {
  const Chunk& metadata;
  const Chunk& value;
  const pq_layout::Element* typed;  ///< The `typed_value` beside it, or null.
  const Chunk* typed_leaf;          ///< The first leaf of that.

  const char* shredding_fault(const Entry& stored, const Entry& shredded) const {
    const bool is_typed = shredded.definition >= typed->max_definition;
    const bool shreds_objects = !typed->is_leaf && typed->logical().kind != pq::Logical::list;
    const bool is_object = (stored.value[0] & 3) == 2;
    if (is_typed) return shreds_objects && is_object ? nullptr : "both value and typed_value are set";
    return shreds_objects && is_object ? "an object is not in typed_value, which shreds objects" : nullptr;
  }

  Status check() const {
    Rereading names(metadata);
    Rereading values(value);
    std::optional<Rereading> shredded;
    if (typed_leaf) shredded.emplace(*typed_leaf);
    for (int64_t row = -1;;) {
      LAKEKIT_TRY(const bool more, values.advance());
      if (!more) return {};
      const Entry& entry = values.entry;
      row += entry.repetition == 0;
      if (entry.repetition <= metadata.leaf->max_repetition()) LAKEKIT_CHECK(names.advance());
      if (shredded) LAKEKIT_CHECK(shredded->advance(value.leaf->max_repetition()));
      if (!names.entry.has_value) continue;
      const char* wrong = variant_fault(names.entry.value, entry.has_value ? &entry.value : nullptr);
      if (!wrong && shredded && entry.has_value) wrong = shredding_fault(entry, shredded->entry);
      if (!wrong) continue;
      value.site.report("parquet.value.variant", concat("row ", row, " must hold a sound variant"), wrong);
      return {};
    }
  }
};

inline Status check_variant_values(const pq_layout::Outline& outline, const pq_layout::Element& group,
                                   const Chunk& metadata, std::span<const std::optional<Chunk>> chunks) {
  const pq_layout::Element* value = outline.child(group, "value");
  const pq_layout::Element* typed = outline.child(group, "typed_value");
  if (value && value->is_leaf && chunks[value->first_leaf]) {
    const bool has_leaf = typed && typed->first_leaf < chunks.size() && chunks[typed->first_leaf];
    const Chunk* typed_leaf = has_leaf ? &*chunks[typed->first_leaf] : nullptr;
    LAKEKIT_CHECK(VariantField{metadata, *chunks[value->first_leaf], typed, typed_leaf}.check());
  }
  for (const size_t child : group.children) {
    LAKEKIT_CHECK(check_variant_values(outline, outline.elements[child], metadata, chunks));
  }
  return {};
}

LAKEKIT_INLINE Status check_variants(const pq_layout::Outline& outline, std::span<const std::optional<Chunk>> chunks) {
  for (const pq_layout::Element& group : outline.elements) {
    if (group.logical().kind != pq::Logical::variant) continue;
    const pq_layout::Element* metadata = outline.child(group, "metadata");
    if (!metadata || !metadata->is_leaf || !chunks[metadata->first_leaf]) continue;
    LAKEKIT_CHECK(check_variant_values(outline, group, *chunks[metadata->first_leaf], chunks));
  }
  return {};
}

}  // namespace lakekit::detail::rules
