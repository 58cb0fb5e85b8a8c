// What the calls of the C API share. Their options are spelt as the command's flags, and checked by its parser.
#pragma once

#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/table_flags.hpp"
#include "lakekit/lakekit.h"

struct lakekit_error {
  lakekit::Error error;
};

struct lakekit_table {
  std::string path;
  lakekit::Resources resources;
  lakekit::Result<lakekit::Table> delta;  // or why it is not one
};

namespace lakekit::capi {

using cli::Arguments;
using cli::Flag;
using cli::Kind;

static_assert(static_cast<int>(Errc::outcome_unknown) == LAKEKIT_OUTCOME_UNKNOWN);

inline lakekit_error* to_c(Status status) {
  return status ? nullptr : new lakekit_error{std::move(status).error()};
}

inline Status require(bool given) {
  return given ? Status() : detail::fail(Errc::invalid_argument, "a required pointer is NULL");
}

constexpr Flag truth(std::string_view name) {
  return {name, Kind::choice, "true|false", ""};
}

inline bool is_true(const Arguments& given, std::string_view name) {
  return given.text(name) == "true";
}

inline Result<Arguments> parse_options(const char* const* options, std::vector<Flag> flags) {
  std::vector<std::string> words;
  for (; options && *options; ++options) {
    if (std::string_view(*options).find('=') == std::string_view::npos) {
      return detail::fail(Errc::invalid_argument, "the option ", detail::quote(*options), " is not name=value");
    }
    words.push_back(detail::concat("--", *options));
  }
  const std::vector<std::string_view> views(words.begin(), words.end());
  return Arguments::parse({"", "", "", "", std::move(flags), nullptr}, views);
}

/// The same, with the options of every call that opens a table.
inline Result<Arguments> parse_opening(const char* const* options, std::vector<Flag> flags) {
  flags.insert(flags.end(), {cli::threads_flag, cli::memory_limit_flag, cli::durability_flag});
  return parse_options(options, std::move(flags));
}

}  // namespace lakekit::capi
