// Columns of booleans, integers, strings, structs and maps, from which any rows can be decoded.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lakekit/api/data/column.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/snapshot/codes/describe.hpp"
#include "lakekit/detail/snapshot/codes/wire.hpp"

namespace lakekit::detail::index {

/// Appends one field. `as_documents` is for a string column that holds JSON.
Status append_column(std::string& out, const Column& column, bool as_documents, Compressor& compressor);

/// A stored column, and what is wanted of it.
struct ColumnQuery {
  Bytes stored = {};  ///< The content of its field.
  size_t length = 0;
  std::span<const uint32_t> rows = {};  ///< Ascending.
  bool as_documents = false;
  std::span<const std::string> names = {};          ///< As `DocumentReader::open` takes them.
  std::vector<Description::Part>* parts = nullptr;  ///< Gets the sizes of the documents' sequences.
};

Result<Column> read_column(const Type& type, const ColumnQuery& query);

/// A row of an int64 column; null also past its end.
inline std::optional<int64_t> number_at(const Column& column, size_t row) {
  if (row >= column.length || column.is_null(row)) return std::nullopt;
  return column.values.as<int64_t>()[row];
}

/// 0 to `count - 1`.
std::vector<uint32_t> all_rows(size_t count);

}  // namespace lakekit::detail::index
