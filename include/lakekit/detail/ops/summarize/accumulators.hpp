// The running state of one aggregate, for each group.
#pragma once

#include <memory>
#include <span>

#include "lakekit/detail/ops/summarize/question.hpp"

namespace lakekit::detail::summary {

/// Some rows, and the groups that they are in.
struct Members {
  size_t rows = 0;
  std::span<const uint32_t> groups = {};  ///< Of each row; empty if all are in group 0.
};

class Accumulator {
 public:
  /// `arguments` are the types of the call's arguments, and `result` names and types what it gives.
  static std::unique_ptr<Accumulator> make(Function function, std::span<const Field> arguments, const Field& result);

  virtual ~Accumulator() = default;

  /// Makes room for `groups` in all.
  virtual Status grow_to(size_t groups) = 0;
  virtual Status add(const Members& members, std::span<const Column> arguments) = 0;
  /// Each row stands for many, of which `answers` holds the count, or the least or greatest value.
  virtual Status add_answers(const Members& members, const Column& answers) { return add(members, {&answers, 1}); }
  virtual size_t byte_size() const = 0;
  /// A row for each group.
  virtual Result<Column> finish() = 0;
};

}  // namespace lakekit::detail::summary
