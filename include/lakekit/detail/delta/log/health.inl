// Keeping and reading the health record.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/health.hpp"
#include "lakekit/detail/delta/schema/properties.hpp"

namespace lakekit {

LAKEKIT_INLINE std::string_view name_of(HealthKind kind) {
  switch (kind) {
    case HealthKind::failed_upkeep:
      return "failed_upkeep";
    case HealthKind::dropped_rows:
      return "dropped_rows";
    case HealthKind::clock_jump:
      return "clock_jump";
    case HealthKind::damage:
      return "damage";
    case HealthKind::backlog:
      return "backlog";
    case HealthKind::unknown_property:
      return "unknown_property";
  }
  return "";
}

namespace detail::delta {

inline constexpr std::string_view health_heading = "lakekit health 1\n";
inline constexpr size_t health_record_limit = 16 << 10;

/// The lines under the heading; none if the record is missing, too large or of another version.
inline std::string read_health_lines(const TableLocation& table) {
  const Result<std::shared_ptr<ReadableFile>> file = table.storage->open(table.file(health_record_name));
  if (!file || (*file)->size() > health_heading.size() + health_record_limit) return {};
  std::string text(static_cast<size_t>((*file)->size()), '\0');
  const Status read = (*file)->read_into(0, {reinterpret_cast<uint8_t*>(text.data()), text.size()});
  return read && text.starts_with(health_heading) ? text.substr(health_heading.size()) : std::string();
}

struct HealthLine {
  enum Field : uint8_t { time, rows, kind, path, message, count };

  explicit HealthLine(std::string_view line) : fields(split(line, '\t')) {}
  bool is_whole() const { return fields.size() == count && parse_int(fields[time]) && parse_int(fields[rows]); }
  int64_t number(Field field) const { return parse_int(fields[field]).value_or(0); }

  /// What a repetition has in common with it.
  std::string gist() const {
    std::string text = concat(fields[kind], '\t', fields[path], '\t');
    for (const char letter : fields[message]) {
      if (letter < '0' || letter > '9') text += letter;
    }
    return text;
  }

  std::vector<std::string_view> fields;
};

LAKEKIT_INLINE void report_health(const TableLocation& table, const HealthCallback& callback, HealthEvent event) {
  constexpr size_t longest_text = 500;
  constexpr uint64_t quiet_micros = 3'600'000'000;
  if (event.time == Timestamp()) event.time = table.storage->now();
  if (event.path.empty()) event.path = table.path;
  if (callback) callback(event);

  const int64_t time = event.time.time_since_epoch().count();
  const std::string words =
      concat('\t', name_of(event.kind), '\t', printable(std::string_view(event.path).substr(0, longest_text)), '\t',
             printable(std::string_view(event.message).substr(0, longest_text)));
  const std::string gist = HealthLine(concat('\t', words)).gist();
  const std::string recorded = read_health_lines(table);
  std::string lines;
  for (const std::string_view text : split(recorded, '\n')) {
    const HealthLine line(text);
    if (!line.is_whole()) continue;
    if (line.gist() != gist) {
      lines += concat(text, '\n');
      continue;
    }
    const uint64_t since = static_cast<uint64_t>(time) - static_cast<uint64_t>(line.number(HealthLine::time));
    if (event.rows == 0 && since < quiet_micros) return;
    event.rows += static_cast<uint64_t>(line.number(HealthLine::rows));
  }
  lines += concat(time, '\t', event.rows, words, '\n');
  while (lines.size() > health_record_limit) lines.erase(0, lines.find('\n') + 1);
  lines.insert(0, health_heading);
  (void)table.storage->replace(table.file(health_record_name), as_bytes(lines), Durability::none);
}

LAKEKIT_INLINE void report_unknown_properties(const TableLocation& table, const HealthCallback& callback,
                                              const Properties& configuration) {
  for (const std::string& name : unknown_properties(configuration)) {
    report_health(table, callback,
                  {.kind = HealthKind::unknown_property,
                   .message = concat("the property ", printable(quote(name)), " has no effect; check its spelling")});
  }
}

/// What cannot be read is left out.
inline std::vector<HealthEvent> read_health(const TableLocation& table) {
  std::vector<HealthEvent> events;
  const std::string recorded = read_health_lines(table);
  for (const std::string_view text : split(recorded, '\n')) {
    const HealthLine line(text);
    if (!line.is_whole()) continue;
    for (uint8_t kind = 0; kind <= static_cast<uint8_t>(HealthKind::unknown_property); ++kind) {
      if (name_of(HealthKind(kind)) != line.fields[HealthLine::kind]) continue;
      events.push_back({.kind = HealthKind(kind),
                        .time = Timestamp(Duration(line.number(HealthLine::time))),
                        .path = printable(line.fields[HealthLine::path]),
                        .message = printable(line.fields[HealthLine::message]),
                        .rows = static_cast<uint64_t>(line.number(HealthLine::rows))});
    }
  }
  return events;
}

}  // namespace detail::delta

LAKEKIT_INLINE Result<std::vector<HealthEvent>> health_report(std::string_view path, std::shared_ptr<Storage> storage) {
  LAKEKIT_TRY(Location place, open_storage(path, std::move(storage)));
  return detail::delta::read_health({std::move(place.storage), std::move(place.path)});
}

}  // namespace lakekit
