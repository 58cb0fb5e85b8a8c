// The bytes of a commit: JSON lines, sealed with xxHash when we write them.
#pragma once

#include <string>
#include <string_view>

#include "lakekit/detail/delta/actions/actions.hpp"
#include "lakekit/detail/delta/log/location.hpp"

namespace lakekit::detail::delta {

/// Sealed JSON starts with `opening`, which ends inside a string, and then sixteen hex digits: the XXH3 of all that
/// follows them. This gives that start, with the string closed and a comma after it.
std::string begin_sealed(std::string_view opening);
/// Fills in the digits.
void seal(std::string_view opening, std::string& text);
/// False also if `text` has no seal. An opening that is off by one byte is a broken seal.
bool has_broken_seal(std::string_view opening, std::string_view text);
/// True if `text` is sealed, has up to 64 KiB, and one bit of it had flipped; it is then as it was written.
bool undo_flipped_bit(std::string_view opening, std::string& text);

/// The file to put. `commitInfo` comes first, and starts with a hash of all that follows.
std::string encode_commit(const Actions& actions);
/// Checks the seal, if there is one. An empty or torn commit is `Errc::corrupt`. Unknown actions and fields are
/// ignored.
Result<Actions> decode_commit(std::string_view text);

/// `undo_flipped_bit` for a commit.
bool undo_flipped_bit(std::string& text);

/// Tells one commit from another by its first 4 KiB, which hold a time, an id or a seal. Never 0.
uint64_t commit_fingerprint(Bytes commit);

/// What the first 4 KiB of a commit say.
struct CommitHead {
  uint64_t fingerprint = 0;  ///< 0 if there is no such commit.
  int64_t timestamp = 0;     ///< 0 if unknown.
};
Result<CommitHead> read_commit_head(const TableLocation& table, Version version);

/// When a commit says that it was made; 0 if it does not.
int64_t stated_time(const Actions& actions);

/// Any file of JSON actions. `hash` gets its `commit_fingerprint`.
Result<Actions> read_actions(Storage& storage, const std::string& path, uint64_t* hash = nullptr);
/// `Errc::not_found` if there is no such commit; other errors name the file.
Result<Actions> read_commit(const TableLocation& table, Version version);

}  // namespace lakekit::detail::delta
