// The bytes of a commit: JSON lines, sealed with xxHash when we write them.
#pragma once

#include <string>
#include <string_view>

#include "lakekit/log/actions.hpp"
#include "lakekit/log/location.hpp"

namespace lakekit::detail::delta {

/// The file to put. `commitInfo` comes first, and starts with a hash of all that follows.
std::string encode_commit(const Actions& actions);
/// Checks the seal, if there is one. An empty or torn commit is `Errc::corrupt`. Unknown actions and fields are
/// ignored.
Result<Actions> decode_commit(std::string_view text);

/// `Errc::not_found` if there is no such commit; other errors name the file.
Result<Actions> read_commit(const TableLocation& table, Version version);

}  // namespace lakekit::detail::delta
