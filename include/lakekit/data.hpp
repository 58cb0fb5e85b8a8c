// Types, columns and batches, struct mapping, and the Arrow C interface.
#pragma once

#include "lakekit/detail/platform/hide_macros.h"

#include "lakekit/codec.hpp"

#include "lakekit/api/data/arrow.hpp"
#include "lakekit/api/data/batch.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/api/data/column.hpp"
#include "lakekit/api/data/structs.hpp"
#include "lakekit/api/data/type.hpp"
#include "lakekit/api/data/value.hpp"

#if LAKEKIT_BODIES
#include "lakekit/detail/data/builder.inl"
#include "lakekit/detail/data/column.inl"
#include "lakekit/detail/data/distinct.inl"
#include "lakekit/detail/data/durations.inl"
#include "lakekit/detail/data/field_index.inl"
#include "lakekit/detail/data/numbers.inl"
#include "lakekit/detail/data/select.inl"
#include "lakekit/detail/data/type.inl"
#include "lakekit/detail/data/type_parser.inl"
#include "lakekit/detail/data/validate.inl"
#include "lakekit/detail/data/value.inl"

#include "lakekit/detail/data/format/calendar.inl"
#include "lakekit/detail/data/format/decimal.inl"
#include "lakekit/detail/data/format/value_text.inl"

#include "lakekit/detail/data/cast/cast.inl"
#include "lakekit/detail/data/cast/scalar_cast.inl"
#include "lakekit/detail/data/cast/struct_fit.inl"
#include "lakekit/detail/data/cast/type_rules.inl"

#include "lakekit/detail/data/arrow/export.inl"
#include "lakekit/detail/data/arrow/import.inl"
#include "lakekit/detail/data/arrow/import_plan.inl"
#endif

#include "lakekit/detail/platform/restore_macros.h"
