// Errors as values.
#pragma once

#include "lakekit/core/config.hpp"
#include "lakekit/core/result.hpp"
#include "lakekit/core/strings.hpp"

namespace lakekit {

LAKEKIT_INLINE Error::Error(Errc code, std::string_view message)
    : state_(new State{code, detail::printable(message)}) {}

LAKEKIT_INLINE Error::Error(const Error& other) : state_(other.state_ ? new State(*other.state_) : nullptr) {}

[[gnu::noinline]] LAKEKIT_INLINE void Error::release() {
  delete state_;
}

LAKEKIT_INLINE Error Error::prefixed(std::initializer_list<detail::Piece> place) const {
  const std::string prefix = detail::concat_pieces(place);
  return prefix.empty() ? *this : Error(code(), detail::concat(prefix, ": ", message()));
}

LAKEKIT_INLINE Error detail::fail_with(Errc code, std::initializer_list<Piece> pieces) {
  return {code, concat_pieces(pieces)};
}

}  // namespace lakekit
