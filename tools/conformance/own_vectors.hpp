// lakekit as a reader of the suite's vectors, for which the command has no verb.
#pragma once

#include <string>

#include "conformance/model.hpp"

namespace lakekit::conformance {

/// What lakekit's own codecs answer to a file of vectors.
Result<std::string> answer_vectors(const Rows& questions);

}  // namespace lakekit::conformance
