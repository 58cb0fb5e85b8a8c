// Batches to and from pyarrow, Polars, DuckDB and anything else that speaks the Arrow C interface.
#pragma once

#include <memory>

#include "lakekit/api/data/arrow_abi.h"
#include "lakekit/api/data/batch.hpp"

namespace lakekit {

/// Fills `schema` and `array`, which the caller releases. They share the batch's buffers, except that dictionaries are
/// expanded, short decimals are widened to 128 bits, and times in milliseconds are narrowed to 32.
Status to_arrow(const Batch& batch, ArrowSchema* schema, ArrowArray* array);
/// Fills `stream`, which owns `source` until the caller releases it. Its schema is fixed, so `Errc::widened` is a
/// failure there.
void to_arrow(std::unique_ptr<BatchSource> source, ArrowArrayStream* stream);

/// Takes over a struct array, also on failure; `schema` is only read. Buffers that are laid out as ours are shared, and
/// the rest (large and view strings, half floats, seconds) are converted.
Result<Batch> from_arrow(const ArrowSchema& schema, ArrowArray* array);
/// Takes over a stream, also on failure.
Result<std::unique_ptr<BatchSource>> from_arrow(ArrowArrayStream* stream);

}  // namespace lakekit
