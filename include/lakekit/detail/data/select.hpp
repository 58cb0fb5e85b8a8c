// Picking, repeating and comparing rows. Dictionaries stay encoded unless a function says otherwise.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "lakekit/data/batch.hpp"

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

/// Gives `take` the rest of a stream. A batch without rows is how a waiting source shows that it is alive.
Status for_each_batch(BatchSource& source, const TakeBatch& take);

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

}  // namespace lakekit::detail
