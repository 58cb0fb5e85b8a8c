// The rules for rows that need no expressions: NOT NULL and UTF-8.
#pragma once

#include <string_view>

#include "lakekit/api/data/batch.hpp"
#include "lakekit/detail/delta/schema/definition.hpp"

namespace lakekit::detail::delta {

/// `Errc::invalid_data`, with the row's place in front if `source` is not null and knows it.
Error row_error(const BatchSource* source, size_t row, std::string_view cause);

/// Refuses a null where `field` allows none, and a string that is not UTF-8. It allocates only to refuse.
Status check_column(const Field& field, const Column& column, bool partitions, const BatchSource* source);

/// Refuses rows, in the table's schema, with a null where none may be or a string that is not UTF-8.
Status check_values(const Definition& table, const Batch& rows, const BatchSource* source);

}  // namespace lakekit::detail::delta
