// Decoding the values of one page.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/simd/bitmaps.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/parquet/read/decode/values.hpp"
#include "lakekit/detail/parquet/read/file/convert.hpp"

namespace lakekit::detail::pq_read {

LAKEKIT_INLINE Status clear_values(const Leaf& leaf, Column& column) {
  column.type = leaf.type;
  column.length = 0;
  column.null_count = 0;
  column.dictionary = nullptr;
  LAKEKIT_CHECK(column.values.reset(0));  // lets go of a page that it shares
  return leaf.type.layout() == Layout::bytes ? clear_strings(column) : Status();
}

// Makes room for `count` more values, and gives the first.
inline Result<uint8_t*> extend_values(Column& out, size_t count, size_t width) {
  LAKEKIT_CHECK(out.values.resize((uint64_t{out.length} + count) * width));
  uint8_t* first = out.values.data() + out.length * width;
  out.length += count;
  return first;
}

// For a batch that spans the point where a writer gave up on its dictionary.
inline Status drop_dictionary(Column& column, Workspace& workspace) {
  Buffer& scratch = workspace.numbers;
  const std::shared_ptr<const Column> dictionary = std::move(column.dictionary);
  const size_t count = column.length;
  scratch.truncate(0);
  LAKEKIT_CHECK(scratch.append(column.values.bytes()));
  LAKEKIT_CHECK(clear_strings(column));
  return append_entries(*dictionary, scratch.as<uint32_t>(), count, column, workspace.allowance);
}

// Copies the values whose bit is set, and returns how many. `out` may be `in`.
inline size_t compress_values(const uint8_t* in, size_t width, const uint8_t* chosen, size_t count, uint8_t* out) {
  if (width == 4) return simd::kernels().compress32(in, chosen, count, out);
  if (width == 8) return simd::kernels().compress64(in, chosen, count, out);
  size_t kept = 0;
  if (width == 16) {
    for_each_set_bit(chosen, count, [&](size_t i) { store(out + 16 * kept++, load<Int128>(in + 16 * i)); });
  } else {
    for_each_set_bit(chosen, count, [&](size_t i) { std::memmove(out + width * kept++, in + width * i, width); });
  }
  return kept;
}

LAKEKIT_INLINE void ValueDecoder::open(const Leaf& leaf, Workspace& workspace) {
  leaf_ = &leaf;
  workspace_ = &workspace;
  has_dictionary_ = false;
  shared_dictionary_ = nullptr;
  form_ = Form::nothing;
}

LAKEKIT_INLINE Status ValueDecoder::set_dictionary(const pq::PageHeader& header, Bytes body) {
  if (header.encoding != pq::Encoding::plain && header.encoding != pq::Encoding::plain_dictionary) {
    return fail(Errc::unsupported, "a dictionary in ", pq::name_of(header.encoding), " encoding is not supported");
  }
  const auto entries = static_cast<size_t>(header.num_values);
  LAKEKIT_CHECK(clear_values(*leaf_, dictionary_));
  if (leaf_->type.layout() == Layout::bytes) LAKEKIT_CHECK(dictionary_.values.reserve(body.size()));
  LAKEKIT_CHECK(start_page(pq::Encoding::plain, body));
  LAKEKIT_CHECK(read(entries, dictionary_));
  if (leaf_->type.layout() == Layout::bytes) shared_dictionary_ = std::make_shared<const Column>(dictionary_);
  has_dictionary_ = true;
  return {};
}

LAKEKIT_INLINE Result<ValueDecoder::Form> ValueDecoder::form_of(pq::Encoding encoding) const {
  using pq::Encoding, pq::Physical;
  const Physical physical = leaf_->physical;
  if (physical == Physical::boolean) {
    if (encoding == Encoding::plain) return Form::bits;
    if (encoding == Encoding::rle) return Form::bit_runs;
  } else if (uses_dictionary(encoding)) {
    return Form::indices;
  } else if (physical == Physical::byte_array) {
    if (encoding == Encoding::plain || encoding == Encoding::delta_length_byte_array) return Form::strings;
  } else if (encoding == Encoding::plain || encoding == Encoding::byte_stream_split) {
    return encoding == Encoding::plain ? Form::plain : Form::split;
  }
  if (encoding == Encoding::delta_byte_array && physical >= Physical::byte_array) return Form::strings;
  if (encoding == Encoding::delta_binary_packed && (physical == Physical::int32 || physical == Physical::int64)) {
    return Form::delta;
  }
  if (encoding == Encoding::alp && (physical == Physical::float32 || physical == Physical::float64)) return Form::alp;
  return fail(Errc::unsupported, "encoding ", pq::name_of(encoding), " (", static_cast<int>(encoding),
              ") is not supported for ", pq::name_of(physical));
}

LAKEKIT_INLINE Status ValueDecoder::start_page(pq::Encoding encoding, Bytes data) {
  LAKEKIT_TRY(form_, form_of(encoding));
  if (data.empty()) form_ = Form::nothing;  // a page of nulls may leave out even the encoding's header
  data_ = data;
  position_ = 0;
  switch (form_) {
    case Form::nothing:
      return {};
    case Form::plain:
    case Form::split:
      capacity_ = data.size() / leaf_->stored_width;
      return {};
    case Form::bits:
      capacity_ = static_cast<size_t>(std::min<uint64_t>(uint64_t{data.size()} * 8, INT32_MAX));
      return {};
    case Form::bit_runs:
      runs_ = RleDecoder(data.subspan(std::min<size_t>(4, data.size())), 1);
      return {};
    case Form::indices:
      runs_ = RleDecoder(data.subspan(1), data[0]);
      return {};
    case Form::strings:
      return strings_.open(encoding, data);
    case Form::alp:
      return alp_.open(data, leaf_->stored_width);
    case Form::delta:
      LAKEKIT_TRY(deltas_, DeltaPackedDecoder::open(data));
  }
  return {};
}

LAKEKIT_INLINE Status ValueDecoder::take_fixed(size_t count) {
  if (count > capacity_ - position_) return values_cut_short();
  position_ += count;
  return {};
}

LAKEKIT_INLINE Status ValueDecoder::reach_plain(size_t count, PageCursor& page) const {
  if (form_ == Form::plain) {
    return page.reach(data_.data() + (position_ + std::min(count, capacity_ - position_)) * leaf_->stored_width);
  }
  const uint8_t* const end = data_.data() + data_.size();
  if (form_ != Form::strings) return page.reach(end);
  const uint8_t* at = strings_.position();
  for (; count != 0 && end - at >= 4; --count) {
    at += 4;
    LAKEKIT_CHECK(page.reach(at));
    at += std::min<size_t>(load<uint32_t>(at - 4), static_cast<size_t>(end - at));
  }
  return page.reach(at);
}

LAKEKIT_INLINE Status ValueDecoder::skip_plain(size_t count, PageCursor& page) {
  if (form_ != Form::strings) {
    LAKEKIT_CHECK(reach_plain(count, page));
    return skip(count);
  }
  const uint8_t* const end = data_.data() + data_.size();
  while (count != 0) {
    constexpr size_t step = 1024;
    const auto left = static_cast<size_t>(end - strings_.position());
    LAKEKIT_CHECK(page.reach(strings_.position() + std::min(left, std::min(count, step) * 4)));
    LAKEKIT_TRY(count, strings_.skip_plain(count, page.reached()));
  }
  return {};
}

LAKEKIT_INLINE Status ValueDecoder::skip(size_t count) {
  if (count == 0) return {};
  switch (form_) {
    case Form::nothing:
      return values_cut_short();
    case Form::delta:
      return deltas_.skip(count);
    case Form::alp:
      return alp_.skip(count);
    case Form::indices:
    case Form::bit_runs:
      return runs_.skip(count);
    case Form::strings:
      return strings_.skip(count, workspace_->numbers);
    default:
      return take_fixed(count);
  }
}

LAKEKIT_INLINE Status ValueDecoder::read(size_t count, Column& out) {
  if (count == 0 || leaf_->type.layout() == Layout::none) return {};
  if (form_ == Form::nothing) return values_cut_short();
  if (form_ == Form::plain || form_ == Form::split || form_ == Form::bits) LAKEKIT_CHECK(take_fixed(count));
  if (form_ == Form::bits || form_ == Form::bit_runs) return read_bits(count, out);
  if (form_ == Form::strings) return read_strings(count, out);
  if (leaf_->type.layout() == Layout::bytes) return read_indices(count, nullptr, out);
  LAKEKIT_TRY(uint8_t * first, extend_values(out, count, leaf_->type.width()));
  return read_fixed(count, first);
}

LAKEKIT_INLINE Result<bool> ValueDecoder::lend(size_t count, const Buffer& page, Column& out) {
  const auto start = reinterpret_cast<uintptr_t>(data_.data()) - reinterpret_cast<uintptr_t>(page.data());
  if (start >= page.size()) return false;
  if (form_ == Form::strings && strings_.encoding() == pq::Encoding::delta_length_byte_array &&
      leaf_->type.layout() == Layout::bytes) {
    LAKEKIT_CHECK(strings_.lend(count, page, out));
    return true;
  }
  const size_t width = leaf_->stored_width;
  if (form_ != Form::plain || !is_stored_as_held(*leaf_)) return false;
  if (reinterpret_cast<uintptr_t>(data_.data()) % std::min<size_t>(width, 8) != 0) return false;
  LAKEKIT_CHECK(take_fixed(count));
  out.values = page.slice(static_cast<size_t>(start) + (position_ - count) * width, count * width);
  out.length = count;
  return true;
}

LAKEKIT_INLINE Status ValueDecoder::read_chosen(size_t count, const uint8_t* chosen, Column& out) {
  const size_t kept = simd::bitmap_kernels().count(chosen, count);
  if (kept == 0) return skip(count);
  if (form_ == Form::nothing) return values_cut_short();
  if (leaf_->type.layout() == Layout::bytes) {
    return form_ == Form::indices ? read_indices(count, chosen, out) : read_chosen_strings(count, chosen, out);
  }
  const size_t width = leaf_->type.width();
  Buffer& numbers = workspace_->numbers;
  if (form_ == Form::indices) {
    LAKEKIT_CHECK(numbers.reset(uint64_t{count} * 4));
    LAKEKIT_CHECK(runs_.read(numbers.as<uint32_t>(), count));
    simd::kernels().compress32(numbers.data(), chosen, count, numbers.data());
    LAKEKIT_TRY(uint8_t * first, extend_values(out, kept, width));
    return gather_entries(dictionary_.values.data(), dictionary_.length, width, {numbers.as<uint32_t>(), kept}, first);
  }
  if (form_ == Form::plain) {
    const size_t stored_width = leaf_->stored_width;
    LAKEKIT_CHECK(take_fixed(count));
    LAKEKIT_CHECK(numbers.reset(uint64_t{kept} * stored_width));
    LAKEKIT_TRY(uint8_t * first, extend_values(out, kept, width));
    const bool as_held = is_stored_as_held(*leaf_);
    const uint8_t* stored = data_.data() + (position_ - count) * stored_width;
    compress_values(stored, stored_width, chosen, count, as_held ? first : numbers.data());
    return as_held ? Status() : convert_values(*leaf_, numbers.data(), stored_width, kept, first);
  }
  const size_t before = out.length;
  LAKEKIT_CHECK(read(count, out));
  uint8_t* const first = out.values.data() + before * width;
  out.length = before + compress_values(first, width, chosen, count, first);
  out.values.truncate(out.length * width);
  return {};
}

LAKEKIT_INLINE Status ValueDecoder::read_chosen_strings(size_t count, const uint8_t* chosen, Column& out) {
  if (out.dictionary) LAKEKIT_CHECK(drop_dictionary(out, *workspace_));
  if (strings_.encoding() == pq::Encoding::plain) return strings_.read_chosen(count, chosen, out, *workspace_);
  Column& all = workspace_->strings;
  LAKEKIT_CHECK(clear_strings(all));
  LAKEKIT_CHECK(strings_.read(count, all, *workspace_));
  LAKEKIT_CHECK(workspace_->numbers.reset(uint64_t{count} * 4));
  uint32_t* const rows = workspace_->numbers.as<uint32_t>();
  size_t kept = 0;
  for_each_set_bit(chosen, count, [&](size_t row) { rows[kept++] = static_cast<uint32_t>(row); });
  return append_entries(all, rows, kept, out, workspace_->allowance);
}

LAKEKIT_INLINE Status ValueDecoder::read_bits(size_t count, Column& out) {
  const size_t start = out.length;
  out.length += count;
  LAKEKIT_CHECK(out.values.resize(bytes_for_bits(out.length)));
  if (form_ == Form::bit_runs) {
    LAKEKIT_CHECK(runs_.read_bits(out.values.data(), start, count));
  } else {
    copy_bits(data_.data(), position_ - count, out.values.data(), start, count);
  }
  return {};
}

LAKEKIT_INLINE Status ValueDecoder::read_indices(size_t count, const uint8_t* chosen, Column& out) {
  if (out.length == 0) out.dictionary = shared_dictionary_;
  uint32_t* indices = nullptr;
  if (out.dictionary) {
    LAKEKIT_TRY(uint8_t * first, extend_values(out, count, 4));
    indices = reinterpret_cast<uint32_t*>(first);
  } else {
    LAKEKIT_CHECK(workspace_->numbers.reset(uint64_t{count} * 4));
    indices = workspace_->numbers.as<uint32_t>();
  }
  LAKEKIT_CHECK(runs_.read(indices, count));
  if (chosen) {
    const size_t kept = simd::kernels().compress32(indices, chosen, count, indices);
    if (out.dictionary) out.values.truncate((out.length -= count - kept) * 4);
    count = kept;
  }
  if (simd::min_max(indices, count).max >= dictionary_.length) {
    return fail(Errc::corrupt, "an index lies outside the dictionary of ", dictionary_.length, " entries");
  }
  return out.dictionary ? Status() : append_entries(dictionary_, indices, count, out, workspace_->allowance);
}

LAKEKIT_INLINE Status ValueDecoder::read_strings(size_t count, Column& out) {
  if (leaf_->type.layout() == Layout::bytes) {
    if (out.dictionary) LAKEKIT_CHECK(drop_dictionary(out, *workspace_));
    return strings_.read(count, out, *workspace_);
  }
  Column& stored = workspace_->strings;
  LAKEKIT_CHECK(clear_strings(stored));
  LAKEKIT_CHECK(strings_.read(count, stored, *workspace_));
  const int32_t* offsets = stored.offsets.as<int32_t>();
  const size_t width = leaf_->type.width();
  LAKEKIT_TRY(uint8_t * first, extend_values(out, count, width));
  for (size_t i = 0; i < count; ++i) {
    const auto size = static_cast<size_t>(offsets[i + 1] - offsets[i]);
    LAKEKIT_CHECK(convert_values(*leaf_, stored.values.data() + offsets[i], size, 1, first + i * width));
  }
  return {};
}

LAKEKIT_INLINE Status ValueDecoder::decode_stored(size_t count, uint8_t* out) {
  if (form_ == Form::split) {
    simd::kernels().join_streams(data_.data() + position_ - count, capacity_, leaf_->stored_width, count, out);
    return {};
  }
  if (form_ == Form::alp) return alp_.read(out, count);
  if (leaf_->physical == pq::Physical::int32) return deltas_.read(reinterpret_cast<int32_t*>(out), count);
  return deltas_.read(reinterpret_cast<int64_t*>(out), count);
}

LAKEKIT_INLINE Status ValueDecoder::read_fixed(size_t count, uint8_t* out) {
  const size_t stored_width = leaf_->stored_width;
  if (form_ == Form::indices) {
    return runs_.read_gathered(dictionary_.values.data(), dictionary_.length, leaf_->type.width(), out, count);
  }
  if (form_ == Form::plain) {
    return convert_values(*leaf_, data_.data() + (position_ - count) * stored_width, stored_width, count, out);
  }
  if (is_stored_as_held(*leaf_)) return decode_stored(count, out);
  Buffer& stored = workspace_->numbers;
  LAKEKIT_CHECK(stored.reset(uint64_t{count} * stored_width));
  LAKEKIT_CHECK(decode_stored(count, stored.data()));
  return convert_values(*leaf_, stored.data(), stored_width, count, out);
}

}  // namespace lakekit::detail::pq_read
