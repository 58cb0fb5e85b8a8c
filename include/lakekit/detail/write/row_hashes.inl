// Finding equal rows among more than memory holds.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/write/row_hashes.hpp"

namespace lakekit::detail::writing {

LAKEKIT_INLINE Status RowHashes::add(const Batch& rows, size_t width) {
  Column hashes{.type = Type::fixed_binary(2 * sizeof(uint64_t)), .length = rows.rows};
  Column numbers{.type = TypeId::int64, .length = rows.rows};
  LAKEKIT_CHECK(hashes.values.reset(uint64_t{rows.rows} * 2 * sizeof(uint64_t)));
  LAKEKIT_CHECK(numbers.values.reset(uint64_t{rows.rows} * sizeof(uint64_t)));
  std::vector<uint32_t> buckets;
  while (buckets.size() < rows.rows) {
    LAKEKIT_TRY(const auto spellings, speller_.spell(std::span(rows.columns).first(width), buckets.size()));
    for (const std::string_view spelling : spellings) {
      uint64_t* const hash = hashes.values.as<uint64_t>() + 2 * buckets.size();
      hash[0] = xxh3(as_bytes(spelling));
      hash[1] = xxh64(as_bytes(spelling));
      numbers.values.as<uint64_t>()[buckets.size()] = rows_++;
      buckets.push_back(static_cast<uint32_t>(hash[0] >> 56));
    }
  }
  return entries_.add({{Field{.type = hashes.type}, Field{.type = numbers.type}}, {hashes, numbers}, rows.rows},
                      buckets);
}

LAKEKIT_INLINE Status RowHashes::for_each_repeat(uint64_t split, const std::function<void(const Repeat&)>& visit) {
  for (uint32_t bucket = 0; bucket <= UINT8_MAX; ++bucket) {
    DistinctRows distinct;
    PlainArray<Repeat> groups;
    const auto pass = [&](const std::function<void(Repeat&, uint64_t)>& step) {
      return entries_.read(bucket, [&](const Batch& entries) -> Status {
        LAKEKIT_TRY(const auto ids, distinct.number(std::span(entries.columns).first(1)));
        LAKEKIT_CHECK(groups.grow_to(distinct.size()));
        for (size_t at = 0; at < ids.size(); ++at) step(groups[ids[at]], entries.columns[1].values.as<uint64_t>()[at]);
        return {};
      });
    };
    LAKEKIT_CHECK(pass([split](Repeat& group, uint64_t row) { ++(row < split ? group.early : group.late); }));
    if (distinct.size() == entries_.rows_in(bucket)) continue;
    LAKEKIT_CHECK(pass([&](Repeat& group, uint64_t row) {
      group.row = row;
      if (group.rank == 0) group.first_row = row;
      if (group.early + group.late > 1) visit(group);
      ++group.rank;
    }));
  }
  return {};
}

}  // namespace lakekit::detail::writing
