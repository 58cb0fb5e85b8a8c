// The flags that say how to read an input, which every command that takes one has.
#pragma once

#include <vector>

#include "cli/call.hpp"
#include "lakekit/api/text/input.hpp"

namespace lakekit::cli {

/// Adds those that `flags` lacks.
std::vector<Flag> with_input_flags(std::vector<Flag> flags);

/// All but `schema` and `key`. The options must not outlive `call`, which prints their remarks.
Result<InputOptions> input_options(Call& call);

}  // namespace lakekit::cli
