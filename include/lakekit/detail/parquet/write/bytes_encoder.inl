// Pages of byte arrays. A chunk starts with a dictionary, and drops it as soon as that does not pay.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/integers/delta_packed.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/parquet/write/dictionaries.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"

namespace lakekit::detail::pq_write {

/// Finds the least and greatest of byte arrays that stay in place and are followed by 16 readable bytes.
class BytesBounds {
 public:
  explicit BytesBounds(Order order) : order_(order), sign_(order == Order::signed_bytes ? uint64_t{1} << 63 : 0) {}

  void add(std::string_view value) {
    // Most values are seen to lie between the bounds by 16 bytes, which follow the start that the bounds share.
    const bool alike = shared_ == 0 || value.starts_with(min_.substr(0, shared_));
    const Key key = alike ? key_of(value) : Key{};
    if (!below(min_key_, key) || !below(key, max_key_)) compare_fully(value);
  }

  bool is_nan(std::string_view value) const {
    return order_ == Order::real && (load<uint16_t>(value.data()) & 0x7fff) > 0x7c00;
  }

  Status store_in(Bounds& bounds) const { return known_ ? bounds.set(min_, max_) : Status(); }

 private:
  struct Key {
    uint64_t high = 0;
    uint64_t low = 0;
  };
  static bool below(Key a, Key b) { return (a.high < b.high) | ((a.high == b.high) & (a.low < b.low)); }

  Key key_of(std::string_view value) const {
    value.remove_prefix(shared_);
    // Two shifts, since one of 64 bits is undefined.
    const auto kept = [](size_t bytes) { return ~(UINT64_MAX >> 4 * bytes >> 4 * bytes); };
    const size_t high = std::min<size_t>(value.size(), 8);
    const size_t low = std::min<size_t>(value.size(), 16) - high;
    return {(load_big_endian(value.data()) & kept(high)) ^ sign_, load_big_endian(value.data() + 8) & kept(low)};
  }

  void compare_fully(std::string_view value) {
    if (order_ == Order::none || is_nan(value)) return;
    const bool least = !known_ || compare_plain(order_, value, min_) < 0;
    const bool greatest = !known_ || compare_plain(order_, value, max_) > 0;
    known_ = true;
    if (least) min_ = value;
    if (greatest) max_ = value;
    if (!(least || greatest) || order_ == Order::real) return;
    shared_ = 0;
    const size_t most_shared = sign_ != 0 ? 0 : std::min({min_.size(), max_.size(), size_t{64}}) / 8 * 8;
    while (shared_ < most_shared && load<uint64_t>(&min_[shared_]) == load<uint64_t>(&max_[shared_])) shared_ += 8;
    min_key_ = key_of(min_);
    max_key_ = key_of(max_);
  }

  Order order_;
  uint64_t sign_;
  bool known_ = false;
  size_t shared_ = 0;
  Key min_key_;
  Key max_key_;
  std::string_view min_;
  std::string_view max_;
};

/// While there is a dictionary the page holds indices, and after it PLAIN values.
class BytesEncoder final : public ValueEncoder {
 public:
  BytesEncoder(const Leaf& leaf, const Settings& settings) : ValueEncoder(leaf, settings), dictionary_(!leaf.width) {
    BytesEncoder::start_chunk();
  }

  Status add(const Values& values, Scratch& scratch) override {
    const auto& given = values.column->dictionary;
    // Mapping a dictionary far larger than the rows that use it would cost more than looking each row up.
    if (indexed_ && given && (given == mapped_ || given->length / 64 <= values.count)) {
      LAKEKIT_CHECK(add_mapped(values));
    } else if (!indexed_ && leaf_.width != 0) {
      LAKEKIT_TRY(uint8_t * out, extend_page(values.count, leaf_.width));
      copy_plain(leaf_, values, out);
    } else {
      LAKEKIT_TRY(const auto views, views_of(values, scratch));
      // A value that would fill the dictionary alone is spared a copy in it.
      if (may_drop_dictionary() && count_ == 0 && views[0].size() >= settings_.dictionary_bytes) indexed_ = false;
      LAKEKIT_CHECK(indexed_ ? add_indices(views) : add_plain(views, source_end(values)));
    }
    count_ += values.count;
    if (may_drop_dictionary() && too_varied(dictionary_.size(), count_)) return drop_dictionary(scratch);
    return {};
  }

  bool expands() const override { return !indexed_; }
  bool page_full() const override { return ValueEncoder::page_full() || (indexed_ && dictionary_full()); }

  Result<pq::Encoding> finish_page(bool last, Buffer& out, Bounds& bounds, Scratch& scratch) override {
    if (count_ == 0) return pq::Encoding::plain;
    if (may_drop_dictionary() && !dictionary_pays(last)) LAKEKIT_CHECK(drop_dictionary(scratch));
    const pq::Encoding encoding = indexed_ ? pq::Encoding::rle_dictionary : encoding_without_dictionary();
    LAKEKIT_CHECK(indexed_ ? finish_indices(out, bounds, scratch) : finish_plain(encoding, out, bounds, scratch));
    indexed_ = indexed_ && !dictionary_full();
    first_page_ = false;
    recycle(page_);
    count_ = 0;
    return encoding;
  }

  DictionaryPage dictionary() const override { return {dictionary_.plain(), dictionary_.size()}; }

  void start_chunk() override {
    dictionary_.clear();
    mapped_ = nullptr;
    first_page_ = true;
    indexed_ = leaf_.encoding == ParquetEncoding::automatic || leaf_.encoding == ParquetEncoding::dictionary;
  }

 private:
  using Views = std::span<const std::string_view>;

  std::span<const uint32_t> indices() const { return {page_.as<uint32_t>(), count_}; }
  bool dictionary_full() const { return dictionary_.plain().size() >= settings_.dictionary_bytes; }
  bool may_drop_dictionary() const { return indexed_ && first_page_ && leaf_.encoding == ParquetEncoding::automatic; }
  /// Later pages may yet repeat what the first has seen only once.
  bool dictionary_pays(bool last) const {
    return !(last || dictionary_full()) || dictionary_.size() <= count_ - count_ / 4 - 1;
  }

  pq::Encoding encoding_without_dictionary() const {
    switch (leaf_.encoding) {
      case ParquetEncoding::delta_length_byte_array:
        return pq::Encoding::delta_length_byte_array;
      case ParquetEncoding::delta_byte_array:
        return pq::Encoding::delta_byte_array;
      case ParquetEncoding::byte_stream_split:
        return pq::Encoding::byte_stream_split;
      default:
        return pq::Encoding::plain;
    }
  }

  /// Where the memory that holds the values ends, or null if that is not known.
  const char* source_end(const Values& values) const {
    if (leaf_.width != 0) return nullptr;
    const Buffer& bytes = values.column->dictionary ? values.column->dictionary->values : values.column->values;
    return bytes.as<char>() + bytes.size();
  }

  Result<Views> views_of(const Values& values, Scratch& scratch) const {
    LAKEKIT_CHECK(scratch.indices.reset(uint64_t{values.count} * sizeof(std::string_view)));
    auto* out = scratch.indices.as<std::string_view>();
    const Column& column = *values.column;
    if (const size_t width = leaf_.width) {
      LAKEKIT_CHECK(scratch.converted.reset(uint64_t{values.count} * width));
      copy_plain(leaf_, values, scratch.converted.data());
      for (size_t i = 0; i < values.count; ++i) out[i] = {scratch.converted.as<char>() + i * width, width};
    } else if (column.dictionary) {
      values.for_each([&](size_t row) { *out++ = column.bytes_at(row); });
    } else {
      const int32_t* offsets = column.offsets.as<int32_t>();
      const char* bytes = column.values.as<char>();
      values.for_each([&](size_t row) {
        *out++ = {bytes + offsets[row], static_cast<size_t>(offsets[row + 1] - offsets[row])};
      });
    }
    return Views(scratch.indices.as<std::string_view>(), values.count);
  }

  Status add_indices(Views views) {
    LAKEKIT_TRY(uint8_t * out, extend_page(views.size(), sizeof(uint32_t)));
    return dictionary_.look_up(views, reinterpret_cast<uint32_t*>(out));
  }

  /// Turns the column's own indices into ours, looking each of its entries up once.
  Status add_mapped(const Values& values) {
    if (values.column->dictionary != mapped_) {
      LAKEKIT_CHECK(mapping_.reset(uint64_t{values.column->dictionary->length} * sizeof(uint32_t)));
      std::memset(mapping_.data(), 0xff, mapping_.size());
      mapped_ = values.column->dictionary;
    }
    LAKEKIT_TRY(uint8_t * room, extend_page(values.count, sizeof(uint32_t)));
    auto* out = reinterpret_cast<uint32_t*>(room);
    const uint32_t* given = values.column->values.as<uint32_t>() + values.start;
    if (values.present) {
      simd::write_kernels().compress32(given, values.present, values.rows, out);
      given = out;
    }
    auto* const mapping = mapping_.as<uint32_t>();
    for (size_t i = 0; i < values.count;) {
      i += translate_known(given + i, values.count - i, mapping, 0u, out + i);
      for (const size_t end = std::min(i + 8, values.count); i < end; ++i) {
        uint32_t* const index = mapping + given[i];
        if (*index == Slots::empty) {
          const std::string_view value = mapped_->bytes_at(given[i]);
          LAKEKIT_CHECK(dictionary_.look_up({&value, 1}, index));
        }
        out[i] = *index;
      }
    }
    return {};
  }

  Status add_plain(Views views, const char* readable_end) {
    constexpr size_t short_value = 48;  // one copy of a fixed size beats a branch on each length
    const size_t prefix = leaf_.width == 0 ? sizeof(uint32_t) : 0;
    uint64_t bytes = uint64_t{views.size()} * prefix;
    for (const std::string_view value : views) bytes += value.size();
    LAKEKIT_TRY(uint8_t * out, extend(page_, bytes));
    for (const std::string_view value : views) {
      store(out, static_cast<uint32_t>(value.size()));
      out += prefix;
      if (value.size() <= short_value && readable_end && readable_end - value.data() >= ptrdiff_t{short_value}) {
        std::memcpy(out, value.data(), short_value);
      } else if (!value.empty()) {
        std::memcpy(out, value.data(), value.size());
      }
      out += value.size();
    }
    return {};
  }

  /// Rewrites the first page as PLAIN values, unless that would double it.
  Status drop_dictionary(Scratch& scratch) {
    LAKEKIT_CHECK(scratch.indices.reset(uint64_t{count_} * sizeof(std::string_view)));
    auto* views = scratch.indices.as<std::string_view>();
    uint64_t bytes = 0;
    for (size_t i = 0; i < count_; ++i) bytes += (views[i] = dictionary_[indices()[i]]).size();
    if (bytes / 2 > dictionary_.plain().size()) return {};  // few values repeat, but they are long
    page_.truncate(0);
    LAKEKIT_CHECK(add_plain({views, count_}, nullptr));
    start_chunk();
    indexed_ = false;
    return {};
  }

  Status finish_indices(Buffer& out, Bounds& bounds, Scratch& scratch) {
    const size_t entries = dictionary_.size();
    LAKEKIT_CHECK(scratch.converted.reset(entries));
    uint8_t* const used = scratch.converted.data();
    std::memset(used, 0, entries);
    for (const uint32_t index : indices()) used[index] = 1;
    BytesBounds found(leaf_.order);
    for (size_t index = 0; index < entries; ++index) {
      if (used[index]) found.add(dictionary_[index]);
    }
    LAKEKIT_CHECK(found.store_in(bounds));
    if (leaf_.order == Order::real) {
      for (const uint32_t index : indices()) bounds.nan_count += found.is_nan(dictionary_[index]);
    }
    if (first_page_) LAKEKIT_CHECK(index_writer_.choose(indices(), entries, settings_, scratch));
    return index_writer_.write(indices(), entries, out);
  }

  Status finish_plain(pq::Encoding encoding, Buffer& out, Bounds& bounds, Scratch& scratch) {
    BytesBounds found(leaf_.order);
    for_each_plain(page_.bytes(), [&](std::string_view value) { found.add(value); });
    LAKEKIT_CHECK(found.store_in(bounds));
    if (leaf_.order == Order::real) {
      for_each_plain(page_.bytes(), [&](std::string_view value) { bounds.nan_count += found.is_nan(value); });
    }
    LAKEKIT_CHECK(note_hashes(page_.bytes(), count_));
    if (encoding == pq::Encoding::plain) return out.append(page_.bytes());
    if (encoding == pq::Encoding::byte_stream_split) return split_streams(out);
    return write_deltas(encoding == pq::Encoding::delta_byte_array, out, scratch);
  }

  /// The lengths of any shared prefixes, the lengths of the rest, and then its bytes.
  Status write_deltas(bool share_prefixes, Buffer& out, Scratch& scratch) const {
    LAKEKIT_CHECK(scratch.indices.reset(uint64_t{count_} * 2 * sizeof(int32_t)));
    LAKEKIT_CHECK(scratch.converted.reset(page_.size()));
    auto* const shared = scratch.indices.as<int32_t>();
    int32_t* const lengths = shared + count_;
    char* rest = scratch.converted.as<char>();
    size_t at = 0;
    std::string_view previous;
    for_each_plain(page_.bytes(), [&](std::string_view value) {
      const auto differs = std::mismatch(value.begin(), value.end(), previous.begin(), previous.end()).first;
      shared[at] = static_cast<int32_t>(differs - value.begin());
      lengths[at++] = static_cast<int32_t>(value.end() - differs);
      rest = std::copy(differs, value.end(), rest);
      if (share_prefixes) previous = value;
    });
    if (share_prefixes) LAKEKIT_CHECK(delta_packed_encode({shared, count_}, out));
    LAKEKIT_CHECK(delta_packed_encode({lengths, count_}, out));
    return out.append(scratch.converted.bytes().first(static_cast<size_t>(rest - scratch.converted.as<char>())));
  }

  BytesDictionary dictionary_;
  IndexWriter index_writer_;
  std::shared_ptr<const Column> mapped_;
  Buffer mapping_;  // our index for each entry of `mapped_`
  size_t count_ = 0;
  bool indexed_ = false;
  bool first_page_ = true;
};

LAKEKIT_INLINE std::unique_ptr<ValueEncoder> make_bytes_encoder(const Leaf& leaf, const Settings& settings) {
  return std::make_unique<BytesEncoder>(leaf, settings);
}

}  // namespace lakekit::detail::pq_write
