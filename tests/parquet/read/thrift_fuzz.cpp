// Reads any bytes as each of Parquet's Thrift structures. What decodes must survive being encoded and decoded again.

#include <cstdlib>

#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/parquet/format/bloom.hpp"
#include "lakekit/detail/parquet/read/file/tree.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace lakekit;
  using namespace lakekit::detail;
  const BudgetScope scope(memory_limit(64 << 20));
  const Bytes bytes(data, size);
  Reservation memory;
  if (const auto footer = pq::decode_footer(bytes, memory))
    static_cast<void>(pq_read::build_tree(footer->schema, memory));
  if (const auto index = pq::decode_column_index(bytes, memory)) {
    std::string again;
    pq::encode_column_index(*index, again);
    const auto copy = pq::decode_column_index(as_bytes(again), memory);
    if (!copy || copy->max_values != index->max_values || copy->null_counts != index->null_counts) std::abort();
  }
  static_cast<void>(pq::decode_offset_index(bytes, memory));
  static_cast<void>(pq::decode_bloom_header(bytes));
  pq::PageHeader header;
  if (const auto length = pq::decode_page_header(bytes, header); length && *length > size) std::abort();
  return 0;
}
