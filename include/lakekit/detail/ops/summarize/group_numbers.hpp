// Telling which group each row is in.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lakekit/detail/data/distinct.hpp"

namespace lakekit::detail::summary {

/// `DistinctRows`, with a short cut. Where each key is a dictionary's index or an integer in a narrow range, the keys
/// are the digits of a place in an array, which remembers the group. Only the first row for a place is hashed.
class GroupNumbers {
 public:
  size_t size() const { return groups_.size(); }
  size_t byte_size() const { return groups_.byte_size() + remembered_.size() * sizeof(uint32_t); }

  /// Valid until the next call. Unless `adds`, a row of no known group gets `DistinctRows::none`.
  Result<std::span<const uint32_t>> number(std::span<const Column> keys, bool adds);

 private:
  /// The values that one key may have.
  struct Digit {
    std::shared_ptr<const Column> dictionary = nullptr;
    uint64_t low = 0;    ///< Arithmetic on it wraps.
    uint64_t count = 0;  ///< A null is the digit after them.
  };

  static Result<Digit> digit_of(const Column& key, Buffer& integers);
  Result<bool> choose_digits(std::span<const Column> keys);
  Status find_places(std::span<const Column> keys);
  Result<std::span<const uint32_t>> hash(std::span<const Column> keys, bool adds);

  DistinctRows groups_;
  std::vector<Digit> digits_;
  PlainArray<uint32_t> remembered_;  // by place
  std::vector<Buffer> integers_;     // of each key of the latest batch that has no dictionary
  Buffer places_;
  Buffer numbers_;
};

}  // namespace lakekit::detail::summary
