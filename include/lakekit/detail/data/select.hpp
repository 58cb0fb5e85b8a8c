// Picking, repeating and comparing rows. Dictionaries stay encoded unless a function says otherwise.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "lakekit/api/data/batch.hpp"

namespace lakekit::detail {

/// The given rows, in that order; they may repeat.
Result<Column> take(const Column& column, std::span<const uint32_t> rows);
Result<Batch> take(const Batch& batch, std::span<const uint32_t> rows);

/// The rows whose bit is set in `keep`.
Result<Column> filter(const Column& column, const uint8_t* keep);
Result<Batch> filter(const Batch& batch, const uint8_t* keep);

/// `count` rows from `start`, sharing all but bitmaps.
Result<Column> slice(const Column& column, size_t start, size_t count);
Result<Batch> slice(const Batch& batch, size_t start, size_t count);

/// Part of a bitmap, copied unless it starts on a byte.
Result<Buffer> slice_bits(const Buffer& bits, size_t start, size_t count);

/// `value`, `count` times. A string or binary becomes a dictionary of one entry.
Result<Column> repeat(const Value& value, size_t count);

/// The same values with no dictionary at any depth.
Result<Column> without_dictionaries(const Column& column);

/// A field of a struct column, null also where the struct is.
Result<Column> field_of(const Column& structure, size_t index);

/// The columns at `indices`, sharing buffers.
Batch project(const Batch& batch, std::span<const size_t> indices);

using TakeBatch = std::function<Status(const Batch&)>;

/// Gives the memory back to the builder that made the columns, and keeps their shape.
void drop_buffers(std::vector<Column>& columns);

/// The rest of a stream as one batch, without dictionaries.
Result<Batch> read_all(BatchSource& source);

/// About how much memory the rows take.
size_t byte_size(const Column& column);
size_t byte_size(const Batch& batch);

/// The order of `compare`, for rows of two columns of one type.
int compare_rows(const Column& a, size_t a_row, const Column& b, size_t b_row);

/// Checks sizes, offsets, indices and null counts against the type; for columns that a caller made.
Status validate(const Column& column);
Status validate(const Batch& batch);

/// Rows that are next to each other in a list, and belong together.
struct RowRange {
  uint32_t id = 0;
  uint32_t start = 0;
  uint32_t count = 0;
};

/// Fills `rows` with the positions in `ids`, ordered by id and then by position, and returns the range of each id.
/// `counts` is working memory, which the caller only keeps.
Result<std::vector<RowRange>> group_rows(std::span<const uint32_t> ids, Buffer& rows, std::vector<uint32_t>& counts);

/// About how many rows like these fit in `bytes` once their dictionaries are decoded; at least one.
size_t rows_within(const Batch& rows, size_t bytes);

/// The rows of a nested column's children that belong to `row`, from `first` to before `second`.
inline std::pair<size_t, size_t> child_rows(const Column& column, size_t row) {
  if (column.type.layout() != Layout::list) return {row, row + 1};
  return {column.offsets.as<int32_t>()[row], column.offsets.as<int32_t>()[row + 1]};
}

}  // namespace lakekit::detail
