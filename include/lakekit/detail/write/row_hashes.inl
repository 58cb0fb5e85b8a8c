// Finding equal rows among more than memory holds.
#pragma once

#include <algorithm>
#include <tuple>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/write/row_hashes.hpp"

namespace lakekit::detail::writing {

LAKEKIT_INLINE Status RowHashes::add(const Batch& rows, size_t width) {
  Column entries{.type = Type::fixed_binary(sizeof(Entry)), .length = rows.rows};
  LAKEKIT_CHECK(entries.values.reset(uint64_t{rows.rows} * sizeof(Entry)));
  std::vector<uint32_t> buckets;
  while (buckets.size() < rows.rows) {
    LAKEKIT_TRY(const auto spellings, speller_.spell(std::span(rows.columns).first(width), buckets.size()));
    for (const std::string_view spelling : spellings) {
      const Entry entry = {xxh3(as_bytes(spelling)), xxh64(as_bytes(spelling)), rows_++};
      entries.values.as<Entry>()[buckets.size()] = entry;
      buckets.push_back(static_cast<uint32_t>(entry.high >> 56));
    }
  }
  return entries_.add({{Field{.type = entries.type}}, {entries}, rows.rows}, buckets);
}

LAKEKIT_INLINE Status RowHashes::for_each_group(const GroupVisitor& visit) {
  Buffer held;
  for (uint32_t bucket = 0; bucket <= UINT8_MAX; ++bucket) {
    held.truncate(0);
    LAKEKIT_CHECK(
        entries_.read(bucket, [&](const Batch& more) { return held.append(more.columns[0].values.bytes()); }));
    const std::span<Entry> entries(held.as<Entry>(), held.size() / sizeof(Entry));
    std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
      return a.high != b.high ? a.high < b.high : std::tie(a.low, a.row) < std::tie(b.low, b.row);
    });
    for (auto first = entries.begin(), end = first; first != entries.end(); first = end) {
      while (end != entries.end() && end->high == first->high && end->low == first->low) ++end;
      if (end - first > 1) visit({first, end});
    }
  }
  return {};
}

}  // namespace lakekit::detail::writing
