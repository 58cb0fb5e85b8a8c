// Finding a field by name without a walk over all of them.
#pragma once

#include <atomic>
#include <vector>

#include "lakekit/api/data/type.hpp"

namespace lakekit::detail {

/// A hash index of the names in a list of fields, which may grow at its end. It holds only positions, so each call is
/// given the list. For the fields of a `Type` or a `Schema`, use `find_member` or `Schema::find`, which keep one.
class FieldIndex {
 public:
  /// The position of `name`: the first exact match, else the first in another letter case.
  std::optional<size_t> find(std::span<const Field> fields, std::string_view name) {
    catch_up(fields);
    return look_up(fields, name);
  }

  /// Takes in the fields that were added since the last call.
  void catch_up(std::span<const Field> fields);
  /// As `find`, among the fields taken in so far. Any number of threads may call it.
  std::optional<size_t> look_up(std::span<const Field> fields, std::string_view name) const;

 private:
  std::vector<size_t> slots_;  // one more than a position; 0 is free
  size_t indexed_ = 0;
};

/// What the copies of a nested `Type` share.
struct FieldList {
  explicit FieldList(std::vector<Field> given) : fields(std::move(given)) {}
  FieldList(const FieldList&) = delete;
  FieldList& operator=(const FieldList&) = delete;
  ~FieldList() { delete index.load(std::memory_order_acquire); }

  std::vector<Field> fields;
  mutable std::atomic<const FieldIndex*> index{nullptr};  ///< Made by the first search of a long list.
};

}  // namespace lakekit::detail
