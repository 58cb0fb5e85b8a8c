// The least and greatest value of a page, a chunk or a file, as PLAIN bytes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "lakekit/detail/parquet/format/metadata.hpp"

namespace lakekit::detail::pq_write {

/// How PLAIN values compare. The size of a number tells its width.
enum class Order : uint8_t { none, signed_integer, unsigned_integer, real, unsigned_bytes, signed_bytes };

struct Bounds {
  bool known = false;  ///< False without a value that is not NaN.
  Buffer min = {};     ///< Shared from page to chunk to file, since a value may be huge.
  Buffer max = {};
  uint64_t null_count = 0;
  uint64_t nan_count = 0;

  /// Once, for a page.
  Status set(std::string_view least, std::string_view greatest);
  void merge(const Bounds& other, Order order);
};

/// Negative, zero or positive. Neither is NaN.
int compare_plain(Order order, std::string_view a, std::string_view b);

/// A PLAIN float16, float or double.
double real_bound(std::string_view plain);

/// What goes into a footer or a page index. Long byte arrays are cut short, `text` between characters.
pq::Statistics to_statistics(const Bounds& bounds, Order order, pq::Physical physical, bool text);

}  // namespace lakekit::detail::pq_write
