// Giving columns other types.
#pragma once

#include <span>

#include "lakekit/detail/txn/staging.hpp"

namespace lakekit::detail::altering {

/// `field` as `wanted`, which may differ only in its flat types. Its names, rules and mapping stay.
Result<Field> retyped(const Field& field, const Field& wanted);

/// Stages `schema`, which differs from the table's only in such types, and rewrites the files unless they can stay.
Status stage_types(txn::Staging& staging, const Schema& schema);

}  // namespace lakekit::detail::altering
