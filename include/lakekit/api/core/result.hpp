// Errors as values.
#pragma once

#include <cassert>
#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <type_traits>
#include <utility>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/concat.hpp"
#include "lakekit/detail/core/literals.hpp"
#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit {

/// Why a call failed.
enum class Errc : uint8_t {
  invalid_argument = 1,  ///< The request is wrong: an unknown column, a bad expression.
  invalid_data,          ///< Input rows are wrong: a malformed line, a broken constraint, an overflow.
  corrupt,               ///< Stored bytes are damaged or break their format.
  unsupported,           ///< Valid, but it needs a feature that this build lacks.
  not_found,             ///< No such file, table or version.
  already_exists,        ///< The name is taken.
  io,                    ///< The storage failed.
  no_space,              ///< The disk is full, or the table is at its size cap.
  out_of_memory,         ///< Over the memory limit, or the allocator refused.
  conflict,              ///< A rival commit won. Nothing changed, and it is safe to run again.
  outcome_unknown,       ///< The commit may have landed. Look before running again.
  widened,               ///< A source widened its inferred schema and went back to its first row.
};

/// A failure: a code, and one line that names the file, the place, the cause and the remedy.
class Error {
 public:
  /// Control characters in `message` are escaped, so that it stays one harmless line.
  Error(Errc code, std::string_view message);
  Error(const Error& other);
  Error(Error&& other) noexcept : state_(std::exchange(other.state_, nullptr)) {}
  Error& operator=(Error other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  // Inlined even at -Os: the caller has mostly just tested the pointer, so no code is left.
  LAKEKIT_DETAIL_ALWAYS_INLINE ~Error() {
    if (state_) release();
  }

  /// The kind of failure.
  Errc code() const { return state_->code; }
  /// The line to show.
  const std::string& message() const { return state_->message; }

  /// The same error with a place in front: `error.at(path, ", page ", 3)` gives "path, page 3: cause".
  template <class... Parts>
  LAKEKIT_DETAIL_ALWAYS_INLINE Error at(const Parts&... place) const {
    constexpr uint64_t kinds = detail::part_kinds<Parts...>();
    return prefixed(kinds, detail::as_argument(place)...);
  }

 private:
  template <class T>
  friend class Result;
  struct State {
    Errc code;
    std::string message;
  };
  Error() = default;
  void release();
  LAKEKIT_DETAIL_COLD Error prefixed(uint64_t kinds, ...) const;
  State* state_ = nullptr;
};

/// A `T` or an `Error`. Test it before taking the value.
template <class T>
class [[nodiscard]] Result {
 public:
  template <class U = T>
  requires(std::is_convertible_v<U&&, T> && !std::is_same_v<std::remove_cvref_t<U>, Result> &&
           !std::is_same_v<std::remove_cvref_t<U>, Error>) Result(U&& value)
      : value_(std::forward<U>(value)) {}
  Result(Error error) : error_(std::move(error)), ok_(false) {}
  Result(Result&& other) noexcept : ok_(other.ok_) {
    if (ok_) {
      new (&value_) T(std::move(other.value_));
    } else {
      new (&error_) Error(std::move(other.error_));
    }
  }
  Result& operator=(Result&& other) noexcept {
    if (this != &other) {
      this->~Result();
      new (this) Result(std::move(other));
    }
    return *this;
  }
  ~Result() {
    if (ok_) {
      value_.~T();
    } else {
      error_.~Error();
    }
  }

  /// True if there is a value.
  explicit operator bool() const { return ok_; }

  /// The value; only if there is one.
  T& operator*() & { return *operator->(); }
  const T& operator*() const& { return *operator->(); }
  T&& operator*() && { return std::move(*operator->()); }
  T* operator->() {
    assert(ok_);
    return &value_;
  }
  const T* operator->() const {
    assert(ok_);
    return &value_;
  }

  /// The value, or `fallback` after a failure.
  template <class U = T>
  T value_or(U&& fallback) const& {
    return ok_ ? value_ : static_cast<T>(std::forward<U>(fallback));
  }
  template <class U = T>
  T value_or(U&& fallback) && {
    return ok_ ? std::move(value_) : static_cast<T>(std::forward<U>(fallback));
  }

  /// The error; only if there is no value.
  const Error& error() const& { return error_; }
  Error&& error() && { return std::move(error_); }

 private:
  union {
    T value_;
    Error error_;
  };
  bool ok_ = true;
};

/// Success or an `Error`. `return {};` is success.
template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Error error) : error_(std::move(error)) {}
  Result(const Result&) = default;
  Result(Result&&) = default;
  Result& operator=(const Result&) = default;
  Result& operator=(Result&&) = default;
  LAKEKIT_DETAIL_ALWAYS_INLINE ~Result() = default;

  /// True on success.
  explicit operator bool() const { return error_.state_ == nullptr; }

  /// The error; only after a failure.
  const Error& error() const& { return error_; }
  Error&& error() && { return std::move(error_); }

 private:
  Error error_;
};

/// The result of a call that returns nothing.
using Status = Result<void>;

namespace detail {

LAKEKIT_DETAIL_COLD Error fail_with(Errc code, uint64_t kinds, ...);

/// An error whose message is the parts joined.
template <class... Parts>
LAKEKIT_DETAIL_ALWAYS_INLINE inline Error fail(Errc code, const Parts&... parts) {
  constexpr uint64_t kinds = part_kinds<Parts...>();
  return fail_with(code, kinds, as_argument(parts)...);
}

}  // namespace detail
}  // namespace lakekit

#define LAKEKIT_DETAIL_PASTE_NOW(a, b) a##b
#define LAKEKIT_DETAIL_PASTE(a, b) LAKEKIT_DETAIL_PASTE_NOW(a, b)
#define LAKEKIT_DETAIL_TRY(result, target, ...)                           \
  auto result = (__VA_ARGS__);                                            \
  if (LAKEKIT_DETAIL_UNLIKELY(!result)) return std::move(result).error(); \
  target = *std::move(result)
#define LAKEKIT_DETAIL_CHECK(result, ...)                                   \
  do {                                                                      \
    auto result = (__VA_ARGS__);                                            \
    if (LAKEKIT_DETAIL_UNLIKELY(!result)) return std::move(result).error(); \
  } while (false)

/// `LAKEKIT_TRY(auto table, Table::open(path));` takes the value, or returns the error to the caller.
/// It is several statements, so under an `if` or a loop it needs braces.
#define LAKEKIT_TRY(target, ...) \
  LAKEKIT_DETAIL_TRY(LAKEKIT_DETAIL_PASTE(lakekit_result_, __COUNTER__), target, __VA_ARGS__)

/// `LAKEKIT_CHECK(call());` returns the error to the caller, and drops any value.
#define LAKEKIT_CHECK(...) LAKEKIT_DETAIL_CHECK(LAKEKIT_DETAIL_PASTE(lakekit_result_, __COUNTER__), __VA_ARGS__)
