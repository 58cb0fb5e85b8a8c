// Pages of booleans.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/integers/rle.hpp"
#include "lakekit/detail/parquet/write/values.hpp"

namespace lakekit::detail::pq_write {

class BooleanEncoder final : public ValueEncoder {
 public:
  using ValueEncoder::ValueEncoder;

  Status add(const Values& values, Scratch&) override {
    const size_t used = page_.size();
    LAKEKIT_CHECK(page_.resize(bytes_for_bits(count_ + values.count)));
    std::memset(page_.data() + used, 0, page_.size() - used);
    const uint8_t* bits = values.column->values.data();
    if (values.present) {
      values.for_each([&](size_t row) { set_bit(page_.data(), count_++, get_bit(bits, row)); });
    } else {
      copy_bits(bits, values.start, page_.data(), count_, values.count);
      count_ += values.count;
    }
    return {};
  }

  Result<pq::Encoding> finish_page(bool, Buffer& out, Bounds& bounds, Scratch&) override {
    if (count_ > 0) {
      const size_t set = count_bits(page_.data(), count_);
      const char least = set == count_;
      const char greatest = set > 0;
      bounds.set({&least, 1}, {&greatest, 1});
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
