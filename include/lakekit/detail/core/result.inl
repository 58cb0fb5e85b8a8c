// Errors as values.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/core/result.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/platform/compiler.hpp"

namespace lakekit {

LAKEKIT_INLINE Error::Error(Errc code, std::string_view message)
    : state_(new State{code, detail::printable(message)}) {}

LAKEKIT_INLINE Error::Error(const Error& other) : state_(other.state_ ? new State(*other.state_) : nullptr) {}

LAKEKIT_DETAIL_NOINLINE LAKEKIT_INLINE void Error::release() {
  delete state_;
}

LAKEKIT_INLINE Error Error::prefixed(uint64_t kinds, ...) const {
  va_list arguments;
  va_start(arguments, kinds);
  const std::string prefix = detail::join_parts(kinds, arguments);
  va_end(arguments);
  return prefix.empty() ? *this : Error(code(), detail::concat(prefix, ": ", message()));
}

LAKEKIT_INLINE Error detail::fail_with(Errc code, uint64_t kinds, ...) {
  va_list arguments;
  va_start(arguments, kinds);
  const std::string message = join_parts(kinds, arguments);
  va_end(arguments);
  return {code, message};
}

}  // namespace lakekit
