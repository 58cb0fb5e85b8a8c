// The C API for reading: into structs, or as an Arrow stream.

#include <algorithm>

#include "capi/calls.hpp"
#include "capi/layout.hpp"
#include "lakekit/api/data/arrow.hpp"
#include "lakekit/api/ops/journal.hpp"
#include "lakekit/detail/core/resources.hpp"

struct lakekit_reader {
  lakekit::Scan scan;
  lakekit::capi::StructLayout layout;
  std::shared_ptr<lakekit::MemoryBudget> memory;
  lakekit::Column batch = {};
  size_t rows_given = 0;  // of `batch`
  lakekit::Status failure = {};
};

namespace lakekit::capi {
namespace {

Result<Arguments> parse_scan(const char* const* options) {
  return parse_options(options, cli::with_time_travel(cli::with_selection({truth("journal")})));
}

Result<std::unique_ptr<Dataset>> dataset_of(const lakekit_table& table, const Arguments& given) {
  const AsOf as_of = cli::as_of(given);
  if (is_true(given, "journal")) {
    if (as_of.version || as_of.timestamp || !as_of.savepoint.empty()) {
      return detail::fail(Errc::invalid_argument, "journal=true reads the newest rows, and no earlier version");
    }
    if (!table.delta) return table.delta.error();
    LAKEKIT_TRY(Snapshot newest, snapshot_with_journal(*table.delta));
    return std::make_unique<Snapshot>(std::move(newest));
  }
  if (!table.delta) return open_dataset(table.path, {.as_of = as_of, .resources = table.resources});
  LAKEKIT_CHECK(table.delta->refresh());
  LAKEKIT_TRY(Snapshot snapshot, table.delta->snapshot(as_of));
  return std::make_unique<Snapshot>(std::move(snapshot));
}

Status scan(const lakekit_table* table, const char* const* options, ArrowArrayStream* rows) {
  if (rows) *rows = {};
  LAKEKIT_CHECK(require(table && rows));
  LAKEKIT_TRY(const Arguments given, parse_scan(options));
  LAKEKIT_TRY(const auto dataset, dataset_of(*table, given));
  LAKEKIT_TRY(Scan started, dataset->scan(cli::scan_options(given, table->resources)));
  to_arrow(std::make_unique<Scan>(std::move(started)), rows);
  return {};
}

Status open_reader(const lakekit_table* table, const lakekit_layout* described, const char* const* options,
                   lakekit_reader** reader) {
  if (reader) *reader = nullptr;
  LAKEKIT_CHECK(require(table && reader));
  LAKEKIT_TRY(StructLayout layout, StructLayout::check(described));
  LAKEKIT_TRY(const Arguments given, parse_scan(options));
  if (given.has("columns")) return detail::fail(Errc::invalid_argument, "a reader's columns are those of its layout");
  LAKEKIT_TRY(const auto dataset, dataset_of(*table, given));
  ScanOptions wanted = cli::scan_options(given, table->resources);
  for (const Field& member : layout.schema().fields()) {
    if (!member.nullable || dataset->schema().find(member.name)) wanted.columns.push_back(member.name);
  }
  LAKEKIT_TRY(Scan started, dataset->scan(wanted));
  *reader = new lakekit_reader{std::move(started), std::move(layout), table->resources.memory};
  return {};
}

Result<size_t> fill(lakekit_reader& reader, uint8_t* rows, size_t capacity) {
  const detail::BudgetScope budget(reader.memory);
  size_t filled = 0;
  while (filled < capacity) {
    if (reader.rows_given == reader.batch.length) {
      reader.batch = {};  // so that the scan can use its buffers again
      reader.rows_given = 0;
      LAKEKIT_TRY(const Batch* next, reader.scan.next());
      if (!next) break;
      LAKEKIT_TRY(reader.batch, reader.layout.fit(*next));
    }
    const size_t count = std::min(capacity - filled, reader.batch.length - reader.rows_given);
    uint8_t* const place = rows + filled * reader.layout.struct_size();
    LAKEKIT_CHECK(reader.layout.read(reader.batch, reader.rows_given, place, count));
    reader.rows_given += count;
    filled += count;
  }
  return filled;
}

Status read(lakekit_reader* reader, void* rows, size_t capacity, size_t* count) {
  if (count) *count = 0;
  LAKEKIT_CHECK(require(reader && rows && count));
  if (capacity == 0) return detail::fail(Errc::invalid_argument, "a read needs room for at least one row");
  // Going on after a failure would pass over rows in silence.
  LAKEKIT_CHECK(reader->failure);
  const Result<size_t> filled = fill(*reader, static_cast<uint8_t*>(rows), capacity);
  if (!filled) return reader->failure = filled.error();
  *count = *filled;
  return {};
}

}  // namespace
}  // namespace lakekit::capi

namespace capi = lakekit::capi;

lakekit_error* lakekit_scan(lakekit_table* table, const char* const* options, ArrowArrayStream* rows) {
  return capi::to_c(capi::scan(table, options, rows));
}

lakekit_error* lakekit_reader_open(lakekit_table* table, const lakekit_layout* layout, const char* const* options,
                                   lakekit_reader** reader) {
  return capi::to_c(capi::open_reader(table, layout, options, reader));
}

lakekit_error* lakekit_read(lakekit_reader* reader, void* rows, size_t capacity, size_t* count) {
  return capi::to_c(capi::read(reader, rows, capacity, count));
}

void lakekit_reader_close(lakekit_reader* reader) {
  delete reader;
}
