// The least and greatest value of a page, a chunk or a file, as PLAIN bytes.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/core/half.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/parquet/write/bounds.hpp"

namespace lakekit::detail::pq_write {

inline constexpr size_t max_bound_size = 64;

LAKEKIT_INLINE Status Bounds::set(std::string_view least, std::string_view greatest) {
  known = true;
  LAKEKIT_CHECK(min.append(as_bytes(least)));
  if (least != greatest) return max.append(as_bytes(greatest));
  max = min;
  return {};
}

LAKEKIT_INLINE void Bounds::merge(const Bounds& other, Order order) {
  null_count += other.null_count;
  nan_count += other.nan_count;
  if (!other.known) return;
  if (!known || compare_plain(order, other.min.text(), min.text()) < 0) min = other.min;
  if (!known || compare_plain(order, other.max.text(), max.text()) > 0) max = other.max;
  known = true;
}

LAKEKIT_INLINE double real_bound(std::string_view plain) {
  if (plain.size() == 8) return load<double>(plain.data());
  if (plain.size() == 4) return load<float>(plain.data());
  return half_to_float(load<uint16_t>(plain.data()));
}

LAKEKIT_INLINE int compare_plain(Order order, std::string_view a, std::string_view b) {
  const auto sign = [](auto x, auto y) { return (x > y) - (x < y); };
  switch (order) {
    case Order::signed_integer:
      if (a.size() == 4) return sign(load<int32_t>(a.data()), load<int32_t>(b.data()));
      return sign(load<int64_t>(a.data()), load<int64_t>(b.data()));
    case Order::unsigned_integer:
      if (a.size() == 4) return sign(load<uint32_t>(a.data()), load<uint32_t>(b.data()));
      return sign(load<uint64_t>(a.data()), load<uint64_t>(b.data()));
    case Order::real:
      return sign(real_bound(a), real_bound(b));
    case Order::signed_bytes:
      if (a[0] != b[0]) return sign(static_cast<int8_t>(a[0]), static_cast<int8_t>(b[0]));
      return a.compare(b);
    default:
      return a.compare(b);
  }
}

/// The start of `bound`, which is longer than `max_bound_size`.
inline std::string_view cut_bound(std::string_view bound, bool text) {
  size_t size = max_bound_size;
  while (text && size > 0 && (static_cast<uint8_t>(bound[size]) & 0xc0) == 0x80) --size;
  return bound.substr(0, size);
}

/// A short value above all that start with `prefix`, if there is one.
inline std::optional<std::string> successor(std::string_view prefix, bool text) {
  for (size_t end = prefix.size(); end-- > 0;) {
    char32_t last = static_cast<uint8_t>(prefix[end]);
    if (text ? decode_utf8(prefix.substr(end), last) == 0 || last == 0x10ffff : last == 0xff) continue;
    std::string raised(prefix.substr(0, end));
    if (text) {
      append_utf8(raised, last == 0xd7ff ? 0xe000 : last + 1);
    } else {
      raised += static_cast<char>(last + 1);
    }
    return raised;
  }
  return std::nullopt;
}

inline void shorten(pq::Statistics& statistics, bool text) {
  if (statistics.min->size() > max_bound_size) {
    statistics.min->resize(cut_bound(*statistics.min, text).size());
    statistics.min_exact = false;
  }
  if (statistics.max->size() > max_bound_size) {
    statistics.max = successor(cut_bound(*statistics.max, text), text);
    statistics.max_exact = false;
    if (!statistics.max) statistics.min.reset();
  }
}

LAKEKIT_INLINE pq::Statistics to_statistics(const Bounds& bounds, Order order, pq::Physical physical, bool text) {
  pq::Statistics statistics;
  statistics.null_count = static_cast<int64_t>(bounds.null_count);
  if (order == Order::real) statistics.nan_count = static_cast<int64_t>(bounds.nan_count);
  // Readers that predate `nan_count` would take the bounds as proof that there is no NaN.
  if (!bounds.known || bounds.nan_count > 0) return statistics;
  if (physical == pq::Physical::fixed && bounds.min.size() > max_bound_size) return statistics;
  statistics.min = bounds.min.text().substr(0, max_bound_size + 1);
  statistics.max = bounds.max.text().substr(0, max_bound_size + 1);
  if (order == Order::real) {
    if (real_bound(*statistics.min) == 0) statistics.min->back() = '\x80';
    if (real_bound(*statistics.max) == 0) statistics.max->back() = '\0';
  }
  if (physical == pq::Physical::byte_array) shorten(statistics, text);
  return statistics;
}

}  // namespace lakekit::detail::pq_write
