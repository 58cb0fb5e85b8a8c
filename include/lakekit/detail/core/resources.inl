// Memory budgets.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/core/resources.hpp"
#include "lakekit/api/core/units.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit {

LAKEKIT_INLINE Status MemoryBudget::charge(uint64_t bytes) {
  uint64_t held = used();
  do {
    if (bytes > limit_ - held) {
      const uint64_t needed = bytes > UINT64_MAX - held ? UINT64_MAX : held + bytes;
      return detail::fail(Errc::out_of_memory, "this needs at least ", format_size(needed),
                          " of memory, and the limit allows ", format_size(limit_), "; raise the memory limit");
    }
  } while (!used_.compare_exchange_weak(held, held + bytes, std::memory_order_relaxed));

  uint64_t highest = peak();
  while (highest < held + bytes && !peak_.compare_exchange_weak(highest, held + bytes, std::memory_order_relaxed)) {
  }
  return {};
}

LAKEKIT_INLINE std::shared_ptr<MemoryBudget> memory_limit(uint64_t bytes) {
  return std::make_shared<MemoryBudget>(bytes);
}

namespace detail {

LAKEKIT_INLINE BudgetScope*& BudgetScope::innermost() {
  LAKEKIT_DETAIL_THREAD_LOCAL BudgetScope* scope = nullptr;
  return scope;
}

LAKEKIT_INLINE BudgetScope::BudgetScope(std::shared_ptr<MemoryBudget> budget)
    : budget_(budget ? std::move(budget) : current()), outer_(std::exchange(innermost(), this)) {}

LAKEKIT_INLINE BudgetScope::~BudgetScope() {
  innermost() = outer_;
}

LAKEKIT_INLINE std::shared_ptr<MemoryBudget> BudgetScope::current() {
  return innermost() ? innermost()->budget_ : nullptr;
}

LAKEKIT_INLINE size_t memory_share(size_t wanted, unsigned divisor) {
  const auto budget = BudgetScope::current();
  return budget ? static_cast<size_t>(std::min<uint64_t>(wanted, budget->limit() / divisor)) : wanted;
}

LAKEKIT_INLINE Reservation::Reservation(Reservation&& other) noexcept
    : budget_(std::move(other.budget_)), bytes_(std::exchange(other.bytes_, 0)) {}

LAKEKIT_INLINE Reservation& Reservation::operator=(Reservation&& other) noexcept {
  std::swap(budget_, other.budget_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

LAKEKIT_INLINE Reservation::~Reservation() {
  if (budget_) budget_->release(bytes_);
}

LAKEKIT_INLINE Status Reservation::grow(uint64_t bytes) {
  if (bytes > SIZE_MAX / 2 - bytes_) {
    return fail(Errc::out_of_memory, format_size(bytes), " is more memory than this machine can address");
  }
  if (bytes_ == 0) budget_ = BudgetScope::current();
  if (budget_) LAKEKIT_CHECK(budget_->charge(bytes));
  bytes_ += bytes;
  return {};
}

}  // namespace detail
}  // namespace lakekit
