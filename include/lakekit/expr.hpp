// SQL expressions, on batches and on statistics.
#pragma once

#include "lakekit/detail/platform/hide_macros.h"

#include "lakekit/data.hpp"

#include "lakekit/api/query/expr.hpp"

#if LAKEKIT_BODIES
#include "lakekit/detail/expr/functions/arithmetic.inl"
#include "lakekit/detail/expr/functions/compare.inl"
#include "lakekit/detail/expr/functions/decimal.inl"
#include "lakekit/detail/expr/functions/function.inl"
#include "lakekit/detail/expr/functions/like.inl"
#include "lakekit/detail/expr/functions/node.inl"
#include "lakekit/detail/expr/functions/regex.inl"
#include "lakekit/detail/expr/functions/text.inl"
#include "lakekit/detail/expr/functions/time.inl"
#include "lakekit/detail/expr/functions/value.inl"

#include "lakekit/detail/expr/syntax/double_quotes.inl"
#include "lakekit/detail/expr/syntax/expr.inl"
#include "lakekit/detail/expr/syntax/lexer.inl"
#include "lakekit/detail/expr/syntax/parse.inl"
#include "lakekit/detail/expr/syntax/phrases.inl"
#include "lakekit/detail/expr/syntax/print.inl"
#include "lakekit/detail/expr/syntax/quoted_names.inl"
#include "lakekit/detail/expr/syntax/walk.inl"

#include "lakekit/detail/expr/bind.inl"
#include "lakekit/detail/expr/bound.inl"
#include "lakekit/detail/expr/column_default.inl"
#include "lakekit/detail/expr/evaluate.inl"
#include "lakekit/detail/expr/pruning.inl"
#endif

#include "lakekit/detail/platform/restore_macros.h"
