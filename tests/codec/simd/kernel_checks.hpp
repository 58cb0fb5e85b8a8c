// Checks one table of kernels against plain loops, at every small length, in memory that ends at an unmapped page.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "lakekit/detail/codec/simd/portable.hpp"
#include "support/fenced.hpp"
#include "support/random.hpp"

namespace kernel_checks {

using lakekit::detail::bytes_for_bits;
using lakekit::detail::get_bit;
using lakekit::detail::set_bit;
using lakekit::detail::simd::Kernels;
using lakekit::detail::simd::low_bits;
using testing::Fenced;
using testing::Random;
using Bitmap = std::vector<uint8_t>;

inline constexpr size_t counts[] = {0, 1, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 200, 333};

template <class Word>
std::vector<Word> random_words(Random& random, size_t count, unsigned width = 64) {
  std::vector<Word> words(count);
  for (Word& word : words) word = static_cast<Word>(random.bits() & low_bits(width));
  return words;
}

template <class Test>
Bitmap bitmap_of(size_t count, Test test) {
  Bitmap bits(bytes_for_bits(count));
  for (size_t i = 0; i < count; ++i) set_bit(bits.data(), i, test(i));
  return bits;
}

/// The spare bits of the last byte are random too, since a kernel must not look at them.
inline Bitmap random_bitmap(Random& random, size_t count, unsigned percent) {
  return bitmap_of(bytes_for_bits(count) * 8, [&](size_t i) { return random.below(100) < (i < count ? percent : 50); });
}

template <class Word, class Pack, class Unpack>
void check_packing(Pack pack, Unpack unpack) {
  Random random(1);
  for (unsigned width = 0; width <= sizeof(Word) * 8; ++width) {
    for (size_t count : {0, 1, 7, 8, 17, 64, 203}) {
      INFO("width ", width, ", count ", count);
      const auto values = random_words<Word>(random, count, width);
      Bitmap expected = bitmap_of(count * width, [&](size_t bit) { return values[bit / width] >> (bit % width) & 1; });
      Fenced<uint8_t> packed(expected.size());
      pack(Fenced(values).data(), width, count, packed.data());
      CHECK(packed.holds(expected));
      for (size_t slack : {0, 100}) {
        expected.resize(expected.size() + slack, 0xff);
        Fenced<Word> unpacked(count);
        unpack(Fenced(expected).span(), width, count, unpacked.data());
        CHECK(unpacked.holds(values));
      }
    }
  }
}

template <class Word, class Gather>
void check_gather(Gather gather) {
  Random random(2);
  for (size_t entries : {1, 5, 8, 9, 16, 17, 32, 33, 1000}) {
    Fenced table(random_words<Word>(random, entries));
    for (size_t count : counts) {
      INFO(entries, " entries, count ", count);
      Fenced<uint32_t> indices(count);
      std::vector<Word> expected;
      for (uint32_t& index : indices.span()) expected.push_back(table.data()[index = random.below(entries)]);
      Fenced<Word> out(count);
      CHECK(gather(table.data(), entries, indices.data(), count, out.data()));
      CHECK(out.holds(expected));
      CHECK(gather(nullptr, 0, indices.data(), count, out.data()) == (count == 0));
      if (count == 0) continue;
      indices.data()[random.below(count)] = random.one_in(2) ? static_cast<uint32_t>(entries) : UINT32_MAX;
      CHECK(!gather(table.data(), entries, indices.data(), count, out.data()));
    }
  }
}

template <class Word, class Compress, class Expand>
void check_selection(Compress compress, Expand expand) {
  Random random(3);
  for (unsigned percent : {0, 3, 50, 90, 99, 100}) {
    for (size_t count : counts) {
      INFO(percent, "%, count ", count);
      Fenced bits(random_bitmap(random, count, percent));
      std::vector<Word> values = random_words<Word>(random, count);
      Fenced in_place(values);
      std::vector<Word> kept;
      for (size_t i = 0; i < count; ++i) {
        if (get_bit(bits.data(), i)) kept.push_back(values[i]);
        if (!get_bit(bits.data(), i)) values[i] = 0;
      }
      Fenced<Word> out(kept.size());
      CHECK(compress(in_place.data(), bits.data(), count, out.data()) == kept.size());
      CHECK(out.holds(kept));
      compress(in_place.data(), bits.data(), count, in_place.data());
      expand(in_place.data(), kept.size(), bits.data(), count);
      CHECK(in_place.holds(values));
    }
  }
}

template <class Word, class PrefixSum>
void check_prefix_sum(PrefixSum prefix_sum) {
  Random random(4);
  for (size_t count : counts) {
    std::vector<Word> expected = random_words<Word>(random, count);
    Fenced values(expected);
    const auto step = static_cast<Word>(random.bits());
    auto sum = static_cast<Word>(random.bits());
    const Word last = prefix_sum(values.data(), count, step, sum);
    for (Word& value : expected) value = sum += value + step;
    CHECK(values.holds(expected));
    CHECK(last == sum);
  }
}

template <class T, class MinMax, class InRange>
void check_integer_order(MinMax min_max, InRange in_range) {
  using Word = std::make_unsigned_t<T>;
  Random random(5);
  for (size_t count : counts) {
    const auto values = random_words<Word>(random, count);
    Fenced fenced(values);
    for (T flip : {T{0}, std::numeric_limits<T>::min()}) {
      auto expected = lakekit::detail::simd::no_bounds<T>();
      for (Word value : values) {
        expected.min = std::min<T>(expected.min, static_cast<T>(value) ^ flip);
        expected.max = std::max<T>(expected.max, static_cast<T>(value) ^ flip);
      }
      const auto found = min_max(reinterpret_cast<const T*>(fenced.data()), count, flip);
      CHECK((found.min == expected.min && found.max == expected.max && !found.has_nan));
    }
    const Word low = count ? values[random.below(count)] : 0;
    for (Word span : {Word{0}, count ? values[0] - low : 1, ~Word{0}}) {
      Fenced<uint8_t> bits(bytes_for_bits(count));
      in_range(fenced.data(), count, low, span, bits.data());
      CHECK(bits.holds(bitmap_of(count, [&](size_t i) { return values[i] - low <= span; })));
    }
  }
}

template <class T, class MinMax, class InRange>
void check_float_order(MinMax min_max, InRange in_range) {
  using Limits = std::numeric_limits<T>;
  const T odd[] = {Limits::quiet_NaN(),  -Limits::quiet_NaN(),  Limits::signaling_NaN(),
                   Limits::infinity(),   -Limits::infinity(),   -T{0},
                   Limits::denorm_min(), -Limits::denorm_min(), T{0}};
  const std::pair<T, T> ranges[] = {{-250, 0},
                                    {0, -T{0}},
                                    {Limits::denorm_min(), Limits::infinity()},
                                    {-Limits::infinity(), -3},
                                    {1, -1},
                                    {-1, Limits::quiet_NaN()}};
  Random random(6);
  for (unsigned odds : {1, 10, 200}) {
    for (size_t count : counts) {
      std::vector<T> values(count);
      auto expected = lakekit::detail::simd::no_bounds<T>();
      for (T& value : values) {
        value = random.one_in(odds) ? odd[random.below(std::size(odd))] : static_cast<T>(random.below(999)) - 500;
        expected.has_nan |= std::isnan(value);
        if (value < expected.min) expected.min = value;
        if (value > expected.max) expected.max = value;
      }
      Fenced fenced(values);
      const auto found = min_max(fenced.data(), count);
      CHECK((found.min == expected.min && found.max == expected.max && found.has_nan == expected.has_nan));
      for (const std::pair<T, T>& range : ranges) {
        const bool invert = random.one_in(2);
        const auto inside = [&](size_t i) { return values[i] >= range.first && values[i] <= range.second; };
        Fenced<uint8_t> bits(bytes_for_bits(count));
        in_range(fenced.data(), count, range.first, range.second, invert, bits.data());
        CHECK(bits.holds(bitmap_of(count, [&](size_t i) { return inside(i) != invert; })));
      }
    }
  }
}

inline void check_streams(const Kernels& kernels) {
  Random random(7);
  for (size_t width : {1, 2, 4, 5, 8, 16}) {
    for (size_t count : counts) {
      const size_t stride = count + 3;
      const auto values = random_words<uint8_t>(random, count * width);
      Bitmap expected(stride * width - 3);
      Fenced streams(expected);
      for (size_t i = 0; i < values.size(); ++i) expected[i % width * stride + i / width] = values[i];
      kernels.split_streams(Fenced(values).data(), stride, width, count, streams.data());
      CHECK(streams.holds(expected));
      Fenced<uint8_t> joined(values.size());
      kernels.join_streams(streams.data(), stride, width, count, joined.data());
      CHECK(joined.holds(values));
    }
  }
}

template <class Crc>
void check_crc(Crc crc32) {
  CHECK(crc32(0, reinterpret_cast<const uint8_t*>("123456789"), 9) == 0xcbf43926);
  Random random(8);
  Bitmap data;
  uint32_t expected = ~0u;
  while (data.size() < 5000) {
    if (data.size() < 700 || data.size() % 13 == 0) {
      Fenced fenced(data);
      const size_t cut = random.below(data.size() + 1);
      CHECK(crc32(0, fenced.data(), data.size()) == ~expected);
      CHECK(crc32(crc32(0, fenced.data(), cut), fenced.data() + cut, data.size() - cut) == ~expected);
    }
    expected ^= data.emplace_back(static_cast<uint8_t>(random.bits()));
    for (int bit = 0; bit < 8; ++bit) expected = (expected >> 1) ^ (expected & 1 ? 0xedb88320 : 0);
  }
}

inline void check_text(const Kernels& kernels) {
  Random random(9);
  for (size_t count : counts) {
    for (uint8_t below : {0, 0x20, 0x90}) {
      const auto text = random_words<uint8_t>(random, count);
      const uint8_t some = count ? text[count / 2] : 0;
      Fenced<uint8_t> bits(bytes_for_bits(count));
      kernels.classify(Fenced(text).data(), count, {{',', some, 0, 0xff}, below}, bits.data());
      CHECK(bits.holds(bitmap_of(count, [&](size_t i) {
        return text[i] == ',' || text[i] == some || text[i] == 0 || text[i] == 0xff || text[i] < below;
      })));
    }
    Fenced ascii(random_words<uint8_t>(random, count, 7));
    CHECK(kernels.ascii_prefix(ascii.data(), count) == count);
    for (size_t i = count; i-- > 0;) {
      ascii.data()[i] ^= 0x80;
      CHECK(kernels.ascii_prefix(ascii.data(), count) == i);
      ascii.data()[i] ^= 0x80;
    }
  }
}

inline void check_all(const Kernels& kernels) {
  INFO("kernels: ", std::string(kernels.name));
  check_packing<uint32_t>(kernels.pack32, kernels.unpack32);
  check_packing<uint64_t>(kernels.pack64, kernels.unpack64);
  check_gather<uint32_t>(kernels.gather32);
  check_gather<uint64_t>(kernels.gather64);
  check_selection<uint32_t>(kernels.compress32, kernels.expand32);
  check_selection<uint64_t>(kernels.compress64, kernels.expand64);
  check_prefix_sum<uint32_t>(kernels.prefix_sum32);
  check_prefix_sum<uint64_t>(kernels.prefix_sum64);
  check_integer_order<int32_t>(kernels.min_max32, kernels.in_range32);
  check_integer_order<int64_t>(kernels.min_max64, kernels.in_range64);
  check_float_order<float>(kernels.min_max_float, kernels.in_range_float);
  check_float_order<double>(kernels.min_max_double, kernels.in_range_double);
  check_streams(kernels);
  check_crc(kernels.crc32);
  check_text(kernels);
}

}  // namespace kernel_checks
