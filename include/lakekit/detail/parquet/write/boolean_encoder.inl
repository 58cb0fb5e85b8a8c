// Pages of booleans.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/integers/rle.hpp"
#include "lakekit/detail/codec/simd/portable.hpp"
#include "lakekit/detail/parquet/write/values.hpp"

namespace lakekit::detail::pq_write {

class BooleanEncoder final : public ValueEncoder {
 public:
  using ValueEncoder::ValueEncoder;

  Status add(const Values& values, Scratch&) override {
    LAKEKIT_CHECK(page_.resize(bytes_for_bits(count_ + values.count)));
    const uint8_t* bits = values.column->values.data();
    simd::BitAppender out(page_.data() + count_ / 8, count_ % 8);
    constexpr size_t step = 56;  // what one load yields at any bit offset
    for (size_t done = 0; done < values.rows; done += step) {
      auto size = static_cast<unsigned>(std::min(step, values.rows - done));
      uint64_t word = bits_from(bits, values.start + values.rows, values.start + done) & simd::low_bits(size);
      if (values.present) {
        uint64_t rest = bits_from(values.present, values.rows, done) & simd::low_bits(size);
        const uint64_t all = std::exchange(word, 0);
        for (size = 0; rest != 0; rest &= rest - 1) word |= (all >> std::countr_zero(rest) & 1) << size++;
      }
      out.put(word, size);
    }
    out.finish();
    count_ += values.count;
    return {};
  }

  Result<pq::Encoding> finish_page(bool, Buffer& out, Bounds& bounds, Scratch&) override {
    if (count_ > 0) {
      const size_t set = count_bits(page_.data(), count_);
      const char least = set == count_;
      const char greatest = set > 0;
      LAKEKIT_CHECK(bounds.set({&least, 1}, {&greatest, 1}));
    }
    const bool runs = leaf_.encoding == ParquetEncoding::rle;
    LAKEKIT_CHECK(runs ? write_runs(out) : out.append(page_.bytes()));
    page_.truncate(0);
    count_ = 0;
    return runs ? pq::Encoding::rle : pq::Encoding::plain;
  }

 private:
  Status write_runs(Buffer& out) const {
    const size_t start = out.size();
    LAKEKIT_CHECK(extend(out, sizeof(uint32_t)));
    LAKEKIT_CHECK(rle_encode_bits(page_.data(), count_, out));
    store(out.data() + start, static_cast<uint32_t>(out.size() - start - sizeof(uint32_t)));
    return {};
  }

  size_t count_ = 0;
};

LAKEKIT_INLINE std::unique_ptr<ValueEncoder> make_boolean_encoder(const Leaf& leaf, const Settings& settings) {
  return std::make_unique<BooleanEncoder>(leaf, settings);
}

}  // namespace lakekit::detail::pq_write
