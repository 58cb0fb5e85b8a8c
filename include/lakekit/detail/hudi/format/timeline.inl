// Instant names and commit metadata.
#pragma once

#include <algorithm>
#include <map>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/json/reader.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/hudi/avro/avro.hpp"
#include "lakekit/detail/hudi/format/access.hpp"
#include "lakekit/detail/hudi/format/timeline.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::hudi {

LAKEKIT_INLINE std::optional<Version> parse_instant(std::string_view digits) {
  if (digits.empty() || digits.size() > 17 || !std::all_of(digits.begin(), digits.end(), is_digit)) return std::nullopt;
  return *parse_int(digits) * (digits.size() == 14 ? 1000 : 1);
}

LAKEKIT_INLINE Timestamp time_of(Version instant) {
  const auto take = [&](int base) { return static_cast<int32_t>(std::exchange(instant, instant / base) % base); };
  const int64_t millis = take(1000), seconds = take(100), minutes = take(100), hours = take(100);
  CivilDate date;
  date.day = take(100);
  date.month = take(100);
  date.year = take(10'000);
  if (!is_real_date(date)) return {};
  const int64_t since_1970 = days_from_civil(date) * seconds_per_day + hours * 3600 + minutes * 60 + seconds;
  return Timestamp(std::chrono::milliseconds(since_1970 * 1000 + millis));
}

LAKEKIT_INLINE Version first_version_since(Timestamp at) {
  const int64_t micros = at.time_since_epoch().count();
  const int64_t millis = divide_down(micros, 1000) + (micros % 1000 != 0);
  const int64_t days = divide_down(millis, seconds_per_day * 1000), rest = millis - days * seconds_per_day * 1000;
  const CivilDate date = civil_from_days(days);
  const int64_t day = (int64_t{std::clamp(date.year, 0, 10'000)} * 100 + date.month) * 100 + date.day;
  return ((day * 100 + rest / 3'600'000) * 100 + rest / 60'000 % 60) * 100'000 + rest % 60'000;
}

LAKEKIT_INLINE bool Instant::writes() const {
  return action.ends_with("commit") || action.ends_with("compaction") || action == "clustering";
}

LAKEKIT_INLINE bool Instant::changes_rows() const {
  return action.ends_with("commit") && operation != "COMPACT" && operation != "LOG_COMPACT" && operation != "CLUSTER";
}

LAKEKIT_INLINE const Instant* Timeline::find_write(Version time) const {
  auto at =
      std::partition_point(instants.begin(), instants.end(), [&](const Instant& other) { return other.time < time; });
  for (; at != instants.end() && at->time == time; ++at) {
    if (at->writes()) return &*at;
  }
  return nullptr;
}

LAKEKIT_INLINE bool Timeline::is_committed(Version time) const {
  const Instant* write = find_write(time);
  return write ? write->is_commit() : time < first_active;
}

/// `TIME[_COMPLETION].ACTION[.STATE]`; an inflight commit of an older table is `TIME.inflight`.
inline std::optional<Instant> parse_instant_name(std::string_view name) {
  std::vector<std::string_view> parts = split(name, '.');
  if (parts.size() == 2 && parts[1] == "inflight") parts.insert(parts.begin() + 1, "commit");
  if (parts.size() < 2 || parts.size() > 3 || parts[0].empty()) return std::nullopt;
  if (parts.size() == 3 && parts[2] != "requested" && parts[2] != "inflight") return std::nullopt;
  const std::vector<std::string_view> times = split(parts[0], '_');
  const std::optional<Version> time = parse_instant(times[0]);
  if (!time || parts[1] == "schemacommit") return std::nullopt;
  using State = Instant::State;
  return Instant{.time = *time,
                 .completion = times.size() > 1 ? parse_instant(times[1]).value_or(0) : 0,
                 .state = parts.size() == 2        ? State::completed
                          : parts[2] == "inflight" ? State::inflight
                                                   : State::requested,
                 .action = std::string(parts[1])};
}

LAKEKIT_INLINE Result<Timeline> list_timeline(Storage& storage, std::string_view folder) {
  LAKEKIT_TRY(const std::vector<FileInfo> entries, storage.list(folder, {.details = false}));
  // A write may finish under another action's name, and a savepoint has the time of its commit.
  std::map<std::pair<Version, std::string>, Instant> latest;
  for (const FileInfo& entry : entries) {
    std::optional<Instant> instant = entry.is_folder ? std::nullopt : parse_instant_name(entry.name);
    if (!instant) continue;
    instant->file = join_path(folder, entry.name);
    Instant& kept = latest[{instant->time, instant->writes() ? "" : instant->action}];
    if (instant->state >= kept.state) kept = *std::move(instant);
  }
  Timeline timeline;
  for (auto& entry : latest) timeline.instants.push_back(std::move(entry.second));
  // Archiving can go on past a savepoint, which leaves its commit behind.
  for (const Instant& instant : timeline.instants) {
    if (!instant.writes()) continue;
    const bool saved = latest.contains({instant.time, "savepoint"});
    if (!saved || timeline.first_active == 0) timeline.first_active = instant.time;
    if (!saved) break;
  }
  return timeline;
}

inline WrittenFile read_write_stat(json::Reader& reader, const std::string& partition) {
  WrittenFile file{.group = {partition, ""}};
  reader.enter_object();
  for (std::string_view key; reader.next_key(key);) {
    if (reader.take_null()) continue;
    uint64_t* count = key == "fileSizeInBytes"   ? &file.size
                      : key == "numWrites"       ? &file.rows
                      : key == "numInserts"      ? &file.inserts
                      : key == "numUpdateWrites" ? &file.updates
                      : key == "numDeletes"      ? &file.deletes
                                                 : nullptr;
    if (count) {
      *count = static_cast<uint64_t>(std::max<int64_t>(reader.integer(), 0));
    } else if (key == "fileId") {
      file.group.second = reader.string();
    } else if (key == "path") {
      file.path = reader.string();
    } else if (key == "prevCommit") {
      file.previous = parse_instant(reader.string());
    } else {
      reader.skip();
    }
  }
  return file;
}

/// Calls `read(partition)` at each element of an object of arrays.
template <class Read>
void read_by_partition(json::Reader& reader, const Read& read) {
  reader.enter_object();
  for (std::string_view key; reader.next_key(key);) {
    const std::string partition(key);
    if (reader.take_null()) continue;
    for (reader.enter_array(); reader.next_element();) read(partition);
  }
}

inline void read_extra_metadata(json::Reader& reader, Instant& commit) {
  reader.enter_object();
  for (std::string_view key; reader.next_key(key);) {
    if (key == "schema" && reader.peek() == json::Kind::string) {
      commit.schema = reader.string();
    } else {
      reader.skip();
    }
  }
}

LAKEKIT_INLINE Status read_commit_metadata(Bytes bytes, Instant& commit) {
  if (bytes.empty()) return {};  // Hudi reads it as a commit of nothing
  std::string converted;
  if (avro::is_container(bytes)) {
    LAKEKIT_TRY(converted, avro::container_as_json(bytes));
  }
  json::Reader reader(converted.empty() ? as_text(bytes) : converted);
  reader.enter_object();
  for (std::string_view key; reader.next_key(key);) {
    if (reader.take_null()) continue;
    if (key == "partitionToWriteStats") {
      read_by_partition(
          reader, [&](const std::string& partition) { commit.written.push_back(read_write_stat(reader, partition)); });
    } else if (key == "partitionToReplaceFileIds") {
      read_by_partition(
          reader, [&](const std::string& partition) { commit.replaced.emplace_back(partition, reader.string()); });
    } else if (key == "extraMetadata") {
      read_extra_metadata(reader, commit);
    } else if (key == "operationType") {
      commit.operation = reader.string();
    } else {
      reader.skip();
    }
  }
  return reader.finish();
}

}  // namespace lakekit::detail::hudi
