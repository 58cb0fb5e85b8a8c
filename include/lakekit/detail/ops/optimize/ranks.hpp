// Turning the values of a column into evenly spread numbers.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lakekit/api/data/column.hpp"
#include "lakekit/detail/ops/optimize/steps.hpp"

namespace lakekit::detail::optimizing {

/// Bytes beyond these do not count for a value's rank.
inline constexpr size_t ranked_bytes = 256;

/// A value's place in a sample of its column, from 0 to `2^bits - 1`. Ranks follow the order of `compare`, and however
/// skewed or alike the values are, about half the rows fall on each side of each bit.
class Ranks {
 public:
  /// `sample` is a flat column of at least one row.
  static Result<Ranks> from_sample(const Column& sample, unsigned bits);

  /// Writes a rank for each row.
  Status rank(const Column& column, uint32_t* out);

 private:
  template <class T>
  std::vector<T> choose_steps(std::vector<T>& sorted, size_t nulls, unsigned bits);
  Status find_steps(const Column& column, uint32_t* out);

  // The least value of each step but the first; numbers of up to 64 bits use one list, and all else the other.
  Steps word_steps_;
  std::vector<std::string> byte_steps_;
  std::vector<uint32_t> step_ranks_;
  uint32_t null_rank_ = 0;
  std::shared_ptr<const Column> dictionary_;
  Buffer dictionary_steps_;
  Buffer words_;
};

}  // namespace lakekit::detail::optimizing
