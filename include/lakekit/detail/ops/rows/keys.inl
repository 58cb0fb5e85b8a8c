// Hashing record keys.
#pragma once

#include <algorithm>
#include <bit>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/data/numbers.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/files/row_rules.hpp"
#include "lakekit/detail/ops/rows/keys.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"

namespace lakekit::detail::rows {

inline Result<size_t> flat_column(const Schema& schema, const std::string& name, const char* property) {
  const auto index = schema.find(name);
  if (index && !schema[*index].type.is_nested()) return *index;
  return fail(Errc::invalid_argument, "the property ", property, " names ", quote(name),
              ", which is no flat column of the table; set it with alter");
}

LAKEKIT_INLINE Result<Identity> Identity::of(const delta::Definition& table) {
  Identity identity;
  for (const std::string& name : table.settings.key) {
    LAKEKIT_TRY(identity.key.emplace_back(), flat_column(table.schema, name, delta::property::key));
  }
  if (!table.settings.ordering.empty()) {
    LAKEKIT_TRY(identity.ordering, flat_column(table.schema, table.settings.ordering, delta::property::ordering));
  }
  return identity;
}

LAKEKIT_INLINE std::vector<size_t> Identity::columns() const {
  std::vector<size_t> all = key;
  if (ordering) all.push_back(*ordering);
  return all;
}

LAKEKIT_INLINE Status Identity::check_present(const delta::Definition& table, const Batch& rows,
                                              const BatchSource* source) const {
  for (const size_t index : columns()) {
    const Column& column = rows.columns[index];
    const bool empty_is_null = column.type.layout() == Layout::bytes && table.is_partition_field(index);
    for (size_t row = 0; (column.null_count != 0 || empty_is_null) && row < rows.rows; ++row) {
      if (!column.is_null(row) && !(empty_is_null && column.bytes_at(row).empty())) continue;
      return delta::row_error(
          source, row,
          concat("the ", index == ordering ? "ordering" : "key", " column ", quote(rows.schema[index].name), " is ",
                 column.is_null(row) ? "null" : "empty, which a partition stores as null"));
    }
  }
  return {};
}

LAKEKIT_INLINE std::string KeyPlaces::place_of(size_t row) const {
  std::vector<std::string> parts;
  for (const size_t column : key_) {
    const Value value = rows_.columns[column].value_at(row);
    parts.push_back(concat(rows_.schema[column].name, " = ", value.is_null() ? "NULL" : quote(to_text(value))));
  }
  return parts.empty() ? "" : "the key " + join(parts, ", ");
}

LAKEKIT_INLINE std::vector<Expr> columns_at(const Schema& schema, std::span<const size_t> positions) {
  std::vector<Expr> columns;
  for (const size_t position : positions) columns.push_back(col(schema[position].name));
  return columns;
}

LAKEKIT_INLINE Batch columns_from(const Batch& batch, size_t first, const Schema& schema) {
  const auto columns = std::span(batch.columns).subspan(first, schema.size());
  return {schema, {columns.begin(), columns.end()}, batch.rows};
}

LAKEKIT_INLINE Batch unnamed_batch(std::vector<Column> columns) {
  std::vector<Field> fields;
  for (const Column& column : columns) fields.push_back({.type = column.type});
  const size_t rows = columns[0].length;
  return {std::move(fields), std::move(columns), rows};
}

LAKEKIT_INLINE int compare_keys(const Batch& a, size_t a_row, const Batch& b, size_t b_row, size_t width) {
  for (size_t column = 0; column < width; ++column) {
    if (const int order = compare_rows(a.columns[column], a_row, b.columns[column], b_row)) return order;
  }
  return 0;
}

inline uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15;
  hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
  return hash ^ hash >> 32;
}

inline uint64_t word_of(const Column& column, size_t row) {
  if (column.is_null(row)) return 0;
  if (column.type.is_float()) {
    const double number = real_at(column, row);
    return number == 0 || is_not_a_number(number) ? 0 : load<uint64_t>(&number);
  }
  const Layout layout = column.type.layout();
  if (layout == Layout::bytes || layout == Layout::fixed) return xxh3(as_bytes(column.bytes_at(row)));
  return integer_at(column, row).low;
}

LAKEKIT_INLINE Status hash_keys(const Batch& rows, size_t width, std::vector<uint64_t>& hashes) {
  hashes.assign(rows.rows, 0);
  uint64_t* const out = hashes.data();
  const size_t count = rows.rows;
  for (const Column& column : std::span(rows.columns).first(width)) {
    if (fits_int64(column.type.layout()) && column.null_count == 0) {
      LAKEKIT_TRY(const Buffer numbers, as_int64(column));
      const uint64_t* const words = numbers.as<uint64_t>();
      for (size_t row = 0; row < count; ++row) out[row] = mix(out[row], words[row]);
    } else {
      for (size_t row = 0; row < count; ++row) out[row] = mix(out[row], word_of(column, row));
    }
  }
  return {};
}

LAKEKIT_INLINE std::vector<uint32_t> buckets_of(std::span<const uint64_t> hashes, uint32_t count) {
  std::vector<uint32_t> buckets(hashes.size());
  // The top 20 bits, scaled: `KeyFilter` uses the low ones.
  for (size_t row = 0; row < hashes.size(); ++row)
    buckets[row] = static_cast<uint32_t>((hashes[row] >> 44) * count >> 20);
  return buckets;
}

LAKEKIT_INLINE Result<KeyFilter> KeyFilter::make(uint64_t keys) {
  const uint64_t most = std::bit_floor(std::max<size_t>(memory_share(64 << 20, 16), 8));
  KeyFilter filter;
  LAKEKIT_CHECK(filter.words_.reset(std::min(std::bit_ceil(4 * keys + 8), most)));
  std::fill_n(filter.words_.data(), filter.words_.size(), uint8_t{0});
  filter.mask_ = filter.words_.size() / 8 - 1;
  return filter;
}

LAKEKIT_INLINE std::vector<uint32_t> KeyFilter::sift(std::vector<uint64_t>& hashes) const {
  const uint64_t* const words = words_.as<uint64_t>();
  std::vector<uint32_t> passed;
  for (size_t row = 0, count = hashes.size(); row < count; ++row) {
    const uint64_t hash = hashes[row];
    if ((~words[word_of(hash)] & bits_of(hash)) != 0) continue;
    hashes[passed.size()] = hash;
    passed.push_back(static_cast<uint32_t>(row));
  }
  hashes.resize(passed.size());
  return passed;
}

}  // namespace lakekit::detail::rows
