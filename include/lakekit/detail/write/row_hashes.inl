// Finding equal rows among more than memory holds.
#pragma once

#include <algorithm>
#include <tuple>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/core/resources.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/write/row_hashes.hpp"

namespace lakekit::detail::writing {

inline void append_length(std::string& out, size_t length) {
  const auto number = static_cast<uint32_t>(length);
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

/// Appends bytes that are equal exactly for identical values of one type.
inline void append_identity(std::string& out, const Column& column, size_t row) {
  const bool is_null = column.type.layout() == Layout::none || column.is_null(row);
  out += static_cast<char>(is_null);
  if (is_null) return;
  switch (column.type.layout()) {
    case Layout::bits:
      out += static_cast<char>(get_bit(column.values.data(), row));
      break;
    case Layout::bytes:
      append_length(out, column.bytes_at(row).size());
      out += column.bytes_at(row);
      break;
    case Layout::structure:
      for (const Column& child : column.children) append_identity(out, child, row);
      break;
    case Layout::list: {
      const int32_t* bounds = column.offsets.as<int32_t>() + row;
      append_length(out, static_cast<size_t>(bounds[1] - bounds[0]));
      for (int32_t item = bounds[0]; item < bounds[1]; ++item) {
        append_identity(out, column.children[0], static_cast<size_t>(item));
      }
      break;
    }
    default:
      out.append(column.values.as<char>() + row * column.type.width(), column.type.width());
  }
}

LAKEKIT_INLINE RowHashes::RowHashes(Storage& storage, std::string spill_folder)
    : storage_(storage), spill_folder_(std::move(spill_folder)), memory_(memory_share(size_t{64} << 20, 8)) {}

LAKEKIT_INLINE Status RowHashes::add(const Batch& rows, size_t width) {
  if (!entries_.empty() && entries_.size() + rows.rows * sizeof(Entry) > memory_) LAKEKIT_CHECK(spill());
  const size_t held = entries_.size() / sizeof(Entry);
  LAKEKIT_CHECK(entries_.resize(uint64_t{held + rows.rows} * sizeof(Entry)));
  std::string identity;
  for (size_t row = 0; row < rows.rows; ++row) {
    identity.clear();
    for (size_t column = 0; column < width; ++column) {
      append_identity(identity, rows.columns[column], row);
    }
    entries_.as<Entry>()[held + row] = {xxh3(as_bytes(identity)), xxh64(as_bytes(identity)), rows_++};
  }
  return {};
}

LAKEKIT_INLINE std::span<RowHashes::Entry> RowHashes::sorted_entries() {
  const std::span<Entry> entries(entries_.as<Entry>(), entries_.size() / sizeof(Entry));
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
    return a.high != b.high ? a.high < b.high : std::tie(a.low, a.row) < std::tie(b.low, b.row);
  });
  return entries;
}

LAKEKIT_INLINE Status RowHashes::spill() {
  if (!spill_) {
    LAKEKIT_TRY(spill_, storage_.create_spill(spill_folder_));
  }
  Run& run = runs_.emplace_back();
  run[0] = spill_->size();
  for (const Entry& entry : sorted_entries()) run[(entry.high >> 56) + 1] += sizeof(Entry);
  for (size_t bucket = 0; bucket < buckets; ++bucket) run[bucket + 1] += run[bucket];
  LAKEKIT_CHECK(spill_->append(entries_.bytes()));
  entries_.truncate(0);
  return {};
}

LAKEKIT_INLINE Status RowHashes::load_bucket(size_t bucket) {
  entries_.truncate(0);
  for (const Run& run : runs_) {
    const size_t held = entries_.size();
    LAKEKIT_CHECK(entries_.resize(held + (run[bucket + 1] - run[bucket])));
    LAKEKIT_CHECK(spill_->read_into(run[bucket], {entries_.data() + held, entries_.size() - held}));
  }
  return {};
}

LAKEKIT_INLINE void RowHashes::visit_held(const GroupVisitor& visit) {
  const std::span<const Entry> entries = sorted_entries();
  for (size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
    while (end < entries.size() && entries[end].high == entries[begin].high && entries[end].low == entries[begin].low) {
      ++end;
    }
    if (end - begin > 1) visit(entries.subspan(begin, end - begin));
  }
}

LAKEKIT_INLINE Status RowHashes::for_each_group(const GroupVisitor& visit) {
  if (!spill_) {
    visit_held(visit);
    return {};
  }
  LAKEKIT_CHECK(spill());
  for (size_t bucket = 0; bucket < buckets; ++bucket) {
    LAKEKIT_CHECK(load_bucket(bucket));
    visit_held(visit);
  }
  return {};
}

}  // namespace lakekit::detail::writing
