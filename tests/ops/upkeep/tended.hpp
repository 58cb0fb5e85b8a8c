// A table on a simulated disk, with a clock to move and files to look at.
#pragma once

#include "lakekit/api/ops/alter.hpp"
#include "lakekit/api/ops/rows.hpp"
#include "lakekit/detail/delta/log/anchors.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/txn/staging.hpp"
#include "lakekit/table.hpp"
#include "support/power_cut.hpp"
#include "table/fixture.hpp"

namespace testing {

using namespace std::chrono_literals;
using std::chrono::days;
using std::chrono::years;

inline Status append_id(Table& table, int64_t id, const Properties& properties = {}) {
  return status_of(write_batch(table, id_rows({{id, "a"}}), {.definition = {.properties = properties}}));
}

/// One row of `size` bytes that do not compress.
inline Status append_noise(Table& table, int64_t id, size_t size) {
  Random random(static_cast<uint64_t>(id));
  std::string noise(size, ' ');
  for (char& letter : noise) letter = static_cast<char>(33 + random.below(90));
  return status_of(write_batch(table, id_rows({{id, noise}}), {.compression = Compression::none}));
}

inline void overwrite_with(Table& table, int64_t id) {
  must(write_batch(table, id_rows({{id, "a"}}), {.mode = WriteMode::overwrite}));
}

inline void pass_time(const Table& table, Duration time) {
  table.options().storage->sleep(time);
}

inline void mark_unshipped(Table& table, Version first) {
  must(table.transact([&](Transaction& transaction) {
    const auto anchor = detail::delta::set_anchor(detail::delta::unshipped_anchor, "cloud", first);
    return detail::txn::Staging::of(transaction).stage({.actions = {.transactions = {anchor}}});
  }));
}

struct Tended : Lake {
  /// Version 0 holds the row `0,a`.
  explicit Tended(const Properties& properties = {}) { must(append_id(table, 0, properties)); }

  Tended clone() const {
    Tended copy = *this;
    copy.disk = disk.clone();
    copy.table = copy.open();
    return copy;
  }

  Storage& storage() const { return *table.options().storage; }
  static std::string file(std::string_view relative) { return detail::concat(path, '/', relative); }
  std::string log_file(Version version, std::string_view suffix = ".json") const {
    return "_delta_log/" + detail::delta::log_name(version, suffix);
  }
  /// The file that a commit added first.
  std::string added_by(Version version) const { return detail::percent_decode(commit(version).adds.at(0).path); }

  bool has(std::string_view relative) const { return must(storage().stat(file(relative))).has_value(); }
  void put(std::string_view relative, std::string_view text = "x") const {
    must(storage().replace(file(relative), detail::as_bytes(text), Durability::full));
  }
  void erase(std::string_view relative) const { must(storage().remove(file(relative))); }
  uint64_t bytes() const { return disk.counters().bytes_stored; }

  std::string content_at(const AsOf& as_of) const { return must(content_of(must(open().snapshot(as_of)))); }
  /// The ids in the table, ascending.
  std::vector<int64_t> ids() const {
    Scan scan = must(latest().scan({.columns = {"id"}}));
    std::vector<int64_t> all;
    for (const Row& row : rows_of(scan)) all.push_back(row[0].integer());
    std::sort(all.begin(), all.end());
    return all;
  }
  std::vector<Fault> faults(bool deep = true) const {
    return must(verify(path, {.storage = disk.storage(), .strict = deep})).faults;
  }
};

}  // namespace testing
