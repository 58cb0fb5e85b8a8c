// An appender on a simulated disk.
#pragma once

#include "lakekit/detail/delta/journal/blocks.hpp"
#include "table/fixture.hpp"

namespace logging {

using namespace testing;
using detail::journal::block_bytes;

struct Entry {
  int64_t id;
  std::string p;
};
LAKEKIT_FIELDS(Entry, id, p)

inline constexpr const char* journal_path = "/lake/table/_journal/default.journal";

/// A journal of eight blocks, which is flushed after six.
inline AppenderOptions small_journal(std::shared_ptr<Storage> storage) {
  return {.storage = std::move(storage), .journal_bytes = 8 * block_bytes};
}

/// The sorted ids.
inline std::vector<int64_t> ids_of(const Snapshot& table) {
  Scan scan = must(table.scan({.columns = {"id"}}));
  const Batch all = must(detail::read_all(scan));
  std::vector<int64_t> ids;
  for (size_t row = 0; row < all.rows; ++row) ids.push_back(all.columns[0].value_at(row).integer());
  std::sort(ids.begin(), ids.end());
  return ids;
}

inline std::vector<int64_t> first_ids(int64_t count) {
  std::vector<int64_t> ids;
  for (int64_t id = 0; id < count; ++id) ids.push_back(id);
  return ids;
}

struct Logger : Lake {
  std::vector<HealthEvent> events;

  AppenderOptions options() {
    AppenderOptions chosen = small_journal(disk.storage());
    chosen.on_health = [this](const HealthEvent& event) { events.push_back(event); };
    return chosen;
  }
  template <class Row = Entry>
  Result<Appender> start(const TableDefinition& definition = {}, bool update_table = false) {
    AppenderOptions chosen = options();
    chosen.update_table = update_table;
    return Appender::open(path, schema_of<Row>(), definition, chosen);
  }
  std::string content_with_journal() const { return must(content_of(must(snapshot_with_journal(open())))); }

  uint64_t rows_reported_lost() const {
    uint64_t rows = 0;
    for (const HealthEvent& event : events) rows += event.kind == HealthKind::damage ? event.rows : 0;
    return rows;
  }
};

inline void append_ids(Appender& log, int64_t begin, int64_t end) {
  for (int64_t id = begin; id < end; ++id) must(log.append(Entry{id, "a"}));
}

}  // namespace logging
