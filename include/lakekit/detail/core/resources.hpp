// Charging memory to the budget in force.
#pragma once

#include <memory>

#include "lakekit/api/core/resources.hpp"

namespace lakekit::detail {

/// While it lives, buffers and reservations made on this thread are charged to `budget`. Each public entry point opens
/// one, which spares every function below it a parameter. A null budget leaves the outer scope in force.
class BudgetScope {
 public:
  explicit BudgetScope(std::shared_ptr<MemoryBudget> budget);
  BudgetScope(const BudgetScope&) = delete;
  BudgetScope& operator=(const BudgetScope&) = delete;
  ~BudgetScope();

  /// The budget in force on this thread, or null.
  static std::shared_ptr<MemoryBudget> current();

 private:
  static BudgetScope*& innermost();
  std::shared_ptr<MemoryBudget> budget_;
  BudgetScope* outer_;
};

/// How much a buffering step should hold: `wanted`, or the limit in force divided by `divisor` if that is less.
size_t memory_share(size_t wanted, unsigned divisor);

/// What the objects of so many columns take, at `bytes_each`. The first few hundred count as the program's own.
inline uint64_t bytes_for_columns(size_t columns, size_t bytes_each) {
  constexpr size_t uncounted = 256;
  return columns > uncounted ? uint64_t{columns - uncounted} * bytes_each : 0;
}

/// A charge for memory that is not in a `Buffer`, such as a vector sized from a file. Charge first, then allocate.
class Reservation {
 public:
  Reservation() = default;
  Reservation(Reservation&& other) noexcept;
  Reservation& operator=(Reservation&& other) noexcept;
  ~Reservation();

  Status grow(uint64_t bytes);
  uint64_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<MemoryBudget> budget_;
  uint64_t bytes_ = 0;
};

}  // namespace lakekit::detail
