// The active timeline: what was done to a table, and what is under way.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lakekit/api/data/type.hpp"
#include "lakekit/api/storage/storage.hpp"

namespace lakekit::detail::hudi {

/// An instant time as a number. An old one without milliseconds gets three zeros.
std::optional<Version> parse_instant(std::string_view digits);
/// An instant time taken as UTC; 1970 if it is not a time.
Timestamp time_of(Version instant);

/// The partition path and the file id.
using GroupId = std::pair<std::string, std::string>;

/// What a commit says of one file.
struct WrittenFile {
  GroupId group = {};
  std::string path = {};  ///< From the table's folder.
  uint64_t size = 0;
  uint64_t rows = 0;
  uint64_t inserts = 0;
  uint64_t updates = 0;
  uint64_t deletes = 0;
  std::optional<Version> previous = std::nullopt;  ///< The instant of the slice that it follows.
};

struct Instant {
  enum class State : uint8_t { requested, inflight, completed };

  Version time = 0;
  Version completion = 0;  ///< 0 if the timeline does not tell.
  State state = State::requested;
  std::string action = {};
  std::string file = {};

  // From the metadata of a completed write.
  std::string operation = {};
  std::string schema = {};
  std::vector<WrittenFile> written = {};
  std::vector<GroupId> replaced = {};

  /// True for the actions that write data files, finished or not.
  bool writes() const;
  bool is_commit() const { return state == State::completed && writes(); }
  /// False for compaction and clustering, which only move rows.
  bool changes_rows() const;
};

struct Timeline {
  std::vector<Instant> instants = {};  ///< By time; each in its latest state.
  Version first_active = 0;            ///< Earlier writes are archived, and so complete.

  /// The write of that time, or null.
  const Instant* find_write(Version time) const;
  bool is_archived(Version time) const { return time < first_active && !find_write(time); }
  bool is_committed(Version time) const;
};

/// Lists the instants, without their metadata.
Result<Timeline> list_timeline(Storage& storage, std::string_view folder);
/// Fills in a commit from its JSON or Avro.
Status read_commit_metadata(Bytes bytes, Instant& commit);

}  // namespace lakekit::detail::hudi
