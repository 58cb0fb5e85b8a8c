// Columns: which rows are null, then the values of the others.
#pragma once

#include <algorithm>
#include <numeric>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/snapshot/codes/columns.hpp"
#include "lakekit/detail/snapshot/codes/documents.hpp"

namespace lakekit::detail::index {

/// The most map entries in one stored column.
inline constexpr size_t most_entries = size_t{1} << 20;

LAKEKIT_INLINE std::vector<uint32_t> all_rows(size_t count) {
  std::vector<uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0u);
  return rows;
}

/// For each entry of lists of these lengths, its place when all first entries come first, then all second ones, and so
/// on. That puts the values of one map key side by side.
inline std::vector<uint32_t> places_by_position(std::span<const int64_t> lengths) {
  std::vector<uint32_t> next_place(static_cast<size_t>(*std::max_element(lengths.begin(), lengths.end())) + 1);
  for (const int64_t length : lengths) {
    for (size_t position = 1; position <= static_cast<size_t>(length); ++position) ++next_place[position];
  }
  std::partial_sum(next_place.begin(), next_place.end(), next_place.begin());
  std::vector<uint32_t> places;
  for (const int64_t length : lengths) {
    for (size_t position = 0; position < static_cast<size_t>(length); ++position)
      places.push_back(next_place[position]++);
  }
  return places;
}

inline int64_t integer_at(const Column& column, size_t row) {
  switch (column.type.layout()) {
    case Layout::bits:
      return get_bit(column.values.data(), row);
    case Layout::int32:
      return column.values.as<int32_t>()[row];
    case Layout::list:
      return column.offsets.as<int32_t>()[row + 1] - column.offsets.as<int32_t>()[row];
    default:
      return column.values.as<int64_t>()[row];
  }
}

/// `column` has no nulls, and some rows.
inline Status append_values(std::string& out, const Column& column, bool as_documents, Compressor& compressor) {
  if (column.type.layout() == Layout::structure) {
    for (const Column& child : column.children) LAKEKIT_CHECK(append_column(out, child, false, compressor));
    return {};
  }
  if (column.type.layout() == Layout::bytes) {
    std::vector<std::string_view> texts(column.length);
    for (size_t row = 0; row < column.length; ++row) texts[row] = column.bytes_at(row);
    return as_documents ? append_documents(out, texts, compressor) : append_texts(out, texts, compressor);
  }
  std::vector<int64_t> integers(column.length);
  for (size_t row = 0; row < column.length; ++row) integers[row] = integer_at(column, row);
  LAKEKIT_CHECK(append_integers(out, integers));
  if (column.type.layout() != Layout::list) return {};
  const std::vector<uint32_t> places = places_by_position(integers);
  if (places.size() > most_entries) return fail(Errc::unsupported, "the log holds maps too large to index");
  std::vector<uint32_t> order(places.size());
  for (uint32_t entry = 0; entry < places.size(); ++entry)
    order[places[entry]] = column.offsets.as<uint32_t>()[0] + entry;
  LAKEKIT_TRY(const Column entries, take(column.children[0], order));
  return append_column(out, entries, false, compressor);
}

LAKEKIT_INLINE Status append_column(std::string& out, const Column& column, bool as_documents, Compressor& compressor) {
  std::string field;
  append_varint(field, column.null_count);
  if (column.null_count != column.length) {
    Column values = column;
    if (column.null_count != 0) {
      std::vector<int64_t> nulls(column.length);
      for (size_t row = 0; row < column.length; ++row) nulls[row] = column.is_null(row);
      LAKEKIT_CHECK(append_integers(field, nulls));
      LAKEKIT_TRY(values, filter(column, column.validity.data()));
    }
    LAKEKIT_CHECK(append_values(field, values, as_documents, compressor));
  }
  append_field(out, field);
  return {};
}

inline Result<Column> read_struct(const Type& type, Input in, const ColumnQuery& query) {
  Column column{.type = type, .length = query.rows.size()};
  for (const Field& field : type.fields()) {
    LAKEKIT_TRY(Column child, read_column(field.type, {in.field().rest(), query.length, query.rows}));
    column.children.push_back(std::move(child));
  }
  return column;
}

inline Result<Column> read_list(const Type& type, Input in, const ColumnQuery& query) {
  IntegerReader stored_lengths(in);
  std::vector<int64_t> lengths(query.length);
  Column lists{.type = type, .length = query.length};
  LAKEKIT_CHECK(lists.offsets.reset((uint64_t{query.length} + 1) * sizeof(int32_t)));
  size_t total = 0;
  lists.offsets.as<int32_t>()[0] = 0;
  for (size_t row = 0; row < query.length; ++row) {
    lengths[row] = stored_lengths.next();
    if (static_cast<uint64_t>(lengths[row]) > most_entries - total) return damage();
    total += static_cast<size_t>(lengths[row]);
    lists.offsets.as<int32_t>()[row + 1] = static_cast<int32_t>(total);
  }
  Reservation held;
  LAKEKIT_CHECK(held.grow(total * 3 * sizeof(uint32_t)));
  LAKEKIT_TRY(const Column stored, read_column(type.fields()[0].type, {in.field().rest(), total, all_rows(total)}));
  LAKEKIT_TRY(Column entries, take(stored, places_by_position(lengths)));
  lists.children.push_back(std::move(entries));
  if (query.rows.size() == query.length) return lists;
  return take(lists, query.rows);
}

/// Calls `read` for each wanted row, with `reader` at that row.
template <class Reader, class Read>
void for_each_row(std::span<const uint32_t> rows, Reader& reader, Read&& read) {
  size_t position = 0;
  for (const uint32_t row : rows) {
    if (row != position) reader.skip(row - position);
    position = row + 1;
    if (!read()) return;
  }
}

template <class Reader>
Result<Column> spell_rows(const Type& type, Reader& reader, std::span<const uint32_t> rows) {
  ColumnBuilder builder(type);
  Speller speller;
  for_each_row(rows, reader, [&] {
    const size_t before = builder.size();
    reader.next(speller);
    builder.append_bytes(speller.finish());
    return speller.status && builder.size() != before;
  });
  LAKEKIT_CHECK(std::move(speller.status));
  return builder.finish();
}

inline Result<Column> read_strings(const Type& type, Input in, const ColumnQuery& query) {
  Decompressor decompressor;
  if (!query.as_documents) {
    TextReader texts;
    LAKEKIT_CHECK(texts.open(in.field(), decompressor));
    return spell_rows(type, texts, query.rows);
  }
  DocumentReader documents;
  LAKEKIT_CHECK(documents.open(in.field(), query.names, decompressor));
  if (query.parts) *query.parts = documents.parts();
  return spell_rows(type, documents, query.rows);
}

inline Result<Column> read_values(const Type& type, Input in, const ColumnQuery& query) {
  const Layout layout = type.layout();
  if (layout == Layout::structure) return read_struct(type, in, query);
  if (layout == Layout::list) return read_list(type, in, query);
  if (layout == Layout::bytes) return read_strings(type, in, query);
  ColumnBuilder builder(type);
  IntegerReader integers(in);
  for_each_row(query.rows, integers, [&] {
    const int64_t integer = integers.next();
    if (layout == Layout::bits) builder.append_bool(integer != 0);
    if (layout == Layout::int32) builder.append_number(static_cast<int32_t>(integer));
    if (layout == Layout::int64) builder.append_number(integer);
    return true;
  });
  return builder.finish();
}

inline Result<Column> read_with_nulls(const Type& type, Input in, size_t null_count, ColumnQuery query) {
  IntegerReader nulls(in);
  std::vector<uint32_t> value_rows;
  std::vector<uint32_t> result_rows;  // where each of those goes
  uint32_t values_seen = 0;
  for (uint32_t row = 0, wanted = 0; wanted < query.rows.size(); ++row) {
    const bool is_null = nulls.next() != 0;
    if (row == query.rows[wanted] && !is_null) {
      value_rows.push_back(values_seen);
      result_rows.push_back(wanted);
    }
    wanted += row == query.rows[wanted];
    values_seen += !is_null;
  }
  const size_t result_length = query.rows.size();
  query.length -= null_count;
  query.rows = value_rows;
  if (values_seen > query.length) return damage();
  LAKEKIT_TRY(const Column values, read_values(type, in, query));
  ColumnBuilder builder(type);
  for (size_t i = 0; i < result_rows.size(); ++i) {
    builder.append_nulls(result_rows[i] - (i == 0 ? 0 : result_rows[i - 1] + 1));
    builder.append_rows(values, i, 1);
  }
  builder.append_nulls(result_length - (result_rows.empty() ? 0 : result_rows.back() + 1));
  return builder.finish();
}

LAKEKIT_INLINE Result<Column> read_column(const Type& type, const ColumnQuery& query) {
  Status status;
  Input in(query.stored, status);
  const size_t null_count = in.number_up_to(query.length);
  LAKEKIT_CHECK(in.status());
  if (null_count == query.length) {
    ColumnBuilder builder(type);
    builder.append_nulls(query.rows.size());
    return builder.finish();
  }
  Result<Column> column = null_count == 0 ? read_values(type, in, query) : read_with_nulls(type, in, null_count, query);
  LAKEKIT_CHECK(in.status());
  return column;
}

}  // namespace lakekit::detail::index
