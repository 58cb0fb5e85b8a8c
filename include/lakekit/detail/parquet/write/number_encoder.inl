// Pages of 32- and 64-bit numbers. The first page of a chunk decides between a dictionary, deltas and plain values.
#pragma once

#include <algorithm>
#include <limits>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/integers/delta_packed.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/parquet/write/dictionaries.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"

namespace lakekit::detail::pq_write {

template <class T>
Status bound_numbers(Bytes plain, Bounds& bounds) {
  const std::span values(reinterpret_cast<const T*>(plain.data()), plain.size() / sizeof(T));
  const simd::MinMax<T> found = simd::min_max(values.data(), values.size());
  if constexpr (std::is_floating_point_v<T>) {
    if (found.has_nan) {
      for (const T value : values) bounds.nan_count += is_not_a_number(value);
    }
  }
  if (found.min > found.max) return {};
  return bounds.set({reinterpret_cast<const char*>(&found.min), sizeof(T)},
                    {reinterpret_cast<const char*>(&found.max), sizeof(T)});
}

inline Status bound_number_page(const Leaf& leaf, Bytes plain, Bounds& bounds) {
  const bool wide = leaf.width == 8;
  if (leaf.order == Order::real)
    return wide ? bound_numbers<double>(plain, bounds) : bound_numbers<float>(plain, bounds);
  if (leaf.order == Order::unsigned_integer) {
    return wide ? bound_numbers<uint64_t>(plain, bounds) : bound_numbers<uint32_t>(plain, bounds);
  }
  return wide ? bound_numbers<int64_t>(plain, bounds) : bound_numbers<int32_t>(plain, bounds);
}

/// A chunk that goes on after its first page is taken to be this many pages long.
inline constexpr double expected_pages = 16;

/// The entries that a dictionary will end with, from its size after two, three and four quarters of the first page.
inline double expected_entries(const size_t (&sizes)[4]) {
  const auto earlier = static_cast<double>(sizes[2] - sizes[1]);
  const auto later = static_cast<double>(sizes[3] - sizes[2]);
  const double quarters_left = 4 * (expected_pages - 1);
  const double growth = later < earlier ? std::min(later / (earlier - later), quarters_left) : quarters_left;
  return static_cast<double>(sizes[3]) + later * growth;
}

class NumberEncoder final : public ValueEncoder {
 public:
  using ValueEncoder::ValueEncoder;

  Status add(const Values& values, Scratch&) override {
    LAKEKIT_TRY(uint8_t * out, extend_page(values.count, leaf_.width));
    copy_plain(leaf_, values, out);
    return {};
  }

  Result<pq::Encoding> finish_page(bool last, Buffer& out, Bounds& bounds, Scratch& scratch) override {
    if (page_.empty()) return pq::Encoding::plain;
    LAKEKIT_CHECK(bound_number_page(leaf_, page_.bytes(), bounds));
    LAKEKIT_CHECK(scratch.indices.reset(uint64_t{count()} * sizeof(uint32_t)));
    if (!encoding_ || encoding_ == pq::Encoding::rle_dictionary) LAKEKIT_CHECK(expect_values(bounds));
    if (!encoding_) {
      LAKEKIT_TRY(encoding_, choose(last, scratch));
    } else if (encoding_ == pq::Encoding::rle_dictionary) {
      LAKEKIT_CHECK(extend_dictionary(scratch));
    }
    LAKEKIT_CHECK(encode(out, scratch));
    recycle(page_);
    return *encoding_;
  }

  DictionaryPage dictionary() const override {
    return wide() ? DictionaryPage{wide_.plain(), wide_.size()} : DictionaryPage{narrow_.plain(), narrow_.size()};
  }

  void start_chunk() override {
    encoding_.reset();
    truncate_dictionary(0);
  }

 private:
  struct Candidate {
    pq::Encoding encoding;
    double cost;  // of a value
  };
  static constexpr double no_chance = std::numeric_limits<double>::infinity();

  bool wide() const { return leaf_.width == 8; }
  size_t count() const { return page_.size() / leaf_.width; }
  size_t entries() const { return dictionary().entries; }
  size_t max_entries() const { return settings_.dictionary_bytes / sizeof(uint64_t); }
  std::span<const uint32_t> indices(const Scratch& scratch) const { return {scratch.indices.as<uint32_t>(), count()}; }

  void truncate_dictionary(size_t kept) { wide() ? wide_.truncate(kept) : narrow_.truncate(kept); }

  /// Tells the dictionary the range of the page's integers.
  Status expect_values(const Bounds& bounds) {
    if (leaf_.order == Order::real) return {};
    const auto expect = [&]<class Word>(NumberDictionary<Word>& dictionary) {
      const auto low = load<Word>(bounds.min.data());
      return dictionary.expect(low, load<Word>(bounds.max.data()) - low, count());
    };
    return wide() ? expect(wide_) : expect(narrow_);
  }

  /// Looks up the page's values from `start` to `end`.
  Result<bool> look_up(size_t start, size_t end, size_t limit, Scratch& scratch) {
    uint32_t* out = scratch.indices.as<uint32_t>() + start;
    return wide() ? wide_.look_up({page_.as<uint64_t>() + start, end - start}, limit, out)
                  : narrow_.look_up({page_.as<uint32_t>() + start, end - start}, limit, out);
  }

  Status encode_deltas(size_t values, Buffer& out) const {
    return wide() ? delta_packed_encode({page_.as<int64_t>(), values}, out)
                  : delta_packed_encode({page_.as<int32_t>(), values}, out);
  }

  Status encode(Buffer& out, const Scratch& scratch) {
    if (encoding_ == pq::Encoding::rle_dictionary) return index_writer_.write(indices(scratch), entries(), out);
    LAKEKIT_CHECK(note_hashes(page_.bytes(), count()));
    if (encoding_ == pq::Encoding::delta_binary_packed) return encode_deltas(count(), out);
    if (encoding_ == pq::Encoding::alp) return settings_.alp_encoder(page_.bytes(), leaf_.width, out);
    return encoding_ == pq::Encoding::byte_stream_split ? split_streams(out) : out.append(page_.bytes());
  }

  /// Looks up a later page. If it overflows the dictionary, it and the rest of the chunk do without.
  Status extend_dictionary(Scratch& scratch) {
    const size_t before = entries();
    LAKEKIT_TRY(const bool fits, look_up(0, count(), max_entries(), scratch));
    if (fits) return {};
    truncate_dictionary(before);
    LAKEKIT_TRY(const Candidate fallback, best_without_dictionary(no_chance, scratch));
    encoding_ = fallback.encoding;
    return {};
  }

  Result<pq::Encoding> choose(bool last, Scratch& scratch) {
    if (leaf_.encoding == ParquetEncoding::plain) return pq::Encoding::plain;
    if (leaf_.encoding == ParquetEncoding::delta_binary_packed) return pq::Encoding::delta_binary_packed;
    if (leaf_.encoding == ParquetEncoding::byte_stream_split) return pq::Encoding::byte_stream_split;
    if (leaf_.encoding == ParquetEncoding::alp) return pq::Encoding::alp;
    LAKEKIT_TRY(const double with_dictionary, dictionary_cost(last, scratch));
    LAKEKIT_TRY(const Candidate other, best_without_dictionary(with_dictionary, scratch));
    if (with_dictionary < other.cost) return pq::Encoding::rle_dictionary;
    truncate_dictionary(0);
    return other.encoding;
  }

  /// Looks up the first page, giving up as soon as its values prove too varied.
  Result<double> dictionary_cost(bool last, Scratch& scratch) {
    const bool forced = leaf_.encoding == ParquetEncoding::dictionary;
    size_t done = 0;
    size_t sizes[4];
    for (size_t quarter = 0; quarter < 4; ++quarter) {
      for (const size_t end = count() * (quarter + 1) / 4; done < end;) {
        const size_t next = std::min(end, done + 2 * telling_values);
        LAKEKIT_TRY(const bool fits, look_up(done, next, max_entries(), scratch));
        done = next;
        if (!fits || (!forced && too_varied(entries(), done))) return no_chance;
      }
      sizes[quarter] = entries();
    }
    LAKEKIT_TRY(const double index_cost, index_writer_.choose(indices(scratch), entries(), settings_, scratch));
    if (forced) return 0.0;
    LAKEKIT_TRY(const double entry_cost, plain_cost(dictionary().plain, scratch));
    constexpr double page_header_cost = 32;
    const double final_entries = last ? static_cast<double>(entries()) : expected_entries(sizes);
    const double values = static_cast<double>(count()) * (last ? 1 : expected_pages);
    return index_cost + (entry_cost * final_entries + page_header_cost) / values;
  }

  /// The cost of each of some PLAIN values.
  Result<double> plain_cost(Bytes plain, Scratch& scratch) const {
    const size_t sample = std::min({plain.size() / leaf_.width, trial_size(count()), telling_values});
    if (sample < telling_values) return static_cast<double>(leaf_.width);
    LAKEKIT_TRY(const double cost, trial_cost(settings_, plain.first(sample * leaf_.width), scratch));
    return cost / static_cast<double>(sample);
  }

  /// `rival` is the cost to beat; a candidate that plainly cannot is not tried.
  Result<Candidate> best_without_dictionary(double rival, Scratch& scratch) {
    const auto width = static_cast<double>(leaf_.width);
    Candidate best{pq::Encoding::plain, width};
    if (leaf_.encoding == ParquetEncoding::dictionary) return best;
    if (leaf_.order != Order::real) {
      const bool tried = trial_size(count()) > 0;
      const size_t sample = tried ? trial_size(count()) : count();
      scratch.trial.truncate(0);
      LAKEKIT_CHECK(encode_deltas(sample, scratch.trial));
      auto cost = static_cast<double>(scratch.trial.size());
      if (tried) {
        LAKEKIT_TRY(cost, trial_cost(settings_, scratch.trial.bytes(), scratch));
      }
      cost /= static_cast<double>(sample);
      if (cost < width) best = {pq::Encoding::delta_binary_packed, cost};
    }
    const bool alone = best.encoding == pq::Encoding::plain && rival == no_chance;
    if (alone || std::min(best.cost, rival) < width / 2) return best;
    LAKEKIT_TRY(const double cost, plain_cost(page_.bytes(), scratch));
    return cost < best.cost ? Candidate{pq::Encoding::plain, cost} : best;
  }

  std::optional<pq::Encoding> encoding_;
  NumberDictionary<uint32_t> narrow_;
  NumberDictionary<uint64_t> wide_;
  IndexWriter index_writer_;
};

LAKEKIT_INLINE std::unique_ptr<ValueEncoder> make_number_encoder(const Leaf& leaf, const Settings& settings) {
  return std::make_unique<NumberEncoder>(leaf, settings);
}

}  // namespace lakekit::detail::pq_write
