// Reading chosen rows of one column chunk.
#pragma once

#include <algorithm>
#include <bit>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/simd/bitmaps.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/parquet/read/decode/leaf_reader.hpp"

namespace lakekit::detail::pq_read {

LAKEKIT_INLINE Status LeafReader::open(const File& file, ChunkId id, Workspace& workspace) {
  file_ = &file;
  leaf_ = &file.tree().leaves[id.leaf];
  workspace_ = &workspace;
  id_ = id;
  row_ = 0;
  page_left_ = 0;
  chunk_left_ = file.chunk(id).num_values;
  locations_ = {};
  locations_memory_ = {};
  locations_loaded_ = false;
  page_start_ = {static_cast<uint64_t>(file.chunk(id).start()), 0, chunk_left_};
  interrupted_ = false;
  ahead_ = ahead_used_ = 0;
  values_.open(*leaf_, workspace);
  if (Status opened = pages_.open(file, id, workspace); !opened) return pages_.locate(opened.error());
  return {};
}

LAKEKIT_INLINE Status LeafReader::load_locations() {
  if (std::exchange(locations_loaded_, true)) return {};
  LAKEKIT_TRY(locations_, file_->offset_index(id_, locations_memory_, workspace_->metrics));
  return {};
}

LAKEKIT_INLINE Status LeafReader::plan_reads(std::span<const RowRange> ranges, std::vector<ByteRange>& reads) {
  const pq::ColumnChunk& chunk = file_->chunk(id_);
  const auto add = [&reads](int64_t begin, int64_t end) {
    if (end > begin) reads.push_back({static_cast<uint64_t>(begin), static_cast<uint64_t>(end - begin)});
  };
  const bool whole = ranges[0].begin == 0 && ranges[0].end == file_->group_rows(id_.group);
  if (!whole) LAKEKIT_CHECK(load_locations());
  if (locations_.empty()) {
    add(chunk.start(), chunk.start() + chunk.compressed_size);
    return {};
  }
  add(chunk.start(), locations_[0].offset);
  for (const RowRange& range : ranges) {
    const pq::PageLocation& last = locations_[page_of_row(locations_, range.end - 1)];
    add(locations_[page_of_row(locations_, range.begin)].offset, last.offset + last.size);
  }
  return {};
}

LAKEKIT_INLINE Status LeafReader::go_back() {
  page_start_ = read_start_;
  pages_.seek(read_start_.offset);
  row_ = read_start_.row;
  chunk_left_ = read_start_.chunk_left;
  page_left_ = 0;
  ahead_used_ = ahead_;
  return repeated() ? pass_repeated(0, nullptr) : Status();  // the page may start within a row
}

LAKEKIT_INLINE Status LeafReader::jump_towards(uint64_t row) {
  if (row - row_ <= page_left_ && !repeated()) return {};
  LAKEKIT_CHECK(load_locations());
  if (locations_.empty()) return {};
  const size_t target = page_of_row(locations_, row);
  const auto is_ahead = [this](size_t page) {
    return static_cast<uint64_t>(locations_[page].offset) >= pages_.next_offset();
  };
  if (!is_ahead(target)) return {};
  for (size_t page = target; page > 0 && is_ahead(page - 1); --page) ++workspace_->metrics.pages_skipped;
  pages_.seek(static_cast<uint64_t>(locations_[target].offset));
  row_ = static_cast<uint64_t>(locations_[target].first_row);
  page_left_ = 0;
  ahead_used_ = ahead_;
  return {};
}

LAKEKIT_INLINE bool LeafReader::has_next_page() const {
  if (locations_.empty()) return chunk_left_ > 0;
  return pages_.next_offset() <= static_cast<uint64_t>(locations_.back().offset);
}

LAKEKIT_INLINE Status LeafReader::read_dictionary(PageCursor& cursor) {
  LAKEKIT_TRY(const Bytes body, cursor.read_body(workspace_->dictionary_page));
  return values_.set_dictionary(cursor.header(), body);
}

// For a dictionary that was passed over.
LAKEKIT_INLINE Status LeafReader::fetch_dictionary() {
  PageCursor cursor;
  LAKEKIT_CHECK(cursor.open(*file_, id_, *workspace_));
  LAKEKIT_CHECK(cursor.advance());
  if (cursor.header().type != pq::PageType::dictionary) return fail(Errc::corrupt, "the column has no dictionary");
  if (Status done = read_dictionary(cursor); !done) return done.error().at("dictionary at offset ", cursor.offset());
  return {};
}

// Reads only the header. Pages of other types, which the format lets a reader ignore, are passed over.
LAKEKIT_INLINE Status LeafReader::next_data_page(bool skipping) {
  while (true) {
    if (!has_next_page()) return fail(Errc::corrupt, "the column ends before the last row of its row group");
    const bool first = pages_.next_offset() == static_cast<uint64_t>(file_->chunk(id_).start());
    page_start_ = {pages_.next_offset(), row_, chunk_left_};
    LAKEKIT_CHECK(pages_.advance());
    const pq::PageHeader& header = pages_.header();
    if (header.type == pq::PageType::dictionary) {
      if (!first) return fail(Errc::corrupt, "a dictionary page is not the first of its column");
      if (!skipping && !values_.has_dictionary()) LAKEKIT_CHECK(read_dictionary(pages_));
    } else if ((header.type == pq::PageType::data || header.type == pq::PageType::data_v2) && header.num_values != 0) {
      chunk_left_ -= std::min<int64_t>(chunk_left_, header.num_values);
      return {};
    }
  }
}

// The deprecated BIT_PACKED encoding has its highest bit first. It is recoded, so that one decoder serves.
inline Status recode_bit_packed(Bytes packed, size_t count, unsigned width, Buffer& out) {
  LAKEKIT_TRY(Buffer levels, Buffer::allocate(count));
  uint64_t bit = 0;
  for (size_t i = 0; i < count; ++i) {
    unsigned level = 0;
    for (unsigned k = 0; k < width; ++k, ++bit)
      level = level << 1 | (packed[static_cast<size_t>(bit / 8)] >> (7 - bit % 8) & 1);
    levels.data()[i] = static_cast<uint8_t>(level);
  }
  out.truncate(0);
  return rle_encode(levels.bytes(), width, out);
}

// Takes the levels from the front of a version 1 page.
LAKEKIT_INLINE Status LeafReader::open_levels(pq::Encoding encoding, uint8_t greatest, Bytes& body, RleDecoder& decoder,
                                              Buffer& recoded) {
  if (greatest == 0) return {};
  if (encoding != pq::Encoding::rle && encoding != pq::Encoding::bit_packed) {
    return fail(Errc::corrupt, "levels cannot have the encoding ", pq::name_of(encoding));
  }
  const auto width = static_cast<unsigned>(std::bit_width(greatest));
  const bool runs = encoding == pq::Encoding::rle;
  LAKEKIT_CHECK(pages_.reach(body.data() + std::min<size_t>(body.size(), 4)));
  const uint64_t size = runs ? uint64_t{load<uint32_t>(body.data())} + 4 : (uint64_t{page_left_} * width + 7) / 8;
  if (size > body.size()) return fail(Errc::corrupt, "the levels are larger than their page");
  const Bytes levels = body.first(static_cast<size_t>(size));
  body = body.subspan(levels.size());
  LAKEKIT_CHECK(pages_.reach(body.data()));
  if (!runs) LAKEKIT_CHECK(recode_bit_packed(levels, page_left_, width, recoded));
  decoder = RleDecoder(runs ? levels.subspan(4) : recoded.bytes(), width);
  return {};
}

LAKEKIT_INLINE Status LeafReader::start_page(bool skipping) {
  const pq::PageHeader& header = pages_.header();
  const Levels levels = leaf_->levels;
  if (uses_dictionary(header.encoding) && !values_.has_dictionary()) LAKEKIT_CHECK(fetch_dictionary());
  // Where rows are being skipped, the last one wanted is on average halfway through the page.
  LAKEKIT_TRY(Bytes body, pages_.read_body(page_, skipping && header.encoding == pq::Encoding::plain));
  page_left_ = static_cast<size_t>(header.num_values);
  if (header.type == pq::PageType::data) {
    LAKEKIT_CHECK(open_levels(header.repetition_encoding, levels.repetition, body, repetition_runs_, recoded_[0]));
    LAKEKIT_CHECK(open_levels(header.definition_encoding, levels.present, body, definition_runs_, recoded_[1]));
  } else {
    const auto take_runs = [&body](int32_t size, uint8_t greatest) {
      const Bytes runs = body.first(static_cast<size_t>(size));
      body = body.subspan(runs.size());
      return RleDecoder(runs, static_cast<unsigned>(std::bit_width(greatest)));
    };
    repetition_runs_ = take_runs(header.repetition_bytes, levels.repetition);
    definition_runs_ = take_runs(header.definition_bytes, levels.present);
  }
  return values_.start_page(header.encoding, body);
}

// Returns how many of the entries have a value. A top-level column's levels are its validity bitmap already.
LAKEKIT_INLINE Result<size_t> LeafReader::read_definitions(size_t entries, Column& out) {
  const uint64_t total = uint64_t{entries_} + entries;
  if (total > INT32_MAX) return fail(Errc::unsupported, "one batch of rows holds more than 2^31 list elements");
  const uint8_t greatest = leaf_->levels.present;
  if (greatest == 0) return entries;
  if (!leaf_->nested) {
    LAKEKIT_CHECK(out.validity.resize(bytes_for_bits(entries_ + entries)));
    return definition_runs_.read_bits(out.validity.data(), entries_, entries);
  }
  const size_t listed = definitions_.size();
  if (listed == 0 && definition_runs_.skip_if_repeated(entries, greatest)) return entries;
  LAKEKIT_CHECK(definitions_.resize(total));
  std::memset(definitions_.data() + listed, greatest, entries_ - listed);
  return definition_runs_.read_levels(definitions_.data() + entries_, entries, greatest);
}

LAKEKIT_INLINE Status LeafReader::read_values(size_t entries, size_t present, Column& out) {
  if (present == lendable_ && !pages_.unfinished()) {
    LAKEKIT_TRY(const bool lent, values_.lend(present, page_, out));
    if (lent) return {};
  }
  if (!chosen_ || leaf_->type.layout() == Layout::bits) return values_.read(present, out);
  const size_t size = (entries + 63) / 64 * 8;
  LAKEKIT_CHECK(workspace_->chosen.reset(uint64_t{size} * 2));
  uint8_t* const chosen = workspace_->chosen.data();
  copy_bits(chosen_, entries_, chosen, 0, entries);
  if (present != entries) {
    copy_bits(out.validity.data(), entries_, chosen + size, 0, entries);
    simd::bitmap_kernels().compress(chosen, chosen + size, entries, chosen);
  }
  return values_.read_chosen(present, chosen, out);
}

// The bytes that the number of rows does not bound, once that many more entries are read.
LAKEKIT_INLINE uint64_t LeafReader::size_with(size_t entries, const Column& out) const {
  const bool strings = leaf_->type.layout() == Layout::bytes;
  const uint64_t text = strings && !out.dictionary ? out.values.size() : 0;
  return repeated() ? text + (uint64_t{entries_} + entries) * (strings ? 4 : std::max<size_t>(leaf_->type.width(), 1))
                    : text;
}

// As much as its page is always allowed: that is held anyway, and fewer rows would decode it again and again.
LAKEKIT_INLINE Status LeafReader::check_size(size_t entries, const Column& out) {
  Allowance& allowance = workspace_->allowance;
  const uint64_t allowed = std::max(allowance.left, static_cast<uint64_t>(pages_.header().uncompressed_size));
  return size_with(entries, out) > allowed ? allowance.exceed() : Status();
}

LAKEKIT_INLINE Status LeafReader::consume(size_t entries, Column* out) {
  page_left_ -= entries;
  size_t present = entries;
  if (!out) {
    if (const uint8_t greatest = leaf_->levels.present; greatest == 1) {
      LAKEKIT_TRY(present, definition_runs_.skip_counting(entries, 1));
    } else if (greatest != 0) {
      LAKEKIT_TRY(present, definition_runs_.read_levels(nullptr, entries, greatest));
    }
    return pages_.unfinished() ? values_.skip_plain(present, pages_) : values_.skip(present);
  }
  LAKEKIT_TRY(present, read_definitions(entries, *out));
  if (pages_.unfinished()) LAKEKIT_CHECK(values_.reach_plain(present, pages_));
  if (present != 0) LAKEKIT_CHECK(read_values(entries, present, *out));
  entries_ += entries;
  return check_size(0, *out);
}

LAKEKIT_INLINE Status LeafReader::advance_flat(uint64_t rows, Column* out) {
  for (const uint64_t end = row_ + rows; row_ != end;) {
    if (page_left_ == 0) {
      LAKEKIT_CHECK(next_data_page(out == nullptr));
      if (const auto page_rows = static_cast<uint64_t>(pages_.header().num_values); !out && page_rows <= end - row_) {
        row_ += page_rows;
        ++workspace_->metrics.pages_skipped;
        continue;
      }
      LAKEKIT_CHECK(start_page(out == nullptr));
    }
    const auto entries = static_cast<size_t>(std::min<uint64_t>(end - row_, page_left_));
    row_ += entries;
    if (!out && entries == page_left_) {
      page_left_ = 0;
    } else {
      LAKEKIT_CHECK(consume(entries, out));
    }
  }
  return {};
}

LAKEKIT_INLINE Status LeafReader::refill_repetitions() {
  if (page_left_ == 0) {
    LAKEKIT_CHECK(next_data_page(false));
    LAKEKIT_CHECK(start_page(false));
  }
  const uint8_t greatest = leaf_->levels.repetition;
  ahead_ = std::min<size_t>(page_left_, greatest == 1 ? 32768 : 4096);
  ahead_used_ = 0;
  LAKEKIT_CHECK(continuing_ahead_.reset(bytes_for_bits(ahead_)));
  if (greatest == 1) {
    LAKEKIT_CHECK(repetition_runs_.read_bits(continuing_ahead_.data(), 0, ahead_));
    return {};
  }
  LAKEKIT_CHECK(repetitions_ahead_.reset(ahead_));
  LAKEKIT_CHECK(repetition_runs_.read_levels(repetitions_ahead_.data(), ahead_, greatest));
  mark_levels(repetitions_ahead_.data(), ahead_, 1, continuing_ahead_.data());
  return {};
}

LAKEKIT_INLINE Status LeafReader::keep_repetitions(size_t entries) {
  LAKEKIT_CHECK(continuing_.resize((uint64_t{entries_} + entries + 7) / 8));
  copy_bits(continuing_ahead_.data(), ahead_used_, continuing_.data(), entries_, entries);
  if (leaf_->levels.repetition == 1) return {};
  return repetitions_.append(repetitions_ahead_.bytes().subspan(ahead_used_, entries));
}

// Goes on to the start of a row, having passed `rows` such starts.
LAKEKIT_INLINE Status LeafReader::pass_repeated(uint64_t rows, Column* out) {
  const uint64_t end = row_ + rows;
  while (true) {
    if (ahead_used_ == ahead_) {
      // Where there is an offset index, no row spans two pages.
      if (rows == 0 && page_left_ == 0 && (!locations_.empty() || !has_next_page())) return {};
      LAKEKIT_CHECK(refill_repetitions());
    }
    const size_t stop = simd::bitmap_kernels().pass_clear(continuing_ahead_.data(), ahead_used_, ahead_, rows);
    const size_t entries = stop - ahead_used_;
    row_ = end - rows;
    if (out) {
      LAKEKIT_CHECK(check_size(entries, *out));
      LAKEKIT_CHECK(keep_repetitions(entries));
    }
    ahead_used_ = stop;
    LAKEKIT_CHECK(consume(entries, out));
    if (stop != ahead_) return {};
  }
}

LAKEKIT_INLINE Status LeafReader::advance_repeated(uint64_t rows, Column* out) {
  if (rows == 0) return {};
  if (ahead_used_ == ahead_) LAKEKIT_CHECK(refill_repetitions());
  if (get_bit(continuing_ahead_.data(), ahead_used_))
    return fail(Errc::corrupt, "a row starts in the middle of a list");
  return pass_repeated(rows, out);
}

LAKEKIT_INLINE Status LeafReader::read_runs(std::span<const RowRange> runs, Column& out) {
  if (std::exchange(interrupted_, true) || runs[0].begin < row_) {
    if (Status back = go_back(); !back) return pages_.locate(back.error());
  } else {
    read_start_ = page_start_;
  }
  const auto advance = repeated() ? &LeafReader::advance_repeated : &LeafReader::advance_flat;
  for (const RowRange& run : runs) {
    if (run.begin != row_) {
      LAKEKIT_CHECK(jump_towards(run.begin));
    }
    Status moved = (this->*advance)(run.begin - row_, nullptr);
    if (moved) moved = (this->*advance)(run.end - run.begin, &out);
    if (!moved) return pages_.locate(moved.error());
  }
  interrupted_ = false;
  return {};
}

// Sets the length and null count. The values of booleans have yet to be chosen; those of other types have been.
LAKEKIT_INLINE Status LeafReader::finish_flat(Column& out) {
  const size_t present = out.length;
  out.length = entries_;
  out.null_count = entries_ - present;
  if (!chosen_) return leaf_->type.layout() == Layout::none ? Status() : spread_values(out, present);
  const simd::BitmapKernels& bitmaps = simd::bitmap_kernels();
  const bool booleans = leaf_->type.layout() == Layout::bits;
  if (booleans) {
    LAKEKIT_CHECK(spread_values(out, present));
    bitmaps.compress(out.values.data(), chosen_, entries_, out.values.data());
  }
  out.length = bitmaps.count(chosen_, entries_);
  out.null_count = 0;
  if (leaf_->levels.present == 0) return {};
  bitmaps.compress(out.validity.data(), chosen_, entries_, out.validity.data());
  out.null_count = out.length - bitmaps.count(out.validity.data(), out.length);
  return booleans ? Status() : spread_values(out, present);
}

LAKEKIT_INLINE Result<Entries> LeafReader::read(Rows rows, Column& out) {
  // Whoever keeps a batch that shares a page keeps the page. So it must be in full use, and memory not be counted.
  const bool in_sequence = !rows.chosen && rows.runs.size() == 1 && rows.runs[0].begin == row_;
  const auto count = static_cast<size_t>(rows.runs[0].end - rows.runs[0].begin);
  lendable_ = in_sequence && !repeated() && workspace_->may_lend && count >= 1024 ? count : 0;
  chosen_ = rows.chosen;
  entries_ = 0;
  definitions_.truncate(0);
  continuing_.truncate(0);
  repetitions_.truncate(0);
  out.validity.truncate(0);
  LAKEKIT_CHECK(clear_values(*leaf_, out));
  LAKEKIT_CHECK(read_runs(rows.runs, out));
  workspace_->allowance.spend(size_with(0, out));
  const Entries entries{.definitions = definitions_.empty() ? nullptr : definitions_.data(),
                        .continuing = repeated() ? continuing_.data() : nullptr,
                        .repetitions = leaf_->levels.repetition > 1 ? repetitions_.data() : nullptr,
                        .count = entries_};
  const bool untyped = leaf_->type.layout() == Layout::none;
  if (leaf_->nested) {
    const size_t present = out.length;
    LAKEKIT_CHECK(mark_rows(entries, leaf_->levels, out, workspace_->numbers));
    if (!untyped) LAKEKIT_CHECK(spread_values(out, present));
  } else {
    LAKEKIT_CHECK(finish_flat(out));
  }
  if (untyped) {
    LAKEKIT_TRY(out, repeat(Value(), out.length));
  }
  return entries;
}

}  // namespace lakekit::detail::pq_read
