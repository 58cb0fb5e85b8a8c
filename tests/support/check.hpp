// Assertions on results. There are no exceptions, so a failed REQUIRE does not leave the test: use `must` for that.
#pragma once

#include <doctest/doctest.h>

#include <cstdio>
#include <cstdlib>
#include <ostream>
#include <string>

#include "lakekit/api/core/result.hpp"

namespace testing {

/// The value of `result`. A failure ends the program, since the test cannot go on without the value.
template <class T>
T must(lakekit::Result<T> result, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  if (!result) {
    std::fprintf(stderr, "%s:%d: unexpected error: %s\n", file, line, result.error().message().c_str());
    std::abort();
  }
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

/// Checks that `result` failed with `code`, and that its message holds `words`.
template <class T>
void check_fails(const lakekit::Result<T>& result, lakekit::Errc code, std::string_view words = "",
                 const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  const std::string message = result ? "(no error)" : result.error().message();
  INFO(std::string(file), ":", line, ": wanted '", words, "', got: ", message);
  CHECK((!result && result.error().code() == code && message.find(words) != std::string::npos));
}

}  // namespace testing
