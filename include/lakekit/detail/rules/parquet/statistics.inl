// The rules for statistics and page indexes.
#pragma once

#include <cmath>
#include <numeric>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/rules/parquet/statistics.hpp"
#include "lakekit/detail/rules/parquet/values.hpp"

namespace lakekit::detail::rules {

LAKEKIT_INLINE void ValueRange::add(Order order, std::string_view value) {
  if (!known || compare_in(order, value, min) < 0) min = value;
  if (!known || compare_in(order, value, max) > 0) max = value;
  known = true;
}

LAKEKIT_INLINE void ValueRange::add(Order order, const ValueRange& other) {
  if (!other.known) return;
  add(order, other.min);
  add(order, other.max);
}

LAKEKIT_INLINE Tally::Tally(const Leaf& column)
    : leaf(&column),
      repetitions(static_cast<size_t>(column.max_repetition()) + 1),
      definitions(static_cast<size_t>(column.max_definition()) + 1) {}

LAKEKIT_INLINE void Tally::add(const Entry& entry) {
  ++entries;
  ++repetitions[static_cast<size_t>(entry.repetition)];
  ++definitions[static_cast<size_t>(entry.definition)];
  if (!entry.has_value) return;
  bytes += static_cast<int64_t>(entry.value.size());
  if (leaf->is_nan(entry.value)) {
    ++nans;
    nan_range.add(Order::total_real, entry.value);
  } else if (!entry.seen_in_page) {
    range.add(leaf->order, entry.value);
    if (leaf->old_order != leaf->order) old_range.add(leaf->old_order, entry.value);
  }
}

LAKEKIT_INLINE void Tally::add(const Tally& page) {
  entries += page.entries;
  nans += page.nans;
  bytes += page.bytes;
  for (size_t level = 0; level < repetitions.size(); ++level) repetitions[level] += page.repetitions[level];
  for (size_t level = 0; level < definitions.size(); ++level) definitions[level] += page.definitions[level];
  range.add(leaf->order, page.range);
  old_range.add(leaf->old_order, page.old_range);
  nan_range.add(Order::total_real, page.nan_range);
}

/// One claimed bound. `side` is -1 for a minimum and 1 for a maximum.
struct BoundClaim {
  const Thrift& stored;
  int side;
  const Tally& tally;
  const Site& site;

  const Leaf& leaf() const { return *tally.leaf; }
  std::string claim() const { return concat(stored.name(), " is ", leaf().show(stored.bytes)); }
  const std::string& extreme(const ValueRange& range) const { return side < 0 ? range.min : range.max; }
  bool holds(Order order, const ValueRange& range) const {
    return !range.known || compare_in(order, stored.bytes, extreme(range)) * side >= 0;
  }
  void report(Rule rule, const ValueRange& range, std::string_view order = {}) const {
    site.report(rule, claim(),
                concat("the ", side < 0 ? "least" : "greatest", " value", order, " is ", leaf().show(extreme(range))));
  }

  /// False if it cannot be compared with the values.
  bool is_comparable() const {
    const size_t size = stored.bytes.size();
    if (leaf().width != 0 && size != leaf().width) {
      const bool is_cut = leaf().physical == pq::Physical::fixed && leaf().order == Order::bytes;
      site.report(is_cut ? Rule("parquet.statistics.bound-value") : Rule("parquet.statistics.bound-size"),
                  concat(stored.name(), " has ", size, " bytes"), concat("a value has ", leaf().width));
      if (!is_cut) return false;
    }
    if (!leaf().is_nan(stored.bytes)) return true;
    if (leaf().order != Order::total_real) {
      site.report("parquet.statistics.nan-bound", claim(), "bounds must leave NaN out");
    } else if (tally.range.known) {
      report("parquet.statistics.bounds", tally.range);
    } else if (!holds(Order::total_real, tally.nan_range)) {
      report("parquet.statistics.bounds", tally.nan_range);
    }
    return false;
  }

  void check(Rule if_false, bool exact) const {
    if (!stored) return;
    const Order order = leaf().order;
    if (order == Order::undefined) {
      site.report("parquet.statistics.undefined-order", claim(), "the column's values have no known order");
      return;
    }
    if (!is_comparable() || !tally.range.known) return;
    if (!holds(order, tally.range)) return report(if_false, tally.range);
    if (exact && compare_in(order, stored.bytes, extreme(tally.range)) != 0) {
      return report("parquet.statistics.exact", tally.range);
    }
    if (const char* wrong = scalar_fault(leaf(), stored.bytes); wrong && stored.bytes != extreme(tally.range)) {
      site.report("parquet.statistics.bound-value", claim(), wrong);
    }
    if (order == Order::real && real_of(stored.bytes) == 0 && std::signbit(real_of(stored.bytes)) != (side < 0)) {
      site.report("parquet.statistics.zero", claim(), side < 0 ? "it should be -0.0" : "it should be +0.0");
    }
  }

  /// Writers have filled the deprecated fields in either order.
  void check_deprecated() const {
    const Order order = leaf().order;
    if (!stored || order == Order::undefined || leaf().old_order == Order::undefined || !is_comparable()) return;
    const bool in_type_order = holds(order == Order::total_real ? Order::real : order, tally.range);
    const bool is_signed = order != Order::bytes && order != Order::unsigned_integer;
    if (in_type_order && is_signed) return;
    const ValueRange& range = order == leaf().old_order ? tally.range : tally.old_range;
    if (holds(leaf().old_order, range)) return;
    report(in_type_order ? Rule("parquet.statistics.signed-order") : Rule("parquet.statistics.bounds"), range,
           is_signed ? "" : " in signed order");
  }
};

/// The format does not say whether an empty or null list counts as a null of its elements, so both counts pass.
inline void check_null_count(const Thrift& claim, const Tally& tally, Rule rule, const Site& site) {
  const int64_t lists = std::accumulate(tally.definitions.begin(),
                                        tally.definitions.begin() + tally.leaf->element_levels.back(), int64_t{0});
  if (claim.number < 0 && tally.nulls() == 0) rule = "parquet.statistics.negative-count";
  if (claim.number < tally.nulls() - lists || claim.number > tally.nulls()) expect(site, rule, claim, tally.nulls());
}

inline void check_nan_count(const Thrift& claim, bool has_bounds, const Tally& tally, const Site& site) {
  expect(site, "parquet.statistics.nan-count", claim, tally.nans);
  if (claim || !has_bounds || !tally.leaf->is_real) return;
  site.report(tally.leaf->order == Order::total_real ? Rule("parquet.statistics.nan-count")
                                                     : Rule("parquet.statistics.counts-missing"),
              "bounds of floats come with a count of NaN", "there is none");
}

LAKEKIT_INLINE void check_statistics(const Thrift& statistics, const Tally& tally, const Site& site) {
  const Rule rule = "parquet.statistics.bounds";
  BoundClaim{statistics["min_value"], -1, tally, site}.check(rule, statistics["is_min_value_exact"].number != 0);
  BoundClaim{statistics["max_value"], 1, tally, site}.check(rule, statistics["is_max_value_exact"].number != 0);
  BoundClaim{statistics["min"], -1, tally, site}.check_deprecated();
  BoundClaim{statistics["max"], 1, tally, site}.check_deprecated();
  check_null_count(statistics["null_count"], tally, "parquet.statistics.null-count", site);
  check_nan_count(statistics["nan_count"], static_cast<bool>(statistics["min_value"]), tally, site);
  if (statistics["min_value"] && !statistics["null_count"]) {
    site.report("parquet.statistics.counts-missing", "statistics should have a null_count", "these have none");
  }
}

/// `claims` has one histogram after another, and may be empty.
inline void check_histogram(const Thrift& claims, size_t page, const std::vector<int64_t>& truth, const Site& site) {
  for (size_t level = 0; level < truth.size(); ++level) {
    const Thrift& claim = claims.at(page * truth.size() + level);
    if (!claim || claim.number == truth[level]) continue;
    expect(site, "parquet.statistics.histogram", claim, truth[level], concat("level ", level, " of ", claims.name()));
    return;
  }
}

inline void check_length(const Thrift& list, size_t truth, Rule rule, const Site& site) {
  const bool left_out = list.items.empty() && (!list || (list.member->flags & pq_layout::Member::required) == 0);
  if (left_out || list.items.size() == truth) return;
  site.report(rule, concat(list.name(), " has ", list.items.size(), " entries"), concat("it should have ", truth));
}

inline void check_byte_count(const Thrift& claim, const Tally& tally, const Site& site) {
  if (tally.leaf->physical == pq::Physical::byte_array) expect(site, "parquet.statistics.bytes", claim, tally.bytes);
}

LAKEKIT_INLINE void check_sizes(const Thrift& sizes, const Tally& tally, const Site& site) {
  check_byte_count(sizes["unencoded_byte_array_data_bytes"], tally, site);
  for (const bool repetition : {true, false}) {
    const Thrift& claims = sizes[repetition ? "repetition_level_histogram" : "definition_level_histogram"];
    const std::vector<int64_t>& truth = repetition ? tally.repetitions : tally.definitions;
    check_length(claims, truth.size(), "parquet.statistics.histogram", site);
    check_histogram(claims, 0, truth, site);
  }
}

LAKEKIT_INLINE PageIndexes::PageIndexes(const Chunk& chunk, const Thrift* offsets, const Thrift* bounds)
    : chunk_(chunk), offsets_(offsets), bounds_(bounds) {
  if (bounds && !(*chunk.stored)["offset_index_offset"]) {
    chunk.site.report("parquet.column-index.offset-index", "a column index needs an offset index", "there is none");
  }
}

LAKEKIT_INLINE void PageIndexes::check_entry(const Tally& tally, const Site& site) const {
  const Thrift& index = *bounds_;
  const Thrift& is_null = index["null_pages"].at(page_);
  const Thrift& min = index["min_values"].at(page_);
  const Thrift& max = index["max_values"].at(page_);
  const int64_t values = tally.entries - tally.nulls();
  check_null_count(index["null_counts"].at(page_), tally, "parquet.column-index.nulls", site);
  check_nan_count(index["nan_counts"].at(page_), true, tally, site);
  check_histogram(index["repetition_level_histograms"], page_, tally.repetitions, site);
  check_histogram(index["definition_level_histograms"], page_, tally.definitions, site);
  if (is_null.number != 0) {
    if (values > 0) {
      site.report("parquet.column-index.nulls", "null_pages is true", concat("the page has ", values, " values"));
    } else if (!min.bytes.empty() || !max.bytes.empty()) {
      site.report("parquet.column-index.no-values", "a page of nulls must have empty bounds", "it has others");
    }
  } else if (!tally.range.known && tally.leaf->order != Order::total_real && tally.entries > 0) {
    site.report("parquet.column-index.no-values", "null_pages is false", "the page has only nulls or NaN");
  } else {
    BoundClaim{min, -1, tally, site}.check("parquet.column-index.bounds", false);
    BoundClaim{max, 1, tally, site}.check("parquet.column-index.bounds", false);
  }
}

LAKEKIT_INLINE void PageIndexes::check_page(const Page& page, const Tally& tally, int64_t first_row, bool starts_row) {
  if (!starts_row && (offsets_ || page.type == pq::PageType::data_v2)) {
    page.site.report("parquet.page.row-boundary", "an indexed or version 2 page must start a row",
                     "its first repetition level is not 0");
  }
  if (offsets_) {
    const Site site = page.site.at("offset index");
    const Thrift& location = (*offsets_)["page_locations"].at(page_);
    expect(site, "parquet.offset-index.location", location["offset"], page.offset);
    expect(site, "parquet.offset-index.location", location["compressed_page_size"], page.size);
    expect(site, "parquet.offset-index.first-row", location["first_row_index"], first_row);
    check_byte_count((*offsets_)["unencoded_byte_array_data_bytes"].at(page_), tally, site);
  }
  if (bounds_) check_entry(tally, page.site.at("column index"));
  ++page_;
}

LAKEKIT_INLINE void PageIndexes::check_boundary_order() const {
  const Leaf& leaf = *chunk_.leaf;
  const Thrift& order = (*bounds_)["boundary_order"];
  const int direction = order.enumerator() == "ASCENDING" ? 1 : order.enumerator() == "DESCENDING" ? -1 : 0;
  if (leaf.order == Order::undefined) return;
  for (const char* name : {"min_values", "max_values"}) {
    const std::vector<Thrift>& bounds = (*bounds_)[name].items;
    const Thrift* last = nullptr;
    for (size_t page = 0; page < bounds.size(); ++page) {
      const std::string_view bound = bounds[page].bytes;
      const bool is_whole = leaf.width == 0 || bound.size() == leaf.width || leaf.order == Order::bytes;
      if ((*bounds_)["null_pages"].at(page).number != 0 || !is_whole || leaf.is_nan(bound)) continue;
      if (last && compare_in(leaf.order, last->bytes, bound) * direction > 0) {
        chunk_.site.report("parquet.column-index.order", concat("boundary_order is ", order.enumerator()),
                           concat(name, " has ", leaf.show(last->bytes), " before ", leaf.show(bound)));
        return;
      }
      last = &bounds[page];
    }
  }
}

LAKEKIT_INLINE void PageIndexes::finish() const {
  const Rule rule = "parquet.page-index.length";
  if (offsets_) {
    for (const Thrift& list : offsets_->items) check_length(list, page_, rule, chunk_.site);
  }
  if (!bounds_) return;
  for (const Thrift& list : bounds_->items) {
    const int levels = list.name() == "repetition_level_histograms"   ? chunk_.leaf->max_repetition() + 1
                       : list.name() == "definition_level_histograms" ? chunk_.leaf->max_definition() + 1
                                                                      : 1;
    if (list.name() != "boundary_order") check_length(list, page_ * static_cast<size_t>(levels), rule, chunk_.site);
  }
  check_boundary_order();
}

}  // namespace lakekit::detail::rules
