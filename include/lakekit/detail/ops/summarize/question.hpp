// What a summary asks for, bound to the columns of its source.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/ops/summarize.hpp"
#include "lakekit/detail/ops/order/values.hpp"

namespace lakekit::detail::summary {

/// `min` and `max` are `min_by` and `max_by` too: they give their first argument where their last is least or greatest.
enum class Function : uint8_t { count, sum, avg, min, max };

/// An item of `SummaryOptions::compute`.
struct Call {
  std::string name = {};
  Function function = Function::count;
  std::vector<Expr> arguments = {};  ///< None for `count(*)`.

  static Result<Call> parse(std::string_view sql);
};

struct Aggregate {
  Call call = {};
  size_t first = 0;  ///< Of its arguments, among the question's values.
};

struct Question {
  static Result<Question> make(const Schema& source, const SummaryOptions& options);

  ordering::RowValues values;  ///< The keys, then the arguments of each aggregate.
  size_t keys = 0;
  std::vector<Aggregate> aggregates = {};
  Schema answer = {};  ///< The keys, then the aggregates.
};

}  // namespace lakekit::detail::summary
