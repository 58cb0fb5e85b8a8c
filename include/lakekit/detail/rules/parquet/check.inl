// The rules for a Parquet file's frame, footer and row groups.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/rules/parquet/check.hpp"
#include "lakekit/detail/rules/parquet/parts.hpp"

namespace lakekit::detail::rules {

/// A sum of numbers from a file, which may wrap.
inline int64_t wrapping_sum(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}

class FooterCheck {
 public:
  FooterCheck(const ReadableFile& file, const Thrift& footer, const pq_layout::Outline& outline, int64_t data_end,
              const Site& site)
      : file_(file), footer_(footer), outline_(outline), territory_(data_end), site_(site) {}

  Status run() {
    LAKEKIT_CHECK(memory_.grow(uint64_t{outline_.leaves.size()} * (sizeof(Leaf) + 2 * sizeof(Chunk))));
    const Thrift& orders = footer_["column_orders"];
    for (const size_t index : outline_.leaves) {
      leaves_.push_back(leaf_of(outline_, outline_.elements[index], orders.at(leaves_.size())));
    }
    int64_t rows = 0;
    const std::vector<Thrift>& groups = footer_["row_groups"].items;
    for (size_t group = 0; group < groups.size(); ++group) {
      LAKEKIT_CHECK(check_row_group(groups[group], group));
      rows = wrapping_sum(rows, groups[group]["num_rows"].number);
    }
    expect(site_.at("footer"), "parquet.file.rows", footer_["num_rows"], rows);
    check_orders(orders);
    return {};
  }

 private:
  using Element = pq_layout::Element;

  void check_orders(const Thrift& orders) const {
    const Site site = site_.at("footer");
    if (!orders) {
      if (has_bounds_) site.report("parquet.file.orders-missing", "bounds need column_orders", "there are none");
      return;
    }
    if (orders.items.size() != leaves_.size()) {
      site.report("parquet.file.orders", concat("column_orders has ", orders.items.size(), " entries"),
                  concat("there are ", leaves_.size(), " columns"));
    }
    for (size_t index = 0; index < leaves_.size(); ++index) {
      const Thrift& order = orders.at(index).at(0);
      if (!order || order.name() == "TYPE_ORDER" || leaves_[index].order != Order::undefined) continue;
      site.report("parquet.file.orders", concat("column ", index, " has the order ", order.name()),
                  "that is for another type");
    }
  }

  bool has_path(const Element& leaf, const Thrift& path) const {
    const Element* element = &leaf;
    for (auto name = path.items.rbegin(); name != path.items.rend(); ++name) {
      if (element->depth == 0 || element->name() != name->bytes) return false;
      element = &outline_.elements[element->parent];
    }
    return element->depth == 0;
  }

  /// None if its pages cannot be found or decoded.
  std::optional<Chunk> locate(const Thrift& stored, const Leaf& leaf, const Site& site) {
    const Thrift& metadata = stored["meta_data"];
    if (stored["crypto_metadata"]) {
      site.leave_unchecked("it is encrypted");
      return std::nullopt;
    }
    if (!metadata || !stored["file_path"].bytes.empty()) {
      site.report("parquet.chunk.metadata", "a chunk must have meta_data, and lie in this file",
                  metadata ? "it has a file_path" : "it has none");
      return std::nullopt;
    }
    if (metadata["path_in_schema"] && !has_path(*leaf.element, metadata["path_in_schema"])) {
      site.report("parquet.chunk.column", "path_in_schema must be that of the column", "it is another");
    }
    if (metadata["type"] && metadata["type"].number != static_cast<int>(leaf.physical)) {
      site.report("parquet.chunk.column", concat("its type is ", metadata["type"].enumerator()),
                  concat("the schema has ", pq::name_of(leaf.physical)));
    }
    has_bounds_ |=
        metadata["statistics"]["min_value"] || metadata["statistics"]["max_value"] || stored["column_index_offset"];
    const Thrift& size = metadata["total_compressed_size"];
    if (!size || !metadata["data_page_offset"] || metadata["codec"].enumerator().empty()) return std::nullopt;
    const int64_t start = start_of(metadata);
    if (!territory_.claim(start, size.number, "the chunk", site)) return std::nullopt;
    return Chunk{&file_, &leaf, &stored, start, start + size.number, site};
  }

  static int64_t start_of(const Thrift& metadata) {
    return pq::ColumnChunk{.data_page_offset = metadata["data_page_offset"].number,
                           .dictionary_page_offset = metadata["dictionary_page_offset"].number}
        .start();
  }

  /// The innermost group above leaves `left` and `left + 1`, unless it is there in every row.
  const Element* shared_group(size_t left) const {
    if (left + 1 >= leaves_.size()) return nullptr;
    const Element* group = leaves_[left + 1].element;
    while (group->first_leaf > left) group = &outline_.elements[group->parent];
    return group->max_definition > 0 ? group : nullptr;
  }

  void check_group_totals(const Thrift& group, size_t number, const Site& site) const {
    int64_t compressed = 0;
    int64_t uncompressed = 0;
    int64_t start = INT64_MAX;
    for (const Thrift& column : group["columns"].items) {
      const Thrift& metadata = column["meta_data"];
      if (!metadata || column["crypto_metadata"]) return;
      compressed = wrapping_sum(compressed, metadata["total_compressed_size"].number);
      uncompressed = wrapping_sum(uncompressed, metadata["total_uncompressed_size"].number);
      start = std::min(start, start_of(metadata));
    }
    expect(site, "parquet.row-group.sizes", group["total_byte_size"], uncompressed);
    expect(site, "parquet.row-group.sizes", group["total_compressed_size"], compressed);
    if (group["num_rows"].number > 0 && compressed > 0) {
      expect(site, number == 0 ? Rule("parquet.row-group.first-offset") : Rule("parquet.row-group.offset"),
             group["file_offset"], start);
    }
    if (number <= INT16_MAX) expect(site, "parquet.row-group.ordinal", group["ordinal"], static_cast<int64_t>(number));
  }

  Status check_row_group(const Thrift& group, size_t number) {
    const Site site = site_.at(concat("row group ", number));
    const std::vector<Thrift>& columns = group["columns"].items;
    if (columns.size() != leaves_.size()) {
      site.report("parquet.row-group.columns", concat("it has ", columns.size(), " columns"),
                  concat("the schema has ", leaves_.size()));
      return {};
    }
    if (group["num_rows"].number < 0) expect(site, "parquet.row-group.rows", group["num_rows"], 0);
    check_group_totals(group, number, site);
    std::vector<std::optional<Chunk>> chunks(columns.size());
    ChunkFacts previous;
    for (size_t index = 0; index < columns.size(); ++index) {
      const Site at = site.at(concat("column ", quote(outline_.path_of(*leaves_[index].element))));
      std::optional<Chunk> chunk = locate(columns[index], leaves_[index], at);
      if (!chunk) continue;
      const bool follows = index > 0 && chunks[index - 1];
      ChunkFacts facts = {.with_previous = {follows ? shared_group(index - 1) : nullptr},
                          .with_next = {shared_group(index)}};
      LAKEKIT_TRY(const bool decoded, check_chunk(*chunk, territory_, facts));
      if (!decoded || !expect(at, "parquet.row-group.rows", group["num_rows"], facts.rows)) continue;
      if (facts.with_previous.group && facts.with_previous.hash != previous.with_next.hash) {
        at.report("parquet.row-group.shape",
                  concat("the columns of ", quote(outline_.path_of(*facts.with_previous.group)),
                         " must agree on its nulls and lengths"),
                  "its levels differ from those of the column before");
      }
      previous = facts;
      chunks[index] = std::move(chunk);
    }
    LAKEKIT_CHECK(check_sorting(group["sorting_columns"], chunks, site));
    return check_variants(outline_, chunks);
  }

  const ReadableFile& file_;
  const Thrift& footer_;
  const pq_layout::Outline& outline_;
  Territory territory_;
  const Site& site_;
  std::vector<Leaf> leaves_;
  Reservation memory_;
  bool has_bounds_ = false;
};

/// The length of the footer, or 0 if it cannot be read.
inline Result<uint32_t> check_frame(const ReadableFile& file, const Site& site) {
  constexpr uint64_t frame_size = 12;
  const char* const claim = "a Parquet file starts and ends with PAR1";
  if (file.size() < frame_size)
    return site.report("parquet.file.magic", claim, concat("it has ", file.size(), " bytes"));
  Buffer head;
  Buffer tail;
  LAKEKIT_CHECK(file.read(0, 4, head));
  LAKEKIT_CHECK(file.read(file.size() - 8, 8, tail));
  const std::string_view ending = tail.text().substr(4);
  if (ending == "PARE" && head.text() == ending) {
    site.leave_unchecked("its footer is encrypted");
    return 0u;
  }
  if (head.text() != pq::magic) site.report("parquet.file.magic", claim, concat("it starts with ", quote(head.text())));
  if (ending != pq::magic) return site.report("parquet.file.magic", claim, concat("it ends with ", quote(ending)));
  const auto length = load<uint32_t>(tail.data());
  if (length > 0 && length <= file.size() - frame_size) return length;
  return site.report("parquet.file.extent", concat("the footer has ", length, " bytes"),
                     concat("the file has ", file.size()));
}

LAKEKIT_INLINE Status check_parquet_file(const ReadableFile& file, Findings& findings) {
  const Site site = {&findings, file.path()};
  const Site at_footer = site.at("footer");
  LAKEKIT_TRY(const uint32_t length, check_frame(file, site));
  if (length == 0) return {};
  const uint64_t start = file.size() - 8 - length;
  LAKEKIT_TRY(const pq_layout::Structure footer, pq_layout::read_structure(file, start, length, pq_layout::idl::file));
  if (!check_structure(footer, at_footer)) return {};
  const Thrift& fields = footer.root;
  if (footer.size != length && !fields["encryption_algorithm"]) {
    at_footer.report("parquet.thrift.length", concat("its length is ", length), concat("it should be ", footer.size));
  }
  if (fields["version"].number != 2) expect(at_footer, "parquet.file.version", fields["version"], 1);
  const Result<pq_layout::Outline> outline = pq_layout::outline_of(fields["schema"]);
  if (!outline) return at_footer.absorb("parquet.schema.tree", "the schema must be one tree", outline.error());
  if (!check_schema(*outline, site)) return {};
  return FooterCheck(file, fields, *outline, static_cast<int64_t>(start), site).run();
}

}  // namespace lakekit::detail::rules
